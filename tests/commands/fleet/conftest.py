"""One Temporal server for all tests, and for each a bare remote with its clones."""

import pytest

from tests.support.fleet import SHORT_ROUTE, Fleet, TemporalServer
from tests.support.programs import require


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    pytest.importorskip("temporalio", reason="wfsm[temporal] is not installed")
    with TemporalServer(require("temporal"), tmp_path_factory.mktemp("temporal")) as running:
        yield running


@pytest.fixture
def fleet(server, tmp_path):
    with Fleet(tmp_path, server.address) as made:
        yield made


@pytest.fixture
def on(wfsm, monkeypatch):
    """Run a command in a clone, in this process, and return its JSON: `on(clone, "list")`."""

    def call(clone, *arguments, code=0):
        monkeypatch.chdir(clone)
        outcome = wfsm(*arguments, "--json")
        assert outcome.code == code, outcome.err + outcome.out
        return outcome.json

    return call


@pytest.fixture
def add(on, fleet):
    """Queue a small request from the laptop, and return its id."""

    def call(request="tidy the app", *flags):
        return on(fleet.laptop, "add", request, *SHORT_ROUTE, *flags)["id"]

    return call


@pytest.fixture
def work(on):
    """Run `work` to its end, and map the id of each workflow that it reports to its JSON."""

    def call(clone, *flags, code=0):
        return {each["id"]: each for each in on(clone, "work", *flags, code=code)["workflows"]}

    return call
