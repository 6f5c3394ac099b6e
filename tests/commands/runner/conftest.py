import subprocess

import pytest

from tests.support.programs import WFSM
from tests.support.work import Agent


@pytest.fixture
def agent(repo, tmp_path):
    return Agent(tmp_path)


@pytest.fixture
def run(wfsm, agent):
    """`wfsm run` with the scripted agent, in this process."""
    return lambda *flags, text="add a cache": wfsm(
        "run", text, "--agent", agent.command, "--json", *flags
    )


@pytest.fixture
def start(agent):
    """`wfsm run` with the scripted agent, in the background."""
    started = []

    def begin(*flags, text="add a cache"):
        argv = [WFSM, "run", text, "--agent", agent.command, "--json", *flags]
        started.append(subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        return started[-1]

    yield begin
    for process in started:
        with process:
            process.kill()
