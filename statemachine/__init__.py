"""Where are we, and what comes next? Start a workflow with `sm_init`, open one with `sm_load`.

The names in `__all__` are the public interface. The modules behind them are not.
"""

from classifiers.base.exports import load_export

TYPE_CHECKING = False  # Type checkers take this as typing's, which a hook cannot afford to import.
if TYPE_CHECKING:
    from classifiers.base.errors import BadInput, WfsmError
    from classifiers.base.files import Busy
    from classifiers.scope import Scope
    from statemachine.errors import InvalidTransition, MissingEvidence, Paused, Refused
    from statemachine.load import sm_load
    from statemachine.prompts import Task
    from statemachine.start import sm_init
    from statemachine.states import State
    from statemachine.workflow import Workflow

__all__ = [
    "BadInput",
    "Busy",
    "InvalidTransition",
    "MissingEvidence",
    "Paused",
    "Refused",
    "Scope",
    "State",
    "Task",
    "WfsmError",
    "Workflow",
    "sm_init",
    "sm_load",
]

_HOMES = {
    "BadInput": "classifiers.base.errors",
    "Busy": "classifiers.base.files",
    "InvalidTransition": "statemachine.errors",
    "MissingEvidence": "statemachine.errors",
    "Paused": "statemachine.errors",
    "Refused": "statemachine.errors",
    "Scope": "classifiers.scope",
    "State": "statemachine.states",
    "Task": "statemachine.prompts",
    "WfsmError": "classifiers.base.errors",
    "Workflow": "statemachine.workflow",
    "sm_init": "statemachine.start",
    "sm_load": "statemachine.load",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return load_export(__name__, _HOMES, name)
