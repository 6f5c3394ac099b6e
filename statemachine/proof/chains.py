"""Test commands of several steps, in which one that fails keeps the later ones from running."""

import re
from pathlib import Path

from statemachine.proof.run import Run
from statemachine.suites.project_files import package_json, text_of

_RUNNER = re.compile(r"(?!.*\binstall\b).*\b(?:(?:py|unit|vi)?test|jest)\b")
_MAKE = re.compile(r"make (?:-\S+ )*([\w-]+)")
_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)")
_SHELL_FILE = re.compile(r"(?:(?:ba)?sh )?([\w./-]+\.sh)\b")
_MAX_DEPTH = 3


def unreached_step(run: Run, folder: Path) -> str | None:
    """Name a step of the command that a failing test may have kept from running."""
    if run.result.exit_code == 0:
        return None
    steps = _steps(run.command, folder, _MAX_DEPTH)
    runners = [index for index, step in enumerate(steps) if _RUNNER.match(step)]
    # Each kind of runner that reported stands for one step that began.
    begun = runners[: len((run.result.runner or "").split("+"))]
    later = steps[begun[-1] + 1 :] if begun else []
    return next((step for step in later if not step.startswith(("echo", "rm ", "cd "))), None)


def _steps(command: str, folder: Path, depth: int) -> list[str]:
    steps = []
    for step in (part.strip("() \t@") for part in command.split("&&")):
        inner = _inner_commands(step, folder) if depth else []
        steps += [each for line in inner for each in _steps(line, folder, depth - 1)] or [step]
    return steps


def _inner_commands(step: str, folder: Path) -> list[str]:
    """List what a make target, a package's script or a shell script that stops at errors runs."""
    if target := _MAKE.match(step):
        makefile = text_of(folder / "Makefile").replace("\\\n", " ")
        rule = re.search(rf"^{target[1]} *:(.*)((?:\n\t.*)*)", makefile, re.MULTILINE)
        needs, recipe = rule.groups() if rule else ("", "")
        needed = [f"make {name}" for name in needs.partition("#")[0].split()]
        return needed + recipe.split("\n")[1:]
    if script := _SCRIPT.match(step):
        match package_json(folder):
            case {"scripts": dict(scripts)}:
                names = (script[1], f"post{script[1]}")
                return [str(scripts[name]) for name in names if name in scripts]
    if file := _SHELL_FILE.match(step):
        text = text_of(folder / file[1]).replace("\\\n", " ")
        stops = re.search(r"^set -\w*e", text, re.MULTILINE)
        return re.findall(r"^[ \t]*([\w./]\S* .*)", text, re.MULTILINE) if stops else []
    return []
