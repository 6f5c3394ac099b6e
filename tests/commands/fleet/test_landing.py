"""Landing moves the remote's base, and is checked on what it really lands on."""

import pytest

from tests.support.programs import eventually

# The tests fail with both files, and wait while they are told to.
CHECK = """
if [ -e "$0.gate" ]; then touch "$0.$$.waits"; while [ -e "$0.gate" ]; do sleep 0.05; done; fi
[ ! -e one ] || [ ! -e two ]
"""


@pytest.fixture
def ready(fleet, work, add):
    """Make verified requests that each write one file, and return their ids."""

    def make(*names, settings=""):
        (fleet.folder / "check").write_text(CHECK)
        fleet.begin(f'test_command = "sh {fleet.folder}/check"\nno_test_needed = ["*"]\n{settings}')
        debugger = [{"shell": "mv two three"}]
        fleet.script({"implementer": [{"files": {n: n}} for n in names], "debugger": debugger})
        requests = [add(f"make {name}") for name in names]
        work(fleet.clone("worker"), "--workers=1")
        return requests

    return make


def landing_at_once(fleet, requests, meanwhile=lambda: None):
    """Start a landing of each on a machine of its own, and let none push until all are testing."""
    (gate := fleet.folder / "check.gate").touch()
    landings = [
        fleet.start(fleet.clone(f"m{n}"), "land", "--id", id) for n, id in enumerate(requests)
    ]
    eventually(lambda: len(list(fleet.folder.glob("*.waits"))) == len(requests))
    meanwhile()
    gate.unlink()
    return sorted(landing.wait(300) for landing in landings)


def files_on_main(fleet):
    return set(fleet.git("ls-tree", "--name-only", "main").split()) - {"app.py", "wfsm.toml"}


def test_two_that_fail_together_do_not_both_land_and_an_agent_mends_the_second(fleet, work, ready):
    requests = ready("one", "two")

    codes = landing_at_once(fleet, requests)
    first = files_on_main(fleet)
    work(fleet.folder / "worker", "--land")

    assert (codes, len(first)) == ([0, 1], 1)
    assert files_on_main(fleet) == {"one", "three"}


def test_two_that_pass_together_both_land_at_once(fleet, ready):
    assert landing_at_once(fleet, ready("one", "other")) == [0, 0]
    assert files_on_main(fleet) == {"one", "other"}


def test_work_that_is_abandoned_during_its_landing_does_not_land(fleet, on, ready):
    (request,) = ready("one")

    codes = landing_at_once(fleet, [request], lambda: on(fleet.laptop, "abandon", "--id", request))

    assert (codes, files_on_main(fleet)) == ([1], set())


def test_a_landing_that_died_after_its_push_is_not_repeated(fleet, on, ready):
    (request,) = ready("one")
    ref, other = f"refs/wfsm/shared/{request}", fleet.clone("other")
    before = fleet.git("rev-parse", ref)
    landed = on(fleet.laptop, "land")["landed"]
    fleet.git("update-ref", ref, before)

    assert on(other, "land")["landed"] == landed == fleet.git("rev-parse", "main")


def test_a_pull_request_that_one_machine_opened_is_found_merged_by_another(fleet, work, on, ready):
    (request,) = ready("one", settings='land = "pr"\npr_command = "echo opened"')
    branch = on(fleet.laptop, "land")["branch"]

    fleet.git("update-ref", "refs/heads/main", branch)

    assert work(fleet.clone("other"))[request]["landed"] == fleet.git("rev-parse", "main")


def test_a_landing_that_the_remote_refuses_is_notified_once(fleet, work, ready):
    told = fleet.folder / "told"
    (request,) = ready("one", settings=f'notify = "cat >> {told}"')
    told.unlink()
    hook = fleet.remote / "hooks" / "update"
    hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo Protected.; exit 1; }\n')
    hook.chmod(0o755)

    left = work(fleet.folder / "worker", "--land", code=3)[request]

    assert (left["landed"], files_on_main(fleet)) == (None, set())
    assert len(told.read_text().splitlines()) == 1
