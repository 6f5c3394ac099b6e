"""Guessing a project's test command from its files."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import parse_json, read_text

_ENVIRONMENTS = (".venv", "venv")


def detect_test_command(root: Path) -> str | None:
    detectors: tuple[Callable[[Path], str | None], ...] = (_pytest, _npm, _cargo, _go, _make)
    return next(filter(None, (detect(root) for detect in detectors)), None)


def for_worktree(detected: str, root: Path, worktree: Path) -> str:
    """Adapt the command detected in `root` to a worktree, which may have no environment.

    An editable install points at the root's `src`, so the worktree's own must come before it.
    """
    own = detect_test_command(worktree) or ""
    if not detected.endswith("pytest") or detected.startswith(("uv ", "poetry ")):
        return detected
    if own.startswith(_ENVIRONMENTS):
        return own
    if detected.startswith(_ENVIRONMENTS):
        detected = f"{shlex.quote(str(root))}/{detected}"
    names = {path.stem for path in (worktree / "src").glob("*")}
    if not names or "__init__" in names or names & sys.stdlib_module_names:
        return detected  # Not a folder of top-level packages.
    path = os.pathsep.join(filter(None, ("src", os.environ.get("PYTHONPATH"))))
    return f"PYTHONPATH={shlex.quote(path)} {detected}"


def _pytest(root: Path) -> str | None:
    configured = (root / "pytest.ini").exists() or any(
        re.search(r"^\[(tool[.:])?pytest", _text(root / name), re.MULTILINE)
        for name in ("pyproject.toml", "setup.cfg", "tox.ini")
    )
    patterns = ("conftest.py", "test_*.py", "*_test.py", "test*/**/test_*.py", "test*/*_test.py")
    if not configured and not any(any(root.glob(pattern)) for pattern in patterns):
        return None
    for environment in _ENVIRONMENTS:
        if (root / environment / "bin" / "pytest").exists():
            return f"{environment}/bin/python -m pytest"
    if (root / "uv.lock").exists() and shutil.which("uv"):
        return "uv run pytest"
    if (root / "poetry.lock").exists() and shutil.which("poetry"):
        return "poetry run pytest"
    # `python -m` also puts the project on the import path, which flat layouts rely on.
    pytest, python = shutil.which("pytest"), shutil.which("python3")
    apart = pytest and (not python or Path(pytest).parent != Path(python).parent)
    return "pytest" if apart else "python3 -m pytest"


def _npm(root: Path) -> str | None:
    try:
        package = parse_json(_text(root / "package.json"))
    except ValueError:
        return None
    match package:
        case {"scripts": {"test": str(script)}} if "no test specified" not in script:
            return "npm test"
    return None


def _cargo(root: Path) -> str | None:
    return "cargo test" if (root / "Cargo.toml").exists() else None


def _go(root: Path) -> str | None:
    return "go test ./..." if (root / "go.mod").exists() else None


def _make(root: Path) -> str | None:
    rules = "\n".join(_text(root / name) for name in ("GNUmakefile", "makefile", "Makefile"))
    return "make test" if re.search(r"^test[ \t]*:(?!=)", rules, re.MULTILINE) else None


def _text(path: Path) -> str:
    try:
        return read_text(path, lenient=True)
    except BadInput:
        return ""
