"""What a file is, going by its name: code, prose, private, or a product of wfsm."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_COVERAGE = r"(?:^|/)(?:(?:\.coverage|coverage\.(?:xml|out)|lcov\.info)\Z|htmlcov/)"
_NOT_CODE = re.compile(rf"\.(?:md|rst|adoc)\Z|{_COVERAGE}", re.IGNORECASE)
_ENV_FILE = re.compile(
    r"(?:^|/)(?:\.env(?:rc|[._-][^/]*)?|[^/]*\.env|\.dev\.vars)"
    r"(?<!example)(?<!sample)(?<!template)\Z",
    re.IGNORECASE,
)
_KEY_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:pem|key|p12|pfx|jks|tfvars)|\.(?:netrc|pypirc|pgpass)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|(?:credentials|secrets?)\.(?:json|ya?ml|toml))\Z",
    re.IGNORECASE,
)
# What workflows write in `NNN_subject`. Spec-kit's `NNN-subject` belongs to the project.
_REPORT = r"\d{3,6}_[^/]*/.*\.(?:md|diff|log)\Z"


class Products:
    """The files of a checkout that are no part of the project: wfsm's own, and bytecode."""

    def __init__(
        self,
        top: Path,
        *,
        home: Path,
        specs: Path | None = None,
        folder: Path | None = None,
        plan: Path | None = None,
    ) -> None:
        specs = specs or (folder.parent if folder else None)
        patterns = [r"(?:.*/)?(?:__pycache__|\.wfsm)/"]
        for path, rest in ((home, "/"), (folder, "/"), (plan, r"\Z"), (specs, f"/{_REPORT}")):
            if path and top in (real := Path(os.path.realpath(path))).parents:
                patterns.append(re.escape(str(real.relative_to(top))) + rest)
        self._pattern = re.compile("|".join(patterns), re.DOTALL)

    def __contains__(self, name: str) -> bool:
        return self._pattern.match(name) is not None


def code_among(names: Sequence[str] | None) -> list[str]:
    """Leave out prose and coverage reports, whose change is taken not to bear on the tests."""
    return [name for name in names or () if not _NOT_CODE.search(name)]


def leftovers_among(names: Iterable[str]) -> list[str]:
    """Pick the names that editors, `sed`, `patch` and merge tools give to what they leave."""
    return sorted(name for name in names if name.endswith((".bak", ".orig", ".rej")))


def is_coverage_report(name: str) -> bool:
    return re.search(_COVERAGE, name) is not None


def is_env_file(name: str) -> bool:
    return _ENV_FILE.search(name) is not None


def is_private(name: str) -> bool:
    """Tell whether files of this name usually hold secrets, as `.env` does."""
    return is_env_file(name) or _KEY_FILE.search(name) is not None


def name_files(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
