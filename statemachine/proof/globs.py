"""The globs of the settings `no_test_needed` and `may_change_tests`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

_SUFFIXES = """md mdx rst adoc css scss sass less png jpg jpeg gif svg ico webp avif
    po pot mo xlf xliff ftl arb strings lock lockb"""
NO_TEST_NEEDED = [
    *(f"*.{suffix}" for suffix in _SUFFIXES.split()),
    *("/docs", "/doc", "README*", "CHANGE[SL]*", "NEWS*", "LICEN[CS]E*", "AUTHORS*"),
    *(
        f"{folder}/*.{form}"
        for folder in ("locale*", "i18n", "translations")
        for form in ("json", "y*ml")
    ),
    *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum"),
]


def matches(name: str, globs: Iterable[str]) -> bool:
    """Tell whether a glob names the file, or a folder above it. A leading `/` means the top."""
    forms = (
        glob.removeprefix("./").rstrip("/").replace("/**/", "/*").removeprefix("**/")
        for glob in globs
    )
    return any(
        fnmatchcase(f"/{name}/", f"{'' if form[:1] == '/' else '*/'}{form}/*") for form in forms
    )


def needing_tests(names: Iterable[str], exempt: list[str] | None) -> list[str]:
    """List the files whose change calls for a failing test. None stands for the default globs."""
    globs = NO_TEST_NEEDED if exempt is None else exempt
    return [name for name in names if not matches(name, globs)]
