"""The runners whose results wfsm reads test by test.

Each fits a probe to the command's environment, and the probe stays idle unless its runner starts.
So nothing here need know what lies behind `make test`, and one command may start several runners.
"""

from collections.abc import Callable

from statemachine.suites.launch import Launch
from statemachine.suites.results import Suite
from statemachine.suites.runners import cargo, go, node, pytest, unittest

RUNNERS: tuple[Callable[[Launch, Suite], None], ...] = (
    pytest.attach,
    unittest.attach,
    node.attach,  # With jest and vitest: see the table in probes/node/preload.cjs.
    go.attach,
    cargo.attach,
)
