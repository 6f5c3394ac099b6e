"""What can go wrong between machines."""

from classifiers.base.errors import WfsmError


class Unreachable(WfsmError):
    """The git remote or the Temporal server did not answer, or refused."""

    code = "no-remote"


class Overtaken(WfsmError):
    """Another machine moved a ref first."""

    code = "overtaken"
