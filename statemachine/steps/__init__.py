"""What each kind of step is: its role and prompt, its tasks and its checks. One file for each."""

from importlib import import_module

from statemachine.steps.step import Step


def load(kind: str) -> Step:
    """Import one kind of step, so that a command pays for no other."""
    step: Step = import_module(f"statemachine.steps.{kind}").STEP
    return step
