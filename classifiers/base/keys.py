"""Keeping API keys out of whatever is stored or shown."""

import os
import re

_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
# At the start of a word, as "task-ant-colony" is not; in JSON, that may be after an escape.
_SHAPE = re.compile(r"sk-(?:(?<![A-Za-z]sk-)|(?<=\\[a-z]sk-))ant-[A-Za-z0-9_-]+")
_SHORTEST = 8  # A shorter value, such as "test", is a placeholder, and hiding it would garble text.
_HIDDEN = "[key hidden]"


def hide_keys(text: str) -> str:
    """Blank out the keys in the environment, and anything shaped like an Anthropic key."""
    for name in _VARIABLES:
        key = os.environ.get(name, "").strip()
        if len(key) >= _SHORTEST:
            text = text.replace(key, _HIDDEN)
    return _SHAPE.sub(_HIDDEN, text)
