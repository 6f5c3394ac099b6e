"""Finding a project's test command from its files."""

import re
import shlex
import shutil
from pathlib import Path

from statemachine.suites import detect_python as python
from statemachine.suites.project_files import folders, is_project, package_json, text_of

_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NO_PART = re.compile(r"-.*|docs?|examples?|samples?|templates?|benchmarks?|third.party")


def detect_test_command(root: Path) -> str | None:
    return next(iter(_suites(root)), None)


def other_suites(root: Path) -> list[str]:
    """List the commands of the suites that were found, and that the detected command leaves out."""
    # `make test` is taken to be another way to start the same tests.
    return [command for command in _suites(root)[1:] if command != "make test"]


def _suites(root: Path) -> list[str]:
    """List every suite's command, the best first."""
    own = _own_suites(root)
    # A workspace's command covers the folders that use the same tool, and a Makefile may too.
    tools = {command.split()[0] for command in own}
    parts = [
        f"(cd {shlex.quote(part.name)} && {command})"
        for part in _parts(root)
        for command in _own_suites(part)[:1]
        if not {command.split()[0], "make"} & tools
    ]
    if own or len(parts) < 2:
        return own + parts
    # One part's failure must not keep the next from running.
    return ["; ".join(["failed=0", *(f"{part} || failed=1" for part in parts), "exit $failed"])]


def _own_suites(root: Path) -> list[str]:
    """Manifests outrank file names, so a stray `test_x.py` does not hide a crate's tests."""
    make = "make test" if _has_make_target(root) else None
    usual = [_node(root), _cargo(root), _go(root)]
    others = [_django(root), _maven(root), _gradle(root)]
    ranked = [*usual, make, *others]
    if not python.is_django(root) and (python.configures_pytest(root) or python.has_tests(root)):
        first = python.declares_pytest(root) or (
            python.has_usual_tests(root) and not any(usual + others)
        )
        ranked.insert(0 if first else len(ranked), python.suite_command(root))
    return [command for command in ranked if command]


def _parts(root: Path) -> list[Path]:
    """List the folders, such as `backend` and `frontend`, that are projects of their own."""
    nearby = (folder for folder, _ in folders(root, depth=1) if folder != root)
    return [each for each in nearby if is_project(each) and not _NO_PART.fullmatch(each.name)]


def _django(root: Path) -> str | None:
    return python.django_command(root) if python.is_django(root) else None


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


def _has_make_target(root: Path) -> bool:
    rules = "\n".join(text_of(root / name) for name in ("GNUmakefile", "makefile", "Makefile"))
    return bool(re.search(r"^test[ \t]*:(?!=)", rules, re.MULTILINE))
