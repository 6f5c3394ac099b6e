"""Detecting the test command."""

import pytest

from statemachine.suites.detect import detect_test_command, for_worktree


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("pyproject.toml", "[tool.pytest.ini_options]\n", "python3 -m pytest"),
        ("tests/unit/test_a.py", "", "python3 -m pytest"),
        ("package.json", '\ufeff{"scripts": {"test": "jest"}}', "npm test"),
        ("package.json", '{"scripts": {"test": "echo no test specified && exit 1"}}', None),
        ("package.json", "{broken", None),
        ("Cargo.toml", "", "cargo test"),
        ("go.mod", "", "go test ./..."),
        ("Makefile", "all:\r\ntest: all\r\n", "make test"),
        ("Makefile", "test := 1\nall:\n", None),
        ("pyproject.toml", "[project]\n", None),
    ],
)
def test_the_command_follows_from_the_projects_files(project, name, content, command):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text(content)

    assert detect_test_command(project) == command


def test_the_projects_own_environment_is_preferred(project):
    (project / ".venv/bin").mkdir(parents=True)
    (project / ".venv/bin/pytest").touch()
    (project / "pytest.ini").touch()

    assert detect_test_command(project) == ".venv/bin/python -m pytest"


def test_a_worktree_tests_its_own_code_in_its_own_environment_if_it_has_one(
    project, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", "lib")
    tree = tmp_path / "tree"
    (tree / "src/shop").mkdir(parents=True)
    (tree / "pytest.ini").touch()
    borrowed = for_worktree(".venv/bin/python -m pytest", project, tree)
    (tree / ".venv/bin").mkdir(parents=True)
    (tree / ".venv/bin/pytest").touch()

    assert borrowed == f"PYTHONPATH=src:lib {project}/.venv/bin/python -m pytest"
    assert for_worktree("python3 -m pytest", project, tree) == ".venv/bin/python -m pytest"
    assert for_worktree("npm test", project, tree) == "npm test"


@pytest.mark.parametrize("name", ["__init__.py", "types.py"])
def test_a_src_that_is_itself_a_package_stays_off_the_path(project, name):
    (project / "src").mkdir()
    (project / "src" / name).touch()

    assert for_worktree("pytest", project, project) == "pytest"
