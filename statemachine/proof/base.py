"""The commit that `verify` compares with: which it is, and the settings that it holds."""

from contextlib import ExitStack
from itertools import product
from pathlib import Path

from classifiers.base.config import parse_config
from classifiers.base.project import CONFIG_NAME
from statemachine.config import Settings
from statemachine.proof.terms import Ground
from statemachine.proof.versions import Version
from statemachine.settings import change_settings, settings_from
from statemachine.suites import FileKind, detect_test_command, kind_of_file
from statemachine.workspace.copies import copy_of
from statemachine.workspace.git import Git
from statemachine.workspace.snapshots import Snapshots

_USUAL_DEFAULTS = ("main", "master", "trunk")


def default_base(git: Git) -> str:
    """Return the commit at which this branch left the default branch, else `HEAD`."""
    declared = git.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", tolerated=1)
    names = [declared.removeprefix("refs/remotes/origin/")] if declared else _USUAL_DEFAULTS
    for name in names:
        refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        tips = [tip for ref in refs if (tip := git.resolve(ref))]
        if tips and (fork := git.text("merge-base", "HEAD", *tips, tolerated=1)):
            return fork
    return git.text("rev-parse", "HEAD")


def subjects_since(git: Git, commit: str) -> list[str]:
    return git.fields("log", "-z", "--no-merges", "--format=%s", f"{commit}..HEAD", "--")


def ground_at(
    snapshots: Snapshots, tree: str, folder: Path, logs: Path, test_command: str | None
) -> Ground:
    """Settle how to test `folder` from the files of `tree`, which the change cannot have bent."""
    root, version = snapshots.top, Version(snapshots, tree)
    above = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
    names = [str(each.relative_to(root) / CONFIG_NAME) for each in reversed(above)]
    tables = {
        root / name: parse_config(version.text(name), Path(f"{name} in the base commit"))
        for name in names
        if name in version.files
    }
    settings = settings_from(tables, root)
    nearest = str(max((path.parent for path in tables), default=root).relative_to(root))
    if test_command is not None:
        settings.folders["tests"] = nearest
    elif settings.test_command is None:
        settings.folders["tests"], test_command = _detect(snapshots, tree, nearest)
    settings = change_settings(settings, {"test_command": test_command})
    places = (str(root), str(snapshots.home), str(logs))
    return Ground(*places, "tests", settings, settings.folders.get("tests", ""), settings.folders)


def _detect(snapshots: Snapshots, tree: str, folder: str) -> tuple[str, str | None]:
    """Return where to run the tests, and how. The base decides, unless it had none."""
    kinds = set(map(kind_of_file, snapshots.changed(tree) or ()))
    with ExitStack() as stack:
        tops = [snapshots.top]
        if kinds & {FileKind.MANIFEST, FileKind.SETTINGS}:
            tops.insert(0, stack.enter_context(copy_of(snapshots, tree, Settings())).top)
        for place, top in product((folder, "."), tops):
            if command := detect_test_command(top / place):
                return place, command
    return ".", None
