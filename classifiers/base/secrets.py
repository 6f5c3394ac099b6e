"""Keeping keys, tokens and passwords out of whatever is named, logged, committed or classified."""

import os
import re
from typing import Any

_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
_SHORTEST = 8  # A shorter value, such as "test", is a placeholder, and hiding it would garble text.
_HIDDEN = "[key hidden]"

# Tokens that their issuers mark with a prefix, as (prefix, rest).
_TOKENS = (
    ("sk-", r"ant-[\w-]+|(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{32,}"),  # Model APIs
    ("gh[opsur]_", r"[A-Za-z0-9]{16,}"),  # GitHub
    ("github_pat_", r"\w{16,}"),
    ("glpat-", r"[\w-]{16,}"),  # GitLab
    ("A[KS]IA", r"[A-Z0-9]{16,}"),  # AWS
    ("AIza", r"[\w-]{35,}"),  # Google
    ("xox[a-z]-", r"\d[\w-]{9,}"),  # Slack
    ("[rs]k_", r"(?:live|test)_[A-Za-z0-9]{16,}"),  # Stripe
    ("npm_", r"[A-Za-z0-9]{36,}"),
    ("pypi-", r"AgE[\w-]{20,}"),
    ("hf_", r"[A-Za-z0-9]{30,}"),  # Hugging Face
    ("eyJ", r"[\w-]{10,500}+\.eyJ[\w-]++\.[\w-]*"),  # A JSON Web Token
    ("-----BEGIN ", r"[A-Z ]{0,20}PRIVATE KEY-----[\sA-Za-z0-9+/=]*+(?:-----END [A-Z ]+-----)?"),
)
# A token starts a word, as the "sk-ant-" of "task-ant-colony" does not.
_TOKEN = "|".join(rf"{prefix}(?<![A-Za-z]{prefix})(?:{rest})" for prefix, rest in _TOKENS)
_URL_PASSWORD = r'(://[^\s:/"]*+:)[^\s/"]+(?=@)'


def hide_secrets(text: str) -> str:
    """Blank out well-known kinds of token, a URL's password, and our keys in the environment.

    Call this before `text` is shortened or split, because a part of a secret has no known shape.
    """
    if len(text) < _SHORTEST:  # Most fields of a log line end here.
        return text
    for name in _VARIABLES:
        key = os.environ.get(name, "").strip()
        if len(key) >= _SHORTEST:
            text = text.replace(key, _HIDDEN)
    text = re.sub(_TOKEN, _HIDDEN, text, flags=re.ASCII)
    return re.sub(_URL_PASSWORD, r"\1***", text) if "://" in text else text


def without_secrets(value: Any) -> Any:
    """Return JSON-like data with the secrets hidden in each of its texts, but not in its keys."""
    match value:
        case str():
            return hide_secrets(value)
        case dict():
            return {key: without_secrets(item) for key, item in value.items()}
        case list() | tuple():
            return [without_secrets(item) for item in value]
    return value
