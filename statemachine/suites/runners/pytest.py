"""pytest: a plug-in, which it finds through an entry point on `PYTHONPATH`.

Where that path does not reach pytest, as when a Makefile sets its own, the plug-in is merely
absent (one named in `PYTEST_PLUGINS` would be an error), and pytest's JUnit report stands in.
"""

import re
import shlex

from statemachine.suites.launch import Launch
from statemachine.suites.results import Suite

_ABOUT = "python/wfsm_probe-1.dist-info"


def attach(launch: Launch, suite: Suite) -> None:
    launch.add_python("wfsm_pytest.py")
    launch.write(f"{_ABOUT}/METADATA", "Metadata-Version: 2.1\nName: wfsm-probe\nVersion: 1\n")
    launch.write(f"{_ABOUT}/entry_points.txt", "[pytest11]\nwfsm-probe = wfsm_pytest\n")
    launch.command = re.sub(r"(?<!\S)PYTHONPATH=", r'\g<0>"$WFSM_PROBE"/python:', launch.command)
    if not suite.report:  # pytest writes one JUnit file, and the project's own comes first.
        report = f"--junitxml={launch.scratch}/pytest.xml"
        flags = shlex.join([report, "--continue-on-collection-errors"])
        launch.env["WFSM_PYTEST_FLAGS"] = flags
        launch.prepend("PYTEST_ADDOPTS", flags, " ")
