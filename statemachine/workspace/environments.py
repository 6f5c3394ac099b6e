"""What makes a second checkout run its own code on the first one's dependencies."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from classifiers.base.project import git_root, main_checkout

_STARTUP = Path(__file__).with_name("startup") / "sitecustomize.py"
_SEARCH_PATHS = ("PATH", "NODE_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_MAX_SCRIPT_BYTES = 100_000


def environment_in(workdir: Path) -> dict[str, str]:
    """Return the variables to add for a command in `workdir`. The main checkout needs none."""
    top = Path(git_root(str(workdir)) or workdir)
    main = Path(main_checkout(str(top)))
    return {} if main == top else own_code_environment(top, [main])


def own_code_environment(target: Path, sources: Sequence[Path]) -> dict[str, str]:
    """Return the variables that aim tools at `target`, where they were set up for `sources`."""
    added = {
        "WFSM_CHECKOUTS": "\n".join(map(str, (target, *sources))),
        "PYTHONPATH": os.pathsep.join(
            filter(None, (str(_STARTUP.parent), os.environ.get("PYTHONPATH")))
        ),
    }
    for name in _SEARCH_PATHS:
        paths = os.environ.get(name, "").split(os.pathsep)
        if (moved := [_moved(path, sources, target) for path in paths]) != paths:
            added[name] = os.pathsep.join(moved)
    # Cargo trusts file times, so in a shared folder one checkout can run another's binary.
    if manifest := min((*target.glob("Cargo.toml"), *target.glob("*/Cargo.toml")), default=None):
        root = target if (target / "Cargo.toml").exists() else manifest.parent
        added["CARGO_TARGET_DIR"] = str(root / "target")
    return added


def layer_virtualenv(original: Path, layer: Path, source: Path, target: Path) -> None:
    """Make a virtual environment that reads the packages of `original`, and installs into itself.

    What is installed from the checkout `source` is imported from `target`.
    """
    (layer / "bin").mkdir(parents=True)
    shutil.copy(original / "pyvenv.cfg", layer)
    (layer / ".gitignore").write_text("*\n")
    for program in (original / "bin").glob("*"):
        _layer_program(program, layer / "bin" / program.name, original, layer)
    (layer / "lib64").symlink_to("lib")
    for packages in original.glob("lib/*/site-packages"):
        own = layer / packages.relative_to(original)
        own.mkdir(parents=True)
        shutil.copy(_STARTUP, own / "_wfsm_layer.py")
        (own / "_wfsm_layer.pth").write_text(
            f"import site, _wfsm_layer; site.addsitedir({str(packages)!a}); "
            f"_wfsm_layer.reaim([{str(source)!a}], {str(target)!a})\n"
        )


def _layer_program(program: Path, copy: Path, original: Path, layer: Path) -> None:
    if program.is_symlink():
        copy.symlink_to(program.readlink())
    elif not program.is_file():
        return
    elif program.name.startswith("python"):
        shutil.copy(program, copy)
    elif program.stat().st_size > _MAX_SCRIPT_BYTES:
        copy.symlink_to(program)
    else:  # A script names its interpreter by the full path.
        script = program.read_bytes()
        is_text = b"\0" not in script
        copy.write_bytes(script.replace(bytes(original), bytes(layer)) if is_text else script)
        shutil.copymode(program, copy)


def _moved(path: str, sources: Sequence[Path], target: Path) -> str:
    inside = (source for source in sources if Path(path).is_relative_to(source))
    twins = (target / Path(path).relative_to(source) for source in inside)
    return next((str(twin) for twin in twins if twin.exists()), path)
