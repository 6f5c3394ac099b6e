"""The runners whose results wfsm reads test by test.

Each fits a probe to the command's environment, and the probe stays idle unless its runner starts.
So nothing here need know what lies behind `make test`, and one command may start several runners.
"""

from collections.abc import Callable

from statemachine.suites.launch import Launch
from statemachine.suites.runners import pytest

RUNNERS: tuple[Callable[[Launch], None], ...] = (pytest.attach,)
