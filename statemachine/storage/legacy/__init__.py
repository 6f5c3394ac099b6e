"""Reading what the bash original left on disk: JSON checkpoints and shell state files."""

from pydantic import ValidationError

from classifiers.base.config import describe
from classifiers.base.errors import BadInput
from statemachine.storage.legacy.checkpoints import read_checkpoint
from statemachine.storage.legacy.old_run import ABANDONED, Bare, OldRun
from statemachine.storage.legacy.state_files import read_state_file

__all__ = ["ABANDONED", "OldRun", "read_old_run"]


def read_old_run(text: str, name: str, *, own_names: bool = False) -> OldRun:
    """Read any of the original's forms, telling them apart by shape. Errors call it `name`.

    With `own_names`, the scope and the history may hold words that wfsm does not know.
    """
    try:
        if not text.strip():
            raise ValueError("it is empty")
        is_json = text.lstrip().startswith(("{", "["))
        fields = read_checkpoint(text, name) if is_json else read_state_file(text)
        return Bare.model_validate(fields, context={"own_names": own_names}).as_run()
    except BadInput:
        raise
    except ValueError as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise BadInput(
            f"{name} is damaged or is not a checkpoint: {cause}.",
            "Use another copy of it, or start the workflow again.",
            code="damaged-checkpoint",
        ) from None
