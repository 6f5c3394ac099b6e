"""Telling whether one checkout's installed dependencies suit another, and installing them."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from classifiers.base.process import run_group
from statemachine.workspace.git import without_repository

Reader = Callable[[str], bytes | None]  # A file's content by its name; None if there is none.

# Cargo, Go, Maven and Gradle are missing, since each fetches what a checkout asks for.
_MANIFEST = re.compile(
    r"(?:^|/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?"
    r"|pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock|Pipfile"
    r"|[^/]*requirements(?:/?[^/]*)\.txt)\Z"
)
_FOR_DOCS = re.compile(r"(?:^|/)docs?[/_-].*\.txt\Z|[/_-]docs?\.txt\Z")  # No test needs these.
_ABOUT_DEPENDENCIES = re.compile(r"dependenc|overrides|resolutions|workspaces|sources", re.I)


def differing_manifests(names: Iterable[str], one: Reader, other: Reader) -> list[str]:
    """List those of `names` that ask for different dependencies in two versions of a project."""
    return [
        name
        for name in filter(_MANIFEST.search, names)
        if not _FOR_DOCS.search(name)
        and _dependencies(name, one(name) or b"") != _dependencies(name, other(name) or b"")
    ]


def reader_of(folder: Path) -> Reader:
    return lambda name: (folder / name).read_bytes() if (folder / name).is_file() else None


def set_up(command: str, folder: Path, log: Path, timeout: float, env: Mapping[str, str]) -> int:
    """Run `setup_command`, and return its exit code."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        return run_group(
            ["/bin/sh", "-c", command],
            stdout=output,
            timeout=timeout,
            cwd=folder,
            env={**without_repository(os.environ), **env},
        )


def _dependencies(name: str, content: bytes) -> object:
    """Reduce a manifest to what it says of dependencies, where its format allows that."""
    try:
        if name.endswith("package.json"):
            return _relevant(json.loads(content or b"{}"))
        if name.endswith("pyproject.toml"):
            return _relevant(tomllib.loads(content.decode("utf-8-sig")))
    except (ValueError, RecursionError):
        pass
    return content


def _relevant(table: object) -> dict[str, object]:
    pairs = table.items() if isinstance(table, dict) else ()
    kept = {
        key: each if _ABOUT_DEPENDENCIES.search(key) else _relevant(each) for key, each in pairs
    }
    return {key: each for key, each in kept.items() if each}
