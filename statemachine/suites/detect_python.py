"""Finding a Python project's tests, and the interpreter that should run them."""

import re
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from statemachine.suites.project_files import PYTHON_MANIFESTS, folders, is_project, text_of

ENVIRONMENTS = (".venv", "venv")
_IN_A_TEST_FOLDER = ("conftest.py", "test*/**/test_*.py", "test*/*_test.py")
_NEEDS_PYTEST = re.compile(
    r"pytest|^(?:async )?def test|^class Test\w*(?:\(object\))?:", re.MULTILINE
)
_MOST_FOLDERS = 2000  # Searched for tests, nearest first.


def configures_pytest(root: Path) -> bool:
    own = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
    return _holds(root, *own) or any(
        re.search(r"^\[(tool[.:])?pytest", text_of(root / name), re.MULTILINE)
        for name in ("pyproject.toml", "setup.cfg", "tox.ini")
    )


def declares_pytest(root: Path) -> bool:
    """Tell whether the Python tests are surely the project's suite, and no stray file."""
    return configures_pytest(root) or (
        _holds(root, *PYTHON_MANIFESTS) and _holds(root, *_IN_A_TEST_FOLDER)
    )


def has_usual_tests(root: Path) -> bool:
    return _holds(root, "test_*.py", "*_test.py", *_IN_A_TEST_FOLDER)


def has_tests(root: Path, pattern: str = r"(test_.*|.*_test)\.py") -> bool:
    """Look for tests at any depth, but not in the folders that are projects of their own."""
    return has_usual_tests(root) or any(_files_named(root, pattern))


def is_django(root: Path) -> bool:
    """Tell whether the project has tests for Django's own runner."""
    if "django" not in text_of(root / "manage.py").lower():
        return False
    uses_pytest = configures_pytest(root) or _holds(root, "conftest.py")
    return not uses_pytest and has_tests(root, r"test.*\.py")


def django_command(root: Path) -> str:
    if environment := _environment_with(root, "python"):
        return f"{environment}/bin/python manage.py test"
    return f"{_manager(root)}python3 manage.py test"


def suite_command(root: Path) -> str:
    if environment := _environment_with(root, "pytest"):
        return f"{environment}/bin/python -m pytest"
    # A pytest from elsewhere would not see what is installed in the project's environment.
    if (environment := _environment_with(root, "python")) and _suits_unittest(root):
        return f"{environment}/bin/python -m unittest"
    if manager := _manager(root):
        return f"{manager}pytest"
    # `python -m` also puts the project on the import path, which flat layouts rely on.
    pytest, python = shutil.which("pytest"), shutil.which("python3")
    apart = pytest and (not python or Path(pytest).parent != Path(python).parent)
    return "pytest" if apart else "python3 -m pytest"


def _suits_unittest(root: Path) -> bool:
    """Tell whether `python -m unittest` would find every test that pytest would."""
    files = list(_files_named(root, r"(test_.*|.*_test|conftest)\.py"))
    return bool(files) and not configures_pytest(root) and all(_is_unittest(f, root) for f in files)


def _is_unittest(file: Path, root: Path) -> bool:
    packages = file.relative_to(root).parents[:-1]
    is_found = all((root / package / "__init__.py").exists() for package in packages)
    text = text_of(file)
    is_plain = "unittest" in text and not _NEEDS_PYTEST.search(text)
    return file.name.startswith("test") and is_found and is_plain


def _files_named(root: Path, pattern: str) -> Iterator[Path]:
    for folder, names in islice(folders(root, without=is_project), _MOST_FOLDERS):
        yield from (folder / name for name in names if re.fullmatch(pattern, name))


def _environment_with(root: Path, program: str) -> str | None:
    return next((name for name in ENVIRONMENTS if (root / name / "bin" / program).exists()), None)


def _manager(root: Path) -> str:
    """Return the words that run a program in the project's managed environment, if it has one."""
    used = (name for name in ("uv", "poetry") if (root / f"{name}.lock").exists())
    return next((f"{name} run " for name in used if shutil.which(name)), "")


def _holds(root: Path, *patterns: str) -> bool:
    return any(any(root.glob(pattern)) for pattern in patterns)
