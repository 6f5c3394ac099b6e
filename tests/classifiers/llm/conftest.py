from contextlib import ExitStack

import pytest

from classifiers.settings import ClassifierSettings
from tests.support.mock_api import MockAPI


@pytest.fixture
def settings(project):
    """Hybrid mode, with time to import the SDK on a loaded machine."""
    return ClassifierSettings(home=project / ".wfsm", timeout=120)


@pytest.fixture
def serve(use_api):
    """Start a stand-in server with a script of replies, and point the back ends at it."""
    with ExitStack() as stack:

        def start(*replies):
            api = stack.enter_context(MockAPI(replies))
            use_api(api)
            return api

        yield start
