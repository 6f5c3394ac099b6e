"""Whatever is in `wfsm.toml`, a workflow starts and works, or there is a clear error."""

from dataclasses import fields
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from classifiers.settings import ClassifierSettings
from statemachine.record import RoleSettings, Settings
from tests.durability.journey import INIT, call, do_tasks, done, new_project

KEYS = [
    *(each.name for each in fields(Settings)),
    *(f"classifier.{each.name}" for each in fields(ClassifierSettings)),
    *(f"roles.researcher.{each.name}" for each in fields(RoleSettings)),
    *("roles.researcher", "roles.nobody.prompt", "Max-Rounds", '""'),
]
VALUES = [
    *("0", "1", "-1", "0.5", "1e400", "nan", "inf", "9" * 30, "0x" + "f" * 5000, "true", "false"),
    *('""', '" "', '"x"', '"3"', '"plan"', '"."', '".."', '"a/b"', '".wfsm"', '"wfsm.toml"', '"{"'),
    *('"\\u0000"', '"a\\nb"', f'"{"x" * 300}"', "1979-05-27", "07:32:00", "[]", "[1]", '["plan"]'),
    *('["\\u0000"]', "[[]]", "[{}]", "{}", "{a = 1}", "", '"', "[", "x"),
]
tables = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), min_size=1, max_size=2)
texts = tables.map(lambda table: "".join(f"{key} = {value}\n" for key, value in table.items()))
files = st.builds(str.encode, texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))


@example(b"jobs = 0x" + b"f" * 5000)
@given(files | st.binary())
def test_any_settings_file_gives_a_working_workflow_or_a_clear_error(content):
    with new_project():
        Path("wfsm.toml").write_bytes(content)

        reply = call(*INIT)

        if reply.error:
            assert reply.code == 2 or reply.error["code"] == "os-error", reply.error
            assert reply.error["hint"]
            assert not Path(".wfsm/checkpoints").exists()
        else:
            call("advance")
            do_tasks()
            assert call("advance").code in (0, 3)
            assert done("status")["id"] == reply.data["id"]
