"""The difference between two snapshots, parted into tests and source, and the mixtures of both."""

import difflib
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property

from statemachine.proof.additions import only_adds_tests
from statemachine.proof.definitions import outside_tests
from statemachine.proof.harness import graft, steers_tests
from statemachine.proof.versions import Version
from statemachine.suites import Case, FileKind, kind_of_file
from statemachine.workspace.objects import Entry
from statemachine.workspace.snapshots import Snapshots

MAX_DIFF_CHARACTERS = 30_000

# Rust keeps a file's unit tests in a module at its end.
_INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\s*mod \w+ \{", re.MULTILINE)
_DEFINED = re.compile(r"\b(?:def|class|function|func|fn|struct) (\w+)")
_PATCH_AT_IMPORT = re.compile(r"\w+(?:\.\w+)+(?:\[[^\]]*\])? *=(?!=)|setattr\(|[\w.]*patch\b")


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
        self._snapshots = snapshots
        self.old, self.new = Version(snapshots, before), Version(snapshots, after)
        # Asked once for each broken test, of which one file may have thousands.
        self.replaced_lines = cache(self._replaced_lines)
        self.replaced_outside_tests = cache(self._replaced_outside_tests)
        self.added_lines = cache(self._added_lines)
        self.kinds = {name: self._kind(name, command, name in with_cases) for name in names}
        self.source = self.named(FileKind.SOURCE, FileKind.MANIFEST)
        self._inline = [name for name in self.source if name.endswith(".rs")]
        self.source = [name for name in self.source if self._has_new_code(name)]
        inline_tests = [name for name in self._inline if self._has_new_inline_tests(name)]
        self.tests = self.named(FileKind.TEST) + inline_tests
        self.aids = self.named(FileKind.SUPPORT, FileKind.SNAPSHOT, FileKind.SETTINGS)

    def named(self, *kinds: FileKind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    @cached_property
    def reaches_every_test(self) -> bool:
        """Tell whether the edits to tests may bear on tests in files that are unchanged."""
        added = (line for name in self.tests for line in self.added_lines(name))
        is_shared = self.named(FileKind.SETTINGS) or self.old.files.intersection(self.aids)
        return bool(is_shared) or any(map(_PATCH_AT_IMPORT.match, added))

    @cached_property
    def names_gone(self) -> set[str]:
        """The functions and classes that the changed source defined, and defines no more."""
        return self._defined(self.old) - self._defined(self.new)

    @cached_property
    def names_new(self) -> set[str]:
        return self._defined(self.new) - self._defined(self.old)

    @cached_property
    def old_tests_on_new_code(self) -> str | None:
        return self._mix(code=self.new, tests=self.old)

    @cached_property
    def new_tests_on_old_code(self) -> str | None:
        return self._mix(code=self.old, tests=self.new)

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
        old, new = self.old.text(name).splitlines(), self.new.text(name).splitlines()
        return list(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm=""))

    def _replaced_lines(self, name: str) -> list[tuple[str, str]]:
        """Pair each stretch of a file's old lines that is gone with what stands in its place."""
        return _replacements(self.old.text(name), self.new.text(name))

    def _replaced_outside_tests(self, name: str) -> list[tuple[str, str]]:
        return _replacements(outside_tests(self.old.text(name)), outside_tests(self.new.text(name)))

    def removes_class_of(self, case: Case) -> bool:
        """Tell whether a test's class is gone from its file, where a mixin may keep its code."""
        owner = re.compile(rf"\bclass {re.escape(case.base_name.partition('::')[0])}\b")
        old, new = (owner.search(each.text(case.file or "")) for each in (self.old, self.new))
        return bool(old and not new)

    def only_adds_tests(self, name: str) -> bool:
        old, new = self.old.text(name), self.new.text(name)
        return name.endswith(".py") and bool(old) and only_adds_tests(old, new)

    def _added_lines(self, name: str) -> list[str]:
        """List the lines that the file's code, less its inline tests, did not have before."""
        old = set(self.old.text(name).splitlines())
        return [line for line in _split(self.new.text(name))[0].splitlines() if line not in old]

    def _defined(self, version: Version) -> set[str]:
        return {found for name in self.source for found in _DEFINED.findall(version.text(name))}

    def _mix(self, *, code: Version, tests: Version) -> str | None:
        whole = [name for name in (*self.tests, *self.aids) if name not in self._inline]
        spliced = {
            name: head + _split(tests.text(name))[1]
            for name in self._inline
            if (head := _split(code.text(name))[0])
        }
        for name in self.named(FileKind.SETTINGS):
            if grafted := graft(name, code.text(name), tests.text(name)):
                spliced[name] = grafted
        mixed = self._snapshots.mix(code.tree, tests.tree, whole)
        return mixed and self.edit(mixed, spliced)

    def _kind(self, name: str, command: str, has_cases: bool) -> FileKind:
        kind = kind_of_file(name)
        is_named_so = kind is FileKind.SUPPORT or "test" in posixpath.basename(name).lower()
        if has_cases and is_named_so:
            return FileKind.TEST
        may_steer = kind is FileKind.MANIFEST or posixpath.basename(name) in command
        if may_steer and steers_tests(name, self.old.text(name), self.new.text(name), command):
            return FileKind.SETTINGS
        return kind

    def _has_new_code(self, name: str) -> bool:
        if name not in self._inline:
            return True
        return _split(self.old.text(name))[0].strip() != _split(self.new.text(name))[0].strip()

    def _has_new_inline_tests(self, name: str) -> bool:
        return _split(self.old.text(name))[1] != _split(self.new.text(name))[1]


def _replacements(old_text: str, new_text: str) -> list[tuple[str, str]]:
    old, new = old_text.splitlines(), new_text.splitlines()
    edits = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [
        ("\n".join(old[start:end]), "\n".join(new[new_start:new_end]))
        for kind, start, end, new_start, new_end in edits
        if kind in ("replace", "delete")
    ]


def _split(text: str) -> tuple[str, str]:
    """Part a source file's code from the tests inside it."""
    found = _INLINE_TESTS.search(text)
    return (text[: found.start()], text[found.start() :]) if found else (text, "")
