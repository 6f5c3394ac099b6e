"""The files of one snapshot, as text, and the tests that they define."""

import posixpath
import re
from functools import cache, cached_property

from classifiers.base.text import decode
from statemachine.proof.definitions import find_assertions, find_definition
from statemachine.suites import Case
from statemachine.workspace.names import is_private
from statemachine.workspace.snapshots import Snapshots

MAX_TEXT_BYTES = 1_000_000


class Version:
    """Names are relative to the top of the checkout."""

    def __init__(self, snapshots: Snapshots, tree: str) -> None:
        self._snapshots, self.tree = snapshots, tree
        self.text = cache(self._read)

    @cached_property
    def files(self) -> set[str]:
        return set(self._snapshots.files(self.tree) or ())

    def definition(self, case: Case) -> str | None:
        """Return a test's code. None if it is not there, or its name is made as it runs."""
        if not (case.file and case.name):
            return None
        return find_definition(self.text(case.file), case.file, title_of(case))

    def assertions(self, case: Case) -> list[str] | None:
        if not (case.file and case.name):
            return None
        return find_assertions(self.text(case.file), case.file, title_of(case))

    def _read(self, name: str) -> str:
        """Read a file that is missing, private, binary or too large as empty."""
        data = None if is_private(name) else self._snapshots.read(self.tree, name)
        if not data or len(data) > MAX_TEXT_BYTES or b"\0" in data:
            return ""
        return decode(data, name, lenient=True)


def title_of(case: Case) -> str:
    """Return the name under which a test is defined; for a whole file, the file's."""
    return re.split(r"::| > ", case.base_name)[-1] or module_name(case.file or "")


def module_name(name: str) -> str:
    folder, file = posixpath.split(posixpath.splitext(name)[0])
    return posixpath.basename(folder) if file in ("__init__", "index") else file
