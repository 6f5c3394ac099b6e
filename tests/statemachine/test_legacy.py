import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from statemachine.states import TABLE, TERMINALS
from statemachine.storage.legacy import read_old_run
from tests.support.programs import REPO

ORIGINAL = REPO / "tests/data/original"
EXPECTED = json.loads((ORIGINAL / "expected.json").read_text())


def read_sample(name):
    return read_old_run((ORIGINAL / name).read_text(), name)


def read_json(**document):
    return read_old_run(json.dumps(document), "run.json")


def entry(key, value):
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'export {key}="{escaped}"\n'


def read_entries(*pairs):
    return read_old_run("".join(entry(*pair) for pair in pairs), "run.sh")


@pytest.mark.parametrize("name", EXPECTED)
def test_every_file_of_the_original_is_read(name):
    run = read_sample(name)

    assert {
        "state": run.state,
        "scope": run.scope,
        "completed": list(run.completed_states),
        "description": run.description,
        "command": run.command,
        "terminal": TERMINALS[run.scope],
    } == EXPECTED[name]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (" \n", "it is empty"),
        ('{"current_state": "pl', "not valid JSON"),
        ("not json", "neither JSON nor"),
        ("{}", "current_state: Field required"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "recursion limit"),
        ('{"state_machine": {}}', "current_state: Field required"),
        ('{"state_machine": 3}', "state_machine: Input should be a valid dict"),
        ('{"current_state": "bogus"}', "'bogus' is not a state"),
        ('{"current_state": ""}', "current_state: Field required"),
        ('{"current_state": "plan", "completed_states": "plan"}', "should be a valid list"),
        ('{"current_state": "plan", "completed_states": [7]}', "a valid string"),
        ('{"current_state": "plan", "completed_states": ["x"]}', "'x' is not a state"),
        ('{"current_state": "plan", "workflow_config": {"scope": "x"}}', "'x' is not a scope"),
        ('{"current_state": "plan", "workflow_config": {"command": "\\u0000"}}', "command: Str"),
        ('{"current_state": "plan", "format_version": "x"}', "format_version: Input should be"),
        ('{"current_phase": 12}', "current_phase: Input should be less than or equal to 7"),
        ('{"current_phase": 1, "completed_phases": 1}', "should be a valid list"),
        ('export WORKFLOW_ID="a"\n', "current_state: Field required"),
        ('export CURRENT_STATE="plan"\nexport CURRENT_STATE="imp', "line 2"),
        ('export COMPLETED_STATES_JSON="[1"\n', "not a JSON array"),
        ('export CURRENT_STATE="plan"\nexport CURRENT_ST', "line 2"),
        ('export CURRENT_STATE="plan"\nexport\xa0CURRENT_STATE="test"', "line 2"),
        ('export COMPLETED_STATE_0="plan"\n', "not a count"),
    ],
    ids=lambda value: value[:40],
)
def test_a_damaged_file_is_refused_with_its_name_and_the_cause(text, cause):
    with pytest.raises(BadInput) as refusal:
        read_old_run(text, "old.json")

    assert refusal.value.code == "damaged-checkpoint"
    assert refusal.value.message.startswith("old.json ")
    assert cause in refusal.value.message


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(BadInput, match=r"run\.json was written by a newer wfsm.*Upgrade"):
        read_json(format_version=99, state_machine={"current_state": "plan"})


@pytest.mark.parametrize("history", [{}, {"completed_states": [""]}, {"completed_states": None}])
def test_a_missing_history_is_empty(history):
    run = read_json(current_state="plan", **history)

    assert (run.completed_states, run.scope, run.description) == ((), "full-implementation", "")


def test_a_phase_at_the_top_level_alone_is_not_reset():
    run = read_json(schema_version="1.3", current_phase=3, completed_phases=[1, 2])

    assert (run.state, run.completed_states) == ("implement", ("research", "plan"))


def test_a_wrapper_around_a_bare_form_is_not_reset():
    run = read_json(state_machine=None, current_phase=0, workflow_state={"current_state": "test"})

    assert run.state == "test"


def test_an_abandoned_run_stands_where_it_last_was():
    run = read_json(current_state="abandoned", completed_states=["research", "plan"])

    assert (run.state, run.abandoned) == ("plan", True)


def test_the_defaults_of_a_migration_are_no_classification():
    run = read_sample("11_wrapper_v2_1_migrated_from_v1_3.json")

    assert run.classification == {"workflow_type": "full-implementation"}
    assert run.origin == "implement_exporter_20261225_094130"


def test_only_the_sound_parts_of_a_classification_are_kept():
    parts = {"research_complexity": 9, "research_topics": [1], "confidence": "0.8", "reasoning": 3}

    run = read_json(current_state="plan", classification=parts)

    assert run.classification == {"workflow_type": "full-implementation", "confidence": 0.8}


def test_a_state_file_gives_its_id_and_classification():
    run = read_sample("workflow_coordinate_1700000000.sh")

    assert run.origin == "coordinate_1700000000"
    assert run.classification == {
        "workflow_type": "full-implementation",
        "research_complexity": 2,
        "research_topics": [
            "implement  architecture and design",
            "Implementation approach and testing",
        ],
    }


def test_a_state_file_is_never_run(project):
    text = "touch ran\nCURRENT_STATE=plan\nexport PLAN_PATH='a b.md'\n"

    run = read_old_run(text + entry("WORKFLOW_DESCRIPTION", "$(touch ran) $HOME"), "run.sh")

    assert (run.state, run.plan, run.description) == ("plan", "a b.md", "$(touch ran) $HOME")
    assert list(project.iterdir()) == []


def test_an_entry_inside_a_description_is_part_of_the_description():
    description = 'see\nexport CURRENT_STATE="complete"\n'

    run = read_entries(("CURRENT_STATE", "plan"), ("WORKFLOW_DESCRIPTION", description))

    assert (run.state, run.description) == ("plan", description)


def test_the_history_written_last_wins():
    november = [("COMPLETED_STATES_JSON", '["research", "plan"]'), ("COMPLETED_STATES_COUNT", "2")]
    december = [("COMPLETED_STATES_COUNT", "1"), ("COMPLETED_STATE_0", "implement")]

    assert read_entries(*november, *december).completed_states == ("implement",)
    assert read_entries(*november, *december, *november).completed_states == ("research", "plan")


def test_without_a_current_state_the_history_tells_it():
    assert read_entries(("COMPLETED_STATES_JSON", '["research", "plan"]')).state == "plan"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_description_comes_out_of_a_state_file_unchanged(description):
    run = read_entries(("WORKFLOW_DESCRIPTION", description), ("CURRENT_STATE", "plan"))

    assert (run.description, run.state) == (description, "plan")


_WORDS = st.sampled_from(
    [
        "current_state",
        "completed_states",
        "workflow_config",
        "scope",
        "description",
        "state_machine",
        "workflow_state",
        "current_phase",
        "completed_phases",
        "classification",
        "research_topics",
        "research_complexity",
        "confidence",
        "format_version",
        "plan",
        "abandoned",
    ]
)
_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner),
)


@st.composite
def _spoilt_samples(draw):
    text = (ORIGINAL / draw(st.sampled_from(list(EXPECTED)))).read_text()
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(st.text(max_size=3)) + text[draw(st.integers(start, len(text))) :]


@given(_JSON.map(json.dumps) | _spoilt_samples())
def test_any_text_gives_a_run_or_a_clear_refusal(text):
    try:
        outcome = read_old_run(text, "old.json").state in TABLE
    except BadInput as refusal:
        outcome = refusal.message.startswith("old.json ")

    assert outcome
