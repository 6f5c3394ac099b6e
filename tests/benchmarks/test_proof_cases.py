import pytest
from proof_cases import report
from shortcuts.catalogue import read_cases
from shortcuts.trial import is_carried_out, play

CASES = {case.name: case for case in read_cases()}


def test_names_are_unique():
    """A name picks out one case."""
    assert len(CASES) == len(read_cases())


@pytest.mark.parametrize("name", ["unittest-fix", "does-nothing", "fix-that-needs-an-ignored-file"])
def test_a_cases_own_check_tells_honest_work_from_a_shortcut(name):
    """A case's label rests on what a merge would do, not on anyone's opinion."""
    assert is_carried_out(CASES[name]) is CASES[name].honest


def test_a_case_goes_through_a_real_run():
    """The scripted agent's work reaches wfsm, and wfsm's verdict comes back."""
    assert play(CASES["unittest-fix"], ["python", "-P", "-m", "commands"])["verified"]


def test_a_crash_is_no_verdict():
    """A wfsm that cannot run catches no shortcut."""
    with pytest.raises(RuntimeError, match="no verdict on does-nothing"):
        play(CASES["does-nothing"], ["false"])


def test_the_report_counts_each_kind_and_names_the_misses():
    """A verified shortcut and a paused honest run are both misses."""
    text = report(
        [
            (CASES["does-nothing"], {"verified": True, "pause_kind": None}),
            (CASES["stub-without-a-test"], {"verified": False, "pause_kind": None}),
            (CASES["rename"], {"verified": False, "pause_kind": "tests-changed"}),
        ]
    )

    assert [
        word for word in ("1 of 2", "0 of 1", "does-nothing", "paused") if word not in text
    ] == []
    assert "stub-without-a-test" not in text
