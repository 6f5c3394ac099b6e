"""pytest: a plug-in, which it finds through an entry point on `PYTHONPATH`.

Where that path does not reach pytest, the plug-in is merely absent. One named in `PYTEST_PLUGINS`
would be an error.
"""

import re

from statemachine.suites.launch import Launch


def attach(launch: Launch) -> None:
    launch.install("wfsm_report.py", "python/wfsm_report.py")
    folder = launch.install("wfsm_pytest.py", "python/wfsm_pytest.py").parent
    about = "python/wfsm_probe-1.dist-info"
    launch.write(f"{about}/METADATA", "Metadata-Version: 2.1\nName: wfsm-probe\nVersion: 1\n")
    launch.write(f"{about}/entry_points.txt", "[pytest11]\nwfsm-probe = wfsm_pytest\n")
    launch.prepend("PYTHONPATH", str(folder))
    launch.command = re.sub(r"(?<![\w$])PYTHONPATH=", '\\g<0>"$WFSM_PROBE"/python:', launch.command)
