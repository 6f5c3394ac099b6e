"""The phrases and keys from which findings are made."""

import hashlib
import json
from collections.abc import Iterable

from classifiers.base.text import one_line
from statemachine.proof.run import error_of
from statemachine.suites import Case
from statemachine.workspace.names import name_files

_MOST_LISTED = 30


def name_tests(cases: Iterable[Case]) -> str:
    names = dict.fromkeys(one_line(case.base_name or case.id, 60) for case in cases)
    return name_files(list(names), most=3)


def list_tests(cases: list[Case]) -> str:
    """List tests for a brief, each with its message."""
    lines = [
        ": ".join(filter(None, (f"- {one_line(case.id, 200)}", one_line(error_of(case), 200))))
        for case in cases[:_MOST_LISTED]
    ]
    more = [f"- and {len(cases) - _MOST_LISTED} more"] if len(cases) > _MOST_LISTED else []
    return "\n".join(lines + more)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:24]
