"""The original's stock topic titles, for scripts that call its two generators.

`sm_init` does not use them: its topics come from the classifier.
"""

import json
import re
from contextlib import suppress
from pathlib import Path

from classifiers.base.errors import BadInput
from classifiers.base.text import one_line, read_text
from commands.shell.values import plan_path_in

_NAME = re.compile(r"\b[A-Z][A-Za-z0-9]+")
_ACTION = re.compile(r"\b(?:implement|create|add|build|fix|refactor|update|migrate)\b", re.I)
_HEADING = re.compile(r"^# (.+)", re.MULTILINE)

_FOR_A_REQUEST = (
    "{} architecture and design",
    "Implementation approach and testing",
    "Integration with the existing code",
    "Risks and edge cases",
)
_FOR_A_PLAN = (
    "{} implementation architecture",
    "Integration points and dependencies",
    "Changes that the revision needs",
    "Testing and validation",
)


def from_description(description: str, count: str) -> dict[str, object]:
    names = [name for name in _NAME.findall(description) if not _ACTION.match(name)]
    seed = _ACTION.findall(description)[:1] + names[:3]
    return _titles(_FOR_A_REQUEST, " ".join(seed), count)


def from_plan(description: str, count: str) -> dict[str, object]:
    heading = None
    with suppress(BadInput):
        heading = _HEADING.search(read_text(Path(plan_path_in(description)), lenient=True))
    return _titles(_FOR_A_PLAN, heading[1] if heading else "", count)


def _titles(patterns: tuple[str, ...], seed: str, count: str) -> dict[str, object]:
    seed = one_line(seed)
    titles = [
        pattern.format(seed) if seed else f"Topic {number}"
        for number, pattern in enumerate(patterns, start=1)
    ]
    wanted = titles[: int(count)] if count in ("2", "3") else titles
    return {"titles": json.dumps(wanted, indent=2, ensure_ascii=False)}
