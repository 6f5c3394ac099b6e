"""The original's shell state files: `export KEY="value"` entries, of which the last wins.

They are parsed and never run, so `$(...)` in a value is text, and any other command is
passed over.
"""

import re
from contextlib import suppress

from classifiers.base.text import parse_json
from statemachine.states import INITIALIZE

# The second branch finds a line that means to export something and is no entry.
_KEY = re.compile(r"^[ \t]*+(?:export[ \t]++)?([A-Za-z_]\w*+)=|^[^#\n]*?export\s", re.MULTILINE)
# The original writes double quotes. The other two forms come from callers that append by hand.
_VALUE = re.compile(r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|([^\s"']*+))(?![^\s;])""", re.DOTALL)
_ESCAPE = re.compile(r'\\([\\"$`])')


def read_state_file(text: str) -> dict[str, object]:
    """Return the fields of the bare form. Raise ValueError if `text` is damaged."""
    entries = _read_entries(text)
    if not entries:
        raise ValueError("it is neither JSON nor a list of `export` lines")
    history = _history(entries)
    # The November versions leave it to their caller to record the current state.
    implied = history[-1] if history else INITIALIZE if "WORKFLOW_SCOPE" in entries else None
    return {
        "current_state": entries.get("CURRENT_STATE", implied),
        "completed_states": history,
        "workflow_config": {
            "scope": entries.get("WORKFLOW_SCOPE"),
            "description": entries.get("WORKFLOW_DESCRIPTION"),
            "command": entries.get("COMMAND_NAME"),
        },
        "classification": _classification(entries),
        "plan": entries.get("EXISTING_PLAN_PATH") or entries.get("PLAN_PATH"),
        "origin": entries.get("WORKFLOW_ID"),
    }


def _read_entries(text: str) -> dict[str, str]:
    """Return each key's last value, in the order in which those were written."""
    entries: dict[str, str] = {}
    position = 0
    while key := _KEY.search(text, position):
        value = _VALUE.match(text, key.end())
        if key[1] is None or value is None:
            line = text.count("\n", 0, key.start()) + 1
            raise ValueError(f'line {line} is not a whole `export KEY="value"` entry')
        quoted, literal, bare = value.groups("")
        entries.pop(key[1], None)
        entries[key[1]] = _ESCAPE.sub(r"\1", quoted) or literal or bare
        position = value.end()
    return entries


def _history(entries: dict[str, str]) -> list[object]:
    """Read November's JSON array or December's numbered entries, whichever was written last."""
    forms = [key for key in entries if key in ("COMPLETED_STATES_JSON", "COMPLETED_STATE_0")]
    if not forms:
        return []
    if forms[-1] == "COMPLETED_STATES_JSON":
        history = _json(entries["COMPLETED_STATES_JSON"] or "[]")
        if not isinstance(history, list):
            raise ValueError("COMPLETED_STATES_JSON is not a JSON array")
        return history
    count = entries.get("COMPLETED_STATES_COUNT", "")
    if not re.fullmatch("[0-9]{1,3}", count):
        raise ValueError("COMPLETED_STATES_COUNT is not a count of states")
    # The count is written first, so a crash can leave the last name out.
    keys = (f"COMPLETED_STATE_{index}" for index in range(int(count)))
    return [entries[key] for key in keys if key in entries]


def _classification(entries: dict[str, str]) -> dict[str, object]:
    whole = _json(entries.get("CLASSIFICATION_JSON", ""))
    parts = {
        "research_complexity": entries.get("RESEARCH_COMPLEXITY"),
        "research_topics": _json(entries.get("RESEARCH_TOPICS_JSON", "")),
    }
    return {
        **(whole if isinstance(whole, dict) else {}),
        **{key: value for key, value in parts.items() if value},
    }


def _json(text: str) -> object:
    with suppress(ValueError):
        return parse_json(text)
    return None
