"""The files of one snapshot, as text, and the tests that they define."""

import posixpath
import re
from functools import cache, cached_property, partial

from classifiers.base.text import decode
from statemachine.proof.definitions import find_assertions, find_definition
from statemachine.proof.run import module_name, title_of
from statemachine.suites import Case, is_test_file
from statemachine.workspace.names import is_private
from statemachine.workspace.snapshots import Snapshots

MAX_TEXT_BYTES = 1_000_000


class Version:
    """Names are relative to the top of the checkout."""

    def __init__(self, snapshots: Snapshots, tree: str) -> None:
        self._snapshots, self.tree = snapshots, tree
        self.text = cache(self._read)
        self._helper = cache(self._find_helper)
        self._neighbours = cache(self._find_neighbours)

    @cached_property
    def files(self) -> set[str]:
        return set(self._snapshots.files(self.tree) or ())

    def files_with(self, word: str) -> list[str]:
        rows = self._snapshots.objects.git.fields(
            "grep", "-lIFze", word, self.tree, "--", tolerated=1
        )
        return [row.removeprefix(f"{self.tree}:") for row in rows]

    def definition(self, case: Case) -> str | None:
        """Return a test's code. None if it is not there, or its name is made as it runs."""
        if not (case.file and case.name):
            return None
        return find_definition(self.text(case.file), case.file, title_of(case))

    def code(self, case: Case) -> str | None:
        """Like `definition`, but also find a method that the test's class inherits."""
        own = self.definition(case)
        if own is None and case.file and case.file.endswith(".py") and "::" in case.base_name:
            return self._helper(case.file, title_of(case))
        return own

    def assertions(self, case: Case) -> list[str] | None:
        """List a test's assertions. None if its code cannot be found."""
        if not case.file or (code := self.code(case)) is None:
            return None
        return find_assertions(code, title_of(case), partial(self._helper, case.file))

    def _find_helper(self, test_file: str, name: str) -> str | None:
        """Find a function in a test's own file, or in a file of test code that it can see."""
        files = (test_file, *self._neighbours(test_file))
        return next(filter(None, (find_definition(self.text(f), f, name) for f in files)), None)

    def _find_neighbours(self, test_file: str) -> list[str]:
        folder = posixpath.dirname(test_file)
        words = {"conftest", posixpath.basename(folder)}  # The second names its `__init__.py`.
        words.update(re.findall(r"[\w-]+", self.text(test_file)))
        # The files of a Go package see each other without an import.
        package = folder if test_file.endswith(".go") else None
        named = (
            name
            for name in sorted(self.files)
            if module_name(name) in words or posixpath.dirname(name) == package
        )
        return list(filter(is_test_file, named))

    def _read(self, name: str) -> str:
        """Read a file that is missing, private, binary or too large as empty."""
        data = None if is_private(name) else self._snapshots.read(self.tree, name)
        if not data or len(data) > MAX_TEXT_BYTES or b"\0" in data:
            return ""
        return decode(data, name, lenient=True)
