"""Telling tests, and what belongs to them, from the code that they test, by a file's path."""

import re
from enum import StrEnum


class FileKind(StrEnum):
    SETTINGS = "settings"  # Decides which tests run, and how.
    SNAPSHOT = "snapshot"  # A recorded result that a test compares with.
    TEST = "test"
    SUPPORT = "support"  # A helper or fixture.
    MANIFEST = "manifest"  # Belongs to the source, but may hold a runner's settings too.
    SOURCE = "source"  # Anything else, docs included.


_SCRIPT = r"[cm]?[jt]sx?"
_CLASS = r"(java|kt|scala|groovy|cs|php|swift)"

# The first kind with a pattern that matches decides. Each is matched from the start of a name.
_PATTERNS = {
    FileKind.SETTINGS: (
        r"(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py)$",
        r"(jest|vitest|playwright|cypress|karma|ava)[.-]([\w-]+\.)*(conf|config|setup|workspace)"
        rf"\.([\w-]+\.)*({_SCRIPT}|json)$",
        rf"setupTests\.{_SCRIPT}$",
        r"(\.mocharc\.\w+|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml)$",
    ),
    FileKind.SNAPSHOT: (
        r"(__snapshots__|__image_snapshots__)/",
        r"[^/]*\.(snap|snapshot|ambr|golden|approved\.\w+)$",
        r"(tests?|testdata|spec)/([^/]+/)?(snapshots?|goldens?|expected)/",
    ),
    FileKind.TEST: (
        r"(test_[^/]*|[^/]*_tests?|tests?)\.py$",
        r"[^/]*_(test\.(go|rb|exs|dart|c|cc|cpp)|spec\.rb)$",
        rf"([^/]*[._-]test|[^/]*[.-]spec|test-[^/]*|test)\.{_SCRIPT}$",
        rf"(__tests__|test)/(?!(.*/)?_*(fixtures?|helpers?|support|mocks?|utils?)\b).*\.{_SCRIPT}$",
        r"(tests/[^/]+|tests|[^/]*_tests?)\.rs$",
        rf"[^/]*[a-z0-9](Tests?|IT)\.{_CLASS}$",
        r"[^/]*\.bats$",
    ),
    FileKind.SUPPORT: (
        r"([Tt]ests?|spec|e2e|testdata|test[_-](data|utils|helpers)|(unit|integration)[_-]tests)/",
        r"(__tests__|__mocks__|__fixtures__)/",
    ),
    FileKind.MANIFEST: (
        r"(pyproject\.toml|setup\.(cfg|py)|package\.json|Cargo\.toml|go\.(mod|work)|pom\.xml)$",
        rf"(build\.gradle(\.kts)?|[Mm]akefile|GNUmakefile|vite\.config\.{_SCRIPT})$",
    ),
}


def kind_of_file(name: str) -> FileKind:
    """Classify a path that is relative to the project, with `/` between its parts."""
    for kind, patterns in _PATTERNS.items():
        if any(re.search(f"(?:^|/){pattern}", name) for pattern in patterns):
            return kind
    return FileKind.SOURCE


def is_test_file(name: str) -> bool:
    """Tell whether a file goes with the tests when they run on another version of the source."""
    return kind_of_file(name) not in (FileKind.MANIFEST, FileKind.SOURCE)
