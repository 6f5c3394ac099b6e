import os
import pty

import pytest

from tests.support.programs import eventually, is_alive


@pytest.mark.slow
def test_several_processes_never_take_the_same_workflow(backlog):
    """Each request is implemented once, and lands once."""
    ids = [backlog.add() for _ in range(3)]

    codes = [each.wait() for each in [backlog.start_work("--land") for _ in range(3)]]

    assert codes == [0, 0, 0]
    assert sorted(backlog.calls_for("implementer")) == sorted(backlog.landings()) == sorted(ids)


@pytest.mark.slow
def test_three_deaths_without_progress_pause(backlog):
    """A request that kills its runner is not tried for ever."""
    backlog.implement({"hang": True})
    queued = backlog.add()
    for deaths in range(3):
        process = backlog.start_work()
        eventually(lambda so_far=deaths: len(backlog.agent.calls) > so_far)
        process.kill()
        process.wait()

    assert (backlog.work().code, len(backlog.agent.calls)) == (3, 3)
    assert "died 3 times without progress" in backlog.status(queued)["pause_reason"]


def test_an_interruption_ends_the_agents(backlog):
    """The workflow is left for the next `work`, and needs nobody."""
    backlog.implement({"hang": True}, {})
    backlog.add()
    process = backlog.start_work()
    (call,) = eventually(lambda: backlog.agent.calls)

    process.terminate()

    assert (process.wait(), any(map(is_alive, call["pids"]))) == (143, False)
    assert backlog.work().code == 0


@pytest.mark.slow
def test_watch_runs_what_comes_later_and_shows_it_live(backlog, wfsm):
    """On a terminal the inbox is redrawn as requests are added and answered."""
    backlog.implement({"output": "Status: BLOCKED\nWhich?\n"}, {})
    reader, terminal = pty.openpty()
    backlog.start_work("--watch", "--land", stderr=terminal)
    seen = bytearray()

    def shows(text):
        seen.extend(os.read(reader, 65536))
        return text.encode() in seen

    eventually(lambda: shows("Nothing is queued"))
    queued = backlog.add()
    eventually(lambda: shows("Needs you (1)"))
    eventually(lambda: wfsm("answer", "This.", "--id", queued).code == 0)
    eventually(lambda: shows("Done (1)"))
    os.close(reader)
    os.close(terminal)

    assert backlog.landings() == [queued]
