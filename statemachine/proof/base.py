"""The commit that `verify` compares with: which it is, and the settings that it holds."""

import tomllib
from pathlib import Path

from classifiers.base.config import CONFIG_NAME
from statemachine.proof.terms import Ground
from statemachine.proof.versions import Version
from statemachine.record import Settings
from statemachine.settings import change_settings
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
    table = tomllib.loads(Version(snapshots, tree).text(CONFIG_NAME))
    settings = change_settings(
        Settings(),
        {**table, **({"test_command": test_command} if test_command is not None else {})},
    )
    if settings.test_command is None:
        settings.test_command = _detect(snapshots, tree)
    return Ground(str(snapshots.top), str(snapshots.home), str(logs), "tests", settings)


def _detect(snapshots: Snapshots, tree: str) -> str | None:
    kinds = set(map(kind_of_file, snapshots.changed(tree) or ()))
    if kinds & {FileKind.MANIFEST, FileKind.SETTINGS}:
        with copy_of(snapshots, tree, Settings()) as copy:
            if command := detect_test_command(copy.workdir):
                return command
    return detect_test_command(snapshots.workdir)
