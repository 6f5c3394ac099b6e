"""Finding the plan that a flag or a request names."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from classifiers.base.errors import BadInput, warn
from classifiers.base.project import git_root, main_checkout
from statemachine import plans

_MAX_MENTIONS = 20
_PLAN = re.compile(r"(?<![a-z])plans?(?![a-z])", re.IGNORECASE)
_PATH = re.compile(r"\.md$|(?:specs|changes|plans)[/\\].", re.IGNORECASE)
_QUOTED = re.compile(r"""(["'`])([^"'`\n]{1,500}?\.md)\1""", re.IGNORECASE)


def plan_at(typed: str | os.PathLike[str], root: Path) -> Path:
    """Resolve `--plan`, from where it was typed or from the project's root."""
    for path in _places(os.fspath(typed), [*_here_in(root), Path.cwd(), root]):
        return path
    raise BadInput(f"There is no plan at {os.fspath(typed)}.", "Check the path.", code="no-plan")


def plan_named_in(request: str, root: Path, specs: Path, *, any_document: bool) -> Path | None:
    """Find the one plan that `request` mentions: a Markdown file that exists and has units.

    With `any_document`, one without units will do if nothing better is named.
    """
    places = {name: _locate(name, root, specs) for name in _mentions(request)}
    found = list(dict.fromkeys(path for paths in places.values() for path in paths))
    named = [path for path in found if plans.has_units(path)] or (found if any_document else [])
    if len(named) > 1:
        names = ", ".join(map(str, named))
        warn(f"The request names several plans ({names}), so none is taken. Choose with --plan.")
    elif not named and (lost := [name for name in places if _is_lost(name, places[name])]):
        warn(f"The request names {lost[0]}, which is not there, so no existing plan is taken.")
    return named[0] if len(named) == 1 else None


def _is_lost(name: str, found: list[Path]) -> bool:
    return not found and name.lower().endswith(".md") and bool(_PLAN.search(name))


def _mentions(request: str) -> list[str]:
    words = (word.rstrip(".:!?") for word in re.split(r"""[\s"'`()<>\[\],;“”‘’]+""", request))
    bare = [word for word in words if _PATH.search(word) and len(word) < 500]
    quoted = [match[2] for match in _QUOTED.finditer(request)]
    return list(dict.fromkeys(quoted + bare))[:_MAX_MENTIONS]


def _locate(name: str, root: Path, specs: Path) -> list[Path]:
    name = name.removeprefix("@").replace("\\", "/")
    # A request is about its own project, also when it is made from another.
    for path in _places(name, [*(_here_in(root) or [root]), Path.cwd(), root]):
        return [path] if path.suffix.lower() == ".md" or name.lower().endswith(".md") else []
    if "/" in name or len(os.fsencode(name)) > 255:
        return []
    return sorted(path.resolve() for path in specs.glob(f"*/plans/{glob.escape(name)}"))


def _here_in(root: Path) -> list[Path]:
    """Give the current folder's place in `root`'s checkout, if it is in the same project.

    From the main checkout, a path thus means the copy in the worktree where the work is done.
    """
    here = Path.cwd()
    ours, theirs = git_root(str(root)), git_root(str(here))
    if ours and theirs and main_checkout(ours) == main_checkout(theirs):
        return [ours / here.relative_to(theirs)]
    return [here] if here.is_relative_to(root) else []


def _places(name: str, bases: Iterable[Path]) -> Iterator[Path]:
    for base in dict.fromkeys(bases):
        path = base / os.path.expanduser(name)
        # A folder stands for the main file of an expanded plan, or for a tool's tasks file.
        for file in (path, path / f"{path.name}.md", path / "tasks.md", path / "plan.md"):
            if os.path.isfile(file):
                yield file.resolve()
