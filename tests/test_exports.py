"""The public names. Once released, a name stays: add to these lists, and never take away."""

import importlib

import pytest

PUBLIC = {
    "classifiers": """Alternative BadInput Classification Scope Topic WfsmError WfsmWarning
        analyze_failure classify classify_branch_type parse_review select_relevant_context""",
    "statemachine": """BadInput Busy InvalidTransition MissingEvidence Paused Refused Scope State
        Task WfsmError Workflow sm_init sm_load""",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_package_exports_exactly_its_promised_names(name):
    package = importlib.import_module(name)

    assert sorted(package.__all__) == PUBLIC[name].split()
    assert [getattr(package, each).__name__ for each in package.__all__] == package.__all__
    assert not hasattr(package, "something_else")
