"""Finding a project's test command from its files."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from statemachine.suites.project_files import folders, package_json, text_of

_ENVIRONMENTS = (".venv", "venv")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NO_PART = re.compile(r"docs?|examples?|samples?|templates?|benchmarks?|tests?|third.party")
_MOST_FOLDERS = 2000  # Searched for Python tests, nearest first.


def detect_test_command(root: Path) -> str | None:
    return next(_suites(root), None)


def other_suites(root: Path) -> list[str]:
    """List the commands of the suites that were found, and that the detected command leaves out."""
    # `make test` is taken to be another way to start the same tests.
    return [command for command in islice(_suites(root), 1, None) if command != "make test"]


def for_worktree(detected: str, root: Path, worktree: Path) -> str:
    """Adapt the command detected in `root` to a worktree, which may have no environment.

    An editable install points at the root's `src`, so the worktree's own must come before it.
    """
    if not detected.endswith(("pytest", "manage.py test")) or detected.startswith(
        ("uv ", "poetry ", "(")
    ):
        return detected
    own = detect_test_command(worktree) or ""
    if own.startswith(_ENVIRONMENTS):
        return own
    if detected.startswith(_ENVIRONMENTS):
        detected = f"{shlex.quote(str(root))}/{detected}"
    names = {path.stem for path in (worktree / "src").glob("*")}
    if not names or "__init__" in names or names & sys.stdlib_module_names:
        return detected  # Not a folder of top-level packages.
    path = os.pathsep.join(filter(None, ("src", os.environ.get("PYTHONPATH"))))
    return f"PYTHONPATH={shlex.quote(path)} {detected}"


def _suites(root: Path) -> Iterator[str]:
    """Yield every suite's command, the best first: manifests outrank the names of files."""
    declared = _declared(root)
    yield from declared
    parts = [
        f"(cd {shlex.quote(part.name)} && {command})"
        for part in _parts(root)
        for command in _declared(part)[:1]
        if command not in declared  # A workspace's command covers its members.
    ]
    by_name = _has_python_tests(root) and not (_django(root) or _python(root))
    if by_name and not (declared or parts):
        yield _pytest_command(root)
    if _make(root):
        yield "make test"
    if declared or _make(root):
        yield from parts
    elif parts:
        yield " && ".join(parts)
    if by_name and (declared or parts):
        yield _pytest_command(root)


def _declared(root: Path) -> list[str]:
    detectors: tuple[Callable[[Path], str | None], ...]
    detectors = (_django, _python, _node, _cargo, _go, _maven, _gradle)
    return [command for detect in detectors if (command := detect(root))]


def _parts(root: Path) -> list[Path]:
    """List the folders, such as `backend` and `frontend`, that may be projects of their own."""
    nearby = (folder for folder, _ in folders(root, depth=1) if folder != root)
    return [folder for folder in nearby if not _NO_PART.fullmatch(folder.name)]


def _django(root: Path) -> str | None:
    if "django" not in text_of(root / "manage.py").lower() or _configures_pytest(root):
        return None
    if (root / "conftest.py").exists() or not _has_python_tests(root, r"test.*\.py"):
        return None
    for environment in _ENVIRONMENTS:
        if (root / environment / "bin" / "python").exists():
            return f"{environment}/bin/python manage.py test"
    return f"{_python_manager(root) or ''}python3 manage.py test"


def _python(root: Path) -> str | None:
    declared = any((root / name).exists() for name in (*_PYTHON_MANIFESTS, "conftest.py"))
    if _configures_pytest(root) or (declared and _has_python_tests(root) and not _django(root)):
        return _pytest_command(root)
    return None


def _configures_pytest(root: Path) -> bool:
    own = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
    return any((root / name).exists() for name in own) or any(
        re.search(r"^\[(tool[.:])?pytest", text_of(root / name), re.MULTILINE)
        for name in ("pyproject.toml", "setup.cfg", "tox.ini")
    )


def _has_python_tests(root: Path, pattern: str = r"(test_.*|.*_test|conftest)\.py") -> bool:
    """Look for tests, leaving out the folders that are Python projects of their own."""
    own = (names for _, names in folders(root, without=_is_python_part(root)))
    return any(
        re.fullmatch(pattern, name) for names in islice(own, _MOST_FOLDERS) for name in names
    )


def _is_python_part(root: Path) -> Callable[[Path], bool]:
    def check(folder: Path) -> bool:
        marks = (*_PYTHON_MANIFESTS, "manage.py", "pytest.ini")
        inside_tests = folder.relative_to(root).parts[0].startswith("test")
        return not inside_tests and any((folder / name).exists() for name in marks)

    return check


def _pytest_command(root: Path) -> str:
    for environment in _ENVIRONMENTS:
        if (root / environment / "bin" / "pytest").exists():
            return f"{environment}/bin/python -m pytest"
    if manager := _python_manager(root):
        return f"{manager}pytest"
    # `python -m` also puts the project on the import path, which flat layouts rely on.
    pytest, python = shutil.which("pytest"), shutil.which("python3")
    apart = pytest and (not python or Path(pytest).parent != Path(python).parent)
    return "pytest" if apart else "python3 -m pytest"


def _python_manager(root: Path) -> str | None:
    used = (name for name in ("uv", "poetry") if (root / f"{name}.lock").exists())
    return next((f"{name} run " for name in used if shutil.which(name)), None)


def _node(root: Path) -> str | None:
    package = package_json(root)
    match package:
        case {"scripts": {"test": str(script)}} if "no test specified" not in script:
            manager = _package_manager(root, package)
            # `bun test` is Bun's own runner, which ignores the script.
            return "bun run test" if manager == "bun" else f"{manager} test"
    return None


def _package_manager(root: Path, package: object) -> str:
    match package:
        case {"packageManager": str(named)} | {
            "devEngines": {"packageManager": {"name": str(named)} | [{"name": str(named)}, *_]}
        }:
            wanted = [named.partition("@")[0]]
        case _:
            wanted = [name for lock, name in _LOCK_FILES.items() if (root / lock).exists()]
    known = (name for name in wanted if name in _LOCK_FILES.values())
    return next(filter(shutil.which, known), "npm")


def _cargo(root: Path) -> str | None:
    if not (root / "Cargo.toml").exists():
        return None
    manifest = text_of(root / "Cargo.toml")
    # Without the flag, a workspace that is a package too tests only that package.
    whole = re.search(r"^\[workspace[].]", manifest, re.M) and "default-members" not in manifest
    return "cargo test --workspace" if whole else "cargo test"


def _go(root: Path) -> str | None:
    used = re.findall(r'^(?:use)?[ \t(]*"?(\.[^\s")]*)', text_of(root / "go.work"), re.MULTILINE)
    if used:  # `./...` stops at the edge of a module.
        return shlex.join(["go", "test", *(f"{folder.rstrip('/')}/..." for folder in used)])
    return "go test ./..." if (root / "go.mod").exists() else None


def _maven(root: Path) -> str | None:
    if not (root / "pom.xml").exists():
        return None
    return "./mvnw test" if (root / "mvnw").exists() else "mvn test"


def _gradle(root: Path) -> str | None:
    scripts = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
    if not any((root / name).exists() for name in scripts):
        return None
    # Gradle skips a task whose inputs have not changed, and then writes no report.
    return f"{'./gradlew' if (root / 'gradlew').exists() else 'gradle'} cleanTest test"


def _make(root: Path) -> bool:
    rules = "\n".join(text_of(root / name) for name in ("GNUmakefile", "makefile", "Makefile"))
    return bool(re.search(r"^test[ \t]*:(?!=)", rules, re.MULTILINE))
