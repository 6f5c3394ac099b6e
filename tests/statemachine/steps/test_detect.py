"""Detecting the test command."""

import pytest

from statemachine.steps.detect import detect_test_command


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

    assert detect_test_command(project) == f"{project}/.venv/bin/python -m pytest"
