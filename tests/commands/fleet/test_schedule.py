"""An upgrade cannot strand running work: today's workflow code replays recorded histories."""

import asyncio
from pathlib import Path

import pytest

HISTORIES = sorted(Path(__file__).with_name("histories").glob("*.json"))


@pytest.mark.parametrize("path", HISTORIES, ids=lambda path: path.stem)
def test_a_recorded_history_replays(path):
    """Add a history for each change to schedule.py, and never replace one."""
    pytest.importorskip("temporalio", reason="wfsm[temporal] is not installed")
    from temporalio.client import WorkflowHistory
    from temporalio.worker import Replayer

    from commands.fleet.schedule import Schedule

    history = WorkflowHistory.from_json(path.stem, path.read_text())

    result = asyncio.run(Replayer(workflows=[Schedule]).replay_workflow(history))

    assert result.replay_failure is None
