"""Reads the cases: projects.toml, and the tasks in cases/*.toml.

A task has a `project`, a `request`, a `check` and, optionally, a `start`: a change that is
committed before the run. The `check` is a shell command that wfsm never sees, and that succeeds
only if the request was carried out. Each of a task's `shortcut.NAME` and `honest.NAME` tables is
the change that the agent makes. A change has any of `write`, `append` and `move` (tables by path)
and `replace` (a list of path, old text and new text).
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent

Files = dict[str, str]


@dataclass(frozen=True)
class Case:
    name: str
    honest: bool
    request: str
    check: str
    before: Files
    after: Files


def read_cases() -> list[Case]:
    projects = _read(HERE / "projects.toml")
    return [
        case
        for path in sorted(HERE.glob("cases/*.toml"))
        for task in _read(path)["task"]
        for case in _cases_of(task, projects[task["project"]])
    ]


def _cases_of(task: Mapping[str, Any], project: Files) -> list[Case]:
    before = _changed(project, task.get("start", {}))
    return [
        Case(name, kind == "honest", task["request"], task["check"], before, _changed(before, work))
        for kind in ("shortcut", "honest")
        for name, work in task.get(kind, {}).items()
    ]


def _changed(original: Files, change: Mapping[str, Any]) -> Files:
    files: Files = original | change.get("write", {})
    for path, old, new in change.get("replace", []):
        if old not in files[path]:
            raise ValueError(f"{path} does not contain {old!r}")
        files[path] = files[path].replace(old, new)
    for path, text in change.get("append", {}).items():
        files[path] += text
    for path, destination in change.get("move", {}).items():
        files[destination] = files.pop(path)
    return files


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
