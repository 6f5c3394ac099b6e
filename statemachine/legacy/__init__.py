"""Reading what the bash original left on disk: JSON checkpoints and shell state files."""

from classifiers.base.errors import BadInput
from statemachine.legacy.checkpoints import read_checkpoint
from statemachine.legacy.old_run import ABANDONED, OldRun
from statemachine.legacy.state_files import read_state_file

__all__ = ["ABANDONED", "OldRun", "read_old_run"]


def read_old_run(text: str, name: str) -> OldRun:
    """Read any of the original's forms, telling them apart by shape. Errors call it `name`."""
    try:
        if not text.strip():
            raise ValueError("it is empty")
        if text.lstrip().startswith(("{", "[")):
            return read_checkpoint(text, name)
        return read_state_file(text)
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(
            f"{name} is damaged or is not a checkpoint: {error}.",
            "Use another copy of it, or start the workflow again.",
            code="damaged-checkpoint",
        ) from None
