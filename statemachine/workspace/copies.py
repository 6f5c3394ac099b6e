"""Throw-away copies of a snapshot, in which tests can run on another version of the source."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.project import main_checkout
from statemachine.config import Settings
from statemachine.workspace.dependencies import differing_manifests, reader_of, set_up
from statemachine.workspace.environments import layer_virtualenv, own_code_environment
from statemachine.workspace.git import Git, GitError
from statemachine.workspace.ignored import Lender, named_files
from statemachine.workspace.names import is_env_file, name_files
from statemachine.workspace.objects import SUBMODULE, Objects, scratch_index
from statemachine.workspace.scan import STAND_IN, stand_in
from statemachine.workspace.snapshots import Snapshots


@dataclass
class Copy:
    """A snapshot on disk. Nothing that is done to it reaches the checkout that it came from."""

    top: Path
    workdir: Path  # What stands for the project's root.
    env: dict[str, str] = field(default_factory=dict)  # To add for whatever runs here.
    doubt: str | None = None  # Why results from here prove nothing.
    left_out: list[str] = field(default_factory=list)  # Ignored or huge files that it lacks.


@contextmanager
def copy_of(
    snapshots: Snapshots, tree: str, settings: Settings, *, log: Path | None = None
) -> Iterator[Copy]:
    """Lay `tree` out beside the dependencies of the checkout. `setup_command` writes to `log`.

    A copy that could not be made is given all the same, with a `doubt`.
    """
    with tempfile.TemporaryDirectory(prefix="wfsm-", ignore_cleanup_errors=True) as scratch:
        top = Path(scratch, "copy", snapshots.top.name or "project").resolve()
        copy = Copy(top, top / snapshots.workdir.relative_to(snapshots.top))
        copy.workdir.mkdir(parents=True)
        try:
            _fill(copy, snapshots, tree, settings, log or Path(scratch, "setup.log"))
        except (OSError, WfsmError) as error:
            copy.doubt = f"the files could not be copied: {getattr(error, 'message', error)}"
        yield copy


def _fill(copy: Copy, snapshots: Snapshots, tree: str, settings: Settings, log: Path) -> None:
    source, objects = snapshots.top, snapshots.objects
    names, lenders = _extract(objects, tree, copy.top)
    _make_repository(objects, tree, copy.top)
    _withhold(objects, names, copy.top, named_files(snapshots.workdir, settings.copy_files))
    lenders[0].lend_named(snapshots.workdir, settings.copy_files)
    differing = name_files(differing_manifests(names, reader_of(source), reader_of(copy.top)), 3)
    if differing and settings.setup_command:
        copy.env = _shield_virtualenv(source, copy.top)
        timeout = settings.task_timeout
        if code := set_up(settings.setup_command, copy.workdir, log, timeout, copy.env):
            copy.doubt = f"{differing} differs, and setup_command exited {code} in the copy"
    elif differing:
        copy.doubt = f"{differing} differs, and no setup_command can install that version"
    for lender in lenders:
        lender.lend_ignored()
        copy.left_out += lender.left_out
    sources = list(dict.fromkeys((source, Path(main_checkout(str(source))))))
    # Bytecode would hide a later edit of the same size within one second.
    copy.env = {**own_code_environment(copy.top, sources), **copy.env}
    copy.env["PYTHONDONTWRITEBYTECODE"] = "1"


def _extract(objects: Objects, tree: str, target: Path) -> tuple[list[str], list[Lender]]:
    """Write a tree's files. Return their names, and a lender for it and for each submodule."""
    try:
        _check_out(objects, tree, target)
    except GitError:
        if not objects.switch_off_filters():
            raise
        _check_out(objects, tree, target)
    entries, lender = objects.entries(tree), Lender(objects, target)
    lenders = [lender]
    for name, entry in entries.items():
        original, twin = objects.top / name, target / name
        if entry.mode == SUBMODULE:
            if (original / ".git").exists():
                lenders += _extract(Objects(original, objects.home), entry.id, twin)[1]
        elif twin.is_symlink():
            lender.reaim(twin)
        elif twin.stat().st_size < 100 and (text := twin.read_bytes()).startswith(STAND_IN):
            twin.unlink()
            if original.exists() and text == stand_in(original.lstat()):
                lender.lend(original)
            else:
                lender.left_out.append(name)
    return list(entries), lenders


def _check_out(objects: Objects, tree: str, target: Path) -> None:
    with scratch_index(objects.git) as git:
        git("read-tree", "--end-of-options", tree)
        git("checkout-index", "--all", "--force", f"--prefix={target}/")


def _make_repository(objects: Objects, tree: str, target: Path) -> None:
    """Give the copy a repository with the history and tags, from which versions are often made."""
    if not objects.shared:
        return
    git = Git(target, config={"core.hooksPath": os.devnull})
    git("init", "--quiet", "--template=", *(["--object-format=sha256"] if len(tree) == 64 else []))
    borrowed = (objects.shared, objects.home / "objects")
    (target / ".git/objects/info/alternates").write_bytes(b"\n".join(map(bytes, borrowed)))
    if (shallow := objects.shared.with_name("shallow")).exists():
        shutil.copy(shallow, target / ".git")
    refs = map(str.split, objects.git.text("show-ref", "--head", "--tags", tolerated=1).split("\n"))
    updates = "".join(f"update {ref[1]} {ref[0]}\n" for ref in refs if ref)
    git("update-ref", "--stdin", stdin=os.fsencode(updates))
    git("read-tree", "--end-of-options", tree)


def _withhold(objects: Objects, names: list[str], target: Path, allowed: Sequence[Path]) -> None:
    """Remove the `.env` files that are in the snapshot only for want of a rule to ignore them."""
    for name in filter(is_env_file, names):
        if objects.top / name not in allowed and not objects.git.resolve(f"HEAD:{name}"):
            (target / name).unlink(missing_ok=True)


def _shield_virtualenv(source: Path, target: Path) -> dict[str, str]:
    """Layer the active virtual environment, so that `pip install -e .` leaves it as it is."""
    active = Path(os.environ.get("VIRTUAL_ENV", os.devnull))
    if not (active / "pyvenv.cfg").exists():
        return {}
    layer = target.parent.with_name("venv")
    layer_virtualenv(active, layer, source, target)
    path = os.pathsep.join((str(layer / "bin"), os.environ.get("PATH", os.defpath)))
    return {"VIRTUAL_ENV": str(layer), "PATH": path}
