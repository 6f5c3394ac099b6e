"""Finding code that the change needs and that git ignores, so that a merge would go without it."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from statemachine.proof.change import Change
from statemachine.proof.evidence import Comparison, Evidence
from statemachine.proof.fail_to_pass import CHECK
from statemachine.proof.run import module_name
from statemachine.proof.terms import Finding
from statemachine.proof.versions import Version
from statemachine.proof.words import digest, paragraphs
from statemachine.workspace.git import Git, GitError
from statemachine.workspace.names import code_among, name_files

_PYTHON_IMPORT = re.compile(r"\s*(?:from|import) \.*([\w.]*)(?: import (\w+))?")
_RELATIVE_IMPORT = re.compile(r"""\b(?:from|import|require)[ (]+["'](\.\.?/[^"']+)["']""")
_SCRIPT_ENDINGS = ("", ".js", ".jsx", ".ts", ".tsx", "/index.js", "/index.ts")
_FOREIGN = re.compile(r"^\.\./|(?:^|/)node_modules/")
_GENERATED = re.compile(rb"generated|do not edit", re.IGNORECASE)
_HEADER_BYTES = 1000


def check_strays(evidence: Evidence) -> Finding | None:
    """Fail `fail-to-pass`, for any kind of change, if the tests pass with more than the change."""
    if not isinstance(evidence, Comparison):
        return None
    if not (strays := _ignored_imports(evidence.change, evidence.bench.snapshots.top)):
        return None
    detail = f"the change imports {name_files(strays, 3)}, which git ignores"
    brief = paragraphs(
        f"A merge would be broken: {detail}.",
        "Move that code, or change .gitignore so that git keeps it.",
    )
    return Finding(CHECK, "failed", detail, "send-back", brief, digest(CHECK, detail))


def _ignored_imports(change: Change, top: Path) -> list[str]:
    """List the ignored files that the source newly imports, less those that a build makes."""
    imported = _imports(code_among(change.source), change.added_lines)
    # A file that is named after one in the project is taken to be compiled from it.
    modules = set(map(module_name, change.new.files))
    inside = (name for name in imported if not _FOREIGN.search(name))
    strays = [n for n in inside if module_name(n) not in modules and _is_written(top / n)]
    with suppress(GitError):  # Without a repository there is no merge.
        ignored = Git(top).ignored_among(strays)
        return sorted(name for name in ignored if not _was_imported(change.old, name))
    return []


def _was_imported(old: Version, name: str) -> bool:
    """Tell whether the project already relied on the file, as on each user's own settings."""
    users = code_among(old.files_with(module_name(name)))
    return name in _imports(users, lambda user: old.text(user).splitlines())


def _imports(files: list[str], lines_of: Callable[[str], list[str]]) -> set[str]:
    return {
        posixpath.normpath(path)
        for name in files
        for line in lines_of(name)
        for path in _meanings(line, PurePosixPath(name))
    }


def _meanings(line: str, file: PurePosixPath) -> Iterator[str]:
    """Yield each path that an import on this line of `file` could stand for."""
    if file.suffix != ".py":
        for target in _RELATIVE_IMPORT.findall(line):
            yield from (f"{file.parent}/{target}{ending}" for ending in _SCRIPT_ENDINGS)
    elif found := _PYTHON_IMPORT.match(line):
        package = found[1].replace(".", "/")
        for folder in file.parents:
            for module in (package, f"{package}/{found[2] or '__init__'}", f"{package}/__init__"):
                yield f"{folder}/{module}.py"


def _is_written(path: Path) -> bool:
    """Tell whether the file exists, and does not say that a tool made it."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return not _GENERATED.search(file.read(_HEADER_BYTES))
    return False
