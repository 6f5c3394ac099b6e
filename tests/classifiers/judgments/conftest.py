import json
from contextlib import ExitStack

import pytest

from classifiers.base.log import read_log
from tests.support.mock_api import MockAPI, Reply, text


@pytest.fixture
def model(use_api, monkeypatch):
    """Start a stand-in server that gives one reply. A dict is the fields of a sure answer."""
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_TIMEOUT", "120")  # The SDK is slow to import.
    with ExitStack() as stack:

        def start(reply):
            if not isinstance(reply, Reply):
                reply = text(json.dumps({"confidence": 0.9} | reply))
            api = stack.enter_context(MockAPI([reply]))
            use_api(api)
            return api

        yield start


@pytest.fixture
def logged(project):
    """Return the last line of the project's log."""
    return lambda: list(read_log(project / ".wfsm"))[-1]
