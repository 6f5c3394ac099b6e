"""unittest, and runners built on its text runner, such as Django's: a hook at Python's start."""

from statemachine.suites.launch import Launch
from statemachine.suites.results import Suite


def attach(launch: Launch, _: Suite) -> None:
    launch.add_python("sitecustomize.py", "wfsm_unittest.py")
