"""Detecting the test command."""

import subprocess

import pytest

from statemachine.suites.detect import detect_test_command, other_suites

PYTEST = "python3 -m pytest"
NPM = '{"scripts": {"test": "jest"}}'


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
        ("pytest.toml", "", PYTEST),
        ("shop/tests/test_a.py", "", PYTEST),
        ("node_modules/x/test_a.py", "", None),
        ("Cargo.toml", "[package]\n[workspace]\n", "cargo test --workspace"),
        ("go.work", "use ./a\nuse (\n\t./b // two\n)\n", "go test ./a/... ./b/..."),
        ("pom.xml", "", "mvn test"),
        ("build.gradle.kts", "", "gradle cleanTest test"),
        ("my app/go.mod", "", "(cd 'my app' && go test ./...)"),
        ("examples/go.mod", "", None),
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


@pytest.mark.parametrize(
    ("name", "more", "command"),
    [
        ("tests/test_a.py", "", ".venv/bin/python -m unittest"),
        ("tests/test_a.py", "def test_bare(): ...", PYTEST),
        ("tests/no_package/test_a.py", "", PYTEST),
    ],
)
def test_an_environment_without_pytest_runs_a_suite_that_needs_none(project, name, more, command):
    for file in (".venv/bin/python", "tests/__init__.py", name):
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).touch()
    (project / name).write_text(f"import unittest\n{more}")

    assert detect_test_command(project) == command


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"Cargo.toml": "", "test_stray.py": ""}, ["cargo test", PYTEST]),
        ({"package.json": NPM, "tests/stray_test.py": ""}, ["npm test", PYTEST]),
        ({"package.json": NPM, "setup.py": "", "tests/test_a.py": ""}, [PYTEST, "npm test"]),
        ({"Makefile": "test:", "test_a.py": ""}, [PYTEST]),
        ({"Makefile": "test:", "tools/test_a.py": ""}, ["make test", PYTEST]),
        ({"manage.py": "import django", "shop/tests.py": ""}, ["python3 manage.py test"]),
        ({"manage.py": "import django", "pytest.ini": ""}, [PYTEST]),
        ({"test_a.py": "", "web/package.json": NPM}, [PYTEST, "(cd web && npm test)"]),
        ({"Cargo.toml": "[workspace]", "core/Cargo.toml": ""}, ["cargo test --workspace"]),
    ],
)
def test_manifests_outrank_file_names_and_the_other_suites_are_named(
    project, write, files, commands
):
    write(files)

    assert [detect_test_command(project), *other_suites(project)] == commands


@pytest.mark.parametrize(
    ("field", "lock", "command"),
    [
        ('"packageManager": "pnpm@9.0.0",', "yarn.lock", "pnpm test"),
        ('"devEngines": {"packageManager": {"name": "pnpm"}},', "README", "pnpm test"),
        ("", "bun.lock", "bun run test"),
        ("", "yarn.lock", "npm test"),  # It is not installed.
    ],
)
def test_the_projects_own_package_manager_is_used(
    project, write, monkeypatch, field, lock, command
):
    write({"package.json": "{" + field + NPM[1:], lock: "", "bin/pnpm": "", "bin/bun": ""})
    for program in (project / "bin").iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(project / "bin"))

    assert detect_test_command(project) == command


def test_parts_side_by_side_all_run_although_the_first_fails(project, write, use):
    use("npm")
    script = '{"scripts": {"test": "touch ran"}}'
    write({"api/setup.py": "", "api/test_a.py": "1 / 0", "web/package.json": script})

    done = subprocess.run(detect_test_command(project), shell=True, capture_output=True)

    assert done.returncode == 1
    assert (project / "web/ran").exists()
