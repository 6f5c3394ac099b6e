import json

import pytest

from classifiers.base.errors import WfsmWarning
from statemachine import notify, sm_init
from tests.support.work import drive


def test_each_pause_and_end_is_told_once(repo, tmp_path):
    """The command gets the workflow's JSON as it then is."""
    told = tmp_path / "told"
    workflow = sm_init("explain the cache", notify=f"cat >> {told}")

    workflow.pause()
    workflow.pause()
    workflow.resume()
    drive(workflow)
    sm_init("explain the log", notify=f"cat >> {told}").abandon()

    statuses = [json.loads(line)["status"] for line in told.read_text().splitlines()]
    assert statuses == ["paused", "complete", "abandoned"]


@pytest.mark.parametrize(
    ("command", "cause"), [("echo no; exit 4", "exited 4. no"), ("sleep 60", "did not end in")]
)
def test_a_failure_only_warns(monkeypatch, command, cause):
    """The change stands."""
    monkeypatch.setattr(notify, "TIME_LIMIT", 1.0)
    workflow = sm_init("explain the cache", notify=command)

    with pytest.warns(WfsmWarning, match=cause):
        workflow.pause()

    assert workflow.status == "paused"
