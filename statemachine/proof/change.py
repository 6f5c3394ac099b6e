"""The difference between two snapshots, parted into tests and source, and the mixtures of both."""

import difflib
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property

from classifiers.base.text import decode
from statemachine.proof.harness import steers_tests
from statemachine.suites import FileKind, kind_of_file
from statemachine.workspace.names import is_private
from statemachine.workspace.objects import Entry
from statemachine.workspace.snapshots import Snapshots

MAX_TEXT_BYTES = 1_000_000  # A larger file is read as empty.
MAX_DIFF_CHARACTERS = 30_000

# Rust keeps a file's unit tests in a module at its end.
_INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*mod \w+ \{", re.MULTILINE)


class Change:
    """Names are relative to the top of the checkout."""

    def __init__(
        self,
        snapshots: Snapshots,
        before: str,
        after: str,
        names: Iterable[str],
        *,
        command: str,
        with_cases: Collection[str | None],
    ) -> None:
        self._snapshots, self.before, self.after = snapshots, before, after
        self._text = cache(self._read)
        self.kinds = {name: self._kind(name, command, name in with_cases) for name in names}
        self.source = self.named(FileKind.SOURCE, FileKind.MANIFEST)
        self._inline = [name for name in self.source if name.endswith(".rs")]
        self.source = [name for name in self.source if self._has_new_code(name)]
        inline_tests = [name for name in self._inline if self._has_new_inline_tests(name)]
        self.tests = self.named(FileKind.TEST) + inline_tests
        self.aids = self.named(FileKind.SUPPORT, FileKind.SNAPSHOT, FileKind.SETTINGS)

    def named(self, *kinds: FileKind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def old(self, name: str) -> str:
        return self._text(self.before, name)

    def new(self, name: str) -> str:
        return self._text(self.after, name)

    @cached_property
    def old_files(self) -> set[str]:
        return set(self._snapshots.files(self.before) or ())

    @cached_property
    def old_tests_on_new_code(self) -> str | None:
        return self._mix(code=self.after, tests=self.before)

    @cached_property
    def new_tests_on_old_code(self) -> str | None:
        return self._mix(code=self.before, tests=self.after)

    def edit(self, tree: str, contents: Mapping[str, str]) -> str:
        """Return `tree` with other contents in some files."""
        objects = self._snapshots.objects
        ids = {
            text: objects.git.text("hash-object", "-w", "--stdin", stdin=text.encode())
            for text in set(contents.values())
        }
        entries: dict[str, Entry | None] = {n: Entry("100644", ids[t]) for n, t in contents.items()}
        return objects.edit(tree, entries) if entries else tree

    def diff(self, names: Iterable[str]) -> str:
        text = "\n".join(line for name in names for line in self.diff_lines(name))
        cut = "\n(The diff is cut here.)" if len(text) > MAX_DIFF_CHARACTERS else ""
        return text[:MAX_DIFF_CHARACTERS] + cut

    def diff_lines(self, name: str) -> list[str]:
        old, new = self.old(name).splitlines(), self.new(name).splitlines()
        return list(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm=""))

    def added_lines(self, name: str) -> list[str]:
        """List the lines that the file's code, less its inline tests, did not have before."""
        old = set(self.old(name).splitlines())
        return [line for line in _split(self.new(name))[0].splitlines() if line not in old]

    def _mix(self, *, code: str, tests: str) -> str | None:
        whole = [name for name in (*self.tests, *self.aids) if name not in self._inline]
        spliced = {
            name: head + _split(self._text(tests, name))[1]
            for name in self._inline
            if (head := _split(self._text(code, name))[0])
        }
        mixed = self._snapshots.mix(code, tests, whole)
        return mixed and self.edit(mixed, spliced)

    def _kind(self, name: str, command: str, has_cases: bool) -> FileKind:
        kind = kind_of_file(name)
        is_named_so = kind is FileKind.SUPPORT or "test" in posixpath.basename(name).lower()
        if has_cases and is_named_so:
            return FileKind.TEST
        may_steer = kind is FileKind.MANIFEST or posixpath.basename(name) in command
        if may_steer and steers_tests(name, self.old(name), self.new(name), command):
            return FileKind.SETTINGS
        return kind

    def _has_new_code(self, name: str) -> bool:
        if name not in self._inline:
            return True
        return _split(self.old(name))[0].strip() != _split(self.new(name))[0].strip()

    def _has_new_inline_tests(self, name: str) -> bool:
        return _split(self.old(name))[1] != _split(self.new(name))[1]

    def _read(self, tree: str, name: str) -> str:
        data = None if is_private(name) else self._snapshots.read(tree, name)
        is_text = data is not None and len(data) <= MAX_TEXT_BYTES and b"\0" not in data
        return decode(data, name, lenient=True) if data and is_text else ""


def matches(name: str, globs: Iterable[str]) -> bool:
    """Match as .gitignore does, but at any depth: a glob names a file or a folder above it."""
    forms = {glob.removeprefix("./").strip("/").replace("**/", "*") for glob in globs}
    return any(fnmatchcase(f"/{name}/", f"*/{form}/*") for form in forms)


def _split(text: str) -> tuple[str, str]:
    """Part a source file's code from the tests inside it."""
    found = _INLINE_TESTS.search(text)
    return (text[: found.start()], text[found.start() :]) if found else (text, "")
