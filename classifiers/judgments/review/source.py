"""Rewrite a review that came as JSON, YAML or HTML as Markdown, so that one reader serves all."""

import re
from collections.abc import Iterator
from textwrap import dedent

from classifiers.base.text import parse_json
from classifiers.judgments.patterns import plain

_FRONT_MATTER = re.compile(r"---\n(\w.*?)\n---(?:\n|$)", re.DOTALL)
_YAML_LINE = re.compile(r"[a-z_]{1,40}:(?: |$)| |- |$")
_MESSAGE_KEYS = ("title", "message", "text", "description", "body", "issue", "problem")
_FIELD_TAGS = "(?:[a-z]{1,9}_)?(?:verdict|decision|status|result|blockers|issues|nits)"
_HTML = (
    (r"</?(?:del|s|strike)>", "~~"),
    (r"</?(?:b|strong|em|i|p|ul|ol|span|div|sub|sup|review)(?: [^<>]{0,200})?>|</li>", ""),
    (r"</?code>", "`"),
    (r"</?(?:pre|blockquote)>", "\n```\n"),
    *((f"<h{level}>", f"\n\n{'#' * level} ") for level in range(1, 7)),
    (r"<summary>", "\n\n###### "),
    (r"</details>", "\n\n######\n\n"),
    (r"<br ?/?>", " "),
    (r"<li>|<(?:issue|blocker|finding|item)>", "\n- "),
    (rf"<({_FIELD_TAGS})>\s{{0,9}}", r"\n\n\1: "),
    (r"<details(?: open)?>|</(?:h[1-6]|[a-z_]{4,20})>", "\n"),
    (r"^<", r"\\<"),  # Any other tag would open an HTML block, which hides the Markdown in it.
)
_KEPT = r"(?P<kept>`[^`\n]{1,200}`|^ {0,9}>.*)"


def as_markdown(review: str) -> str:
    """Return `review` as Markdown, without its colour codes and its comments."""
    text = dedent(plain(review).expandtabs(4)).strip("\n")
    if front := _FRONT_MATTER.match(text):
        return f"{from_data(front[1]) or front[1]}\n\n***\n\n{_from_html(text[front.end() :])}"
    data = from_data(text)
    return _from_html(text) if data is None else data


def from_data(text: str) -> str | None:
    """Return JSON or YAML as a nested list of `key: value` lines, and anything else as None."""
    lines = text.strip().split("\n")
    if ":" in lines[0] and lines[0][0].islower() and all(map(_YAML_LINE.match, lines)):
        # YAML lets a list stand level with its key, where Markdown has to indent it.
        shift = "  " if any(line.startswith("- ") for line in lines) else ""
        lines = [line if line[0].isalpha() else shift + line for line in lines if line]
        return "\n".join(re.sub(r"^( *)(?:- )?", r"\1- ", line) for line in lines)
    try:
        value = parse_json(text) if lines[0].startswith(("{", "[")) else None
    except ValueError:
        return None
    if isinstance(value, dict) and value.get("type") == "result":  # As `claude -p` prints it.
        value = (
            "" if value.get("is_error") else value.get("structured_output") or value.get("result")
        )
    if isinstance(value, str):
        return as_markdown(value)
    return None if value is None else "\n".join(_as_list(value, ""))


def _from_html(text: str) -> str:
    if "<" not in text:
        return text
    first, *rest = re.split(r"(?<!`)<!--", text)
    text = first + "".join(part.split("-->", 1)[-1] for part in rest)
    for pattern, replacement in _HTML:
        text = _replace_outside_quotes(pattern, replacement, text)
    return text


def _replace_outside_quotes(pattern: str, replacement: str, text: str) -> str:
    return re.sub(
        f"{pattern}|{_KEPT}",
        lambda found: found["kept"] or found.expand(replacement),
        text,
        flags=re.MULTILINE,
    )


def _as_list(value: object, indent: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            name = re.sub("(?<=[a-z])(?=[A-Z])", " ", key).lower()
            nested = bool(inner) and isinstance(inner, dict | list)
            yield f"{indent}- {name}: {'' if nested else ' '.join(str(inner).split())}"
            yield from _as_list(inner, f"{indent}  ") if nested else ()
    elif isinstance(value, list):
        for inner in value:
            fields = dict(inner) if isinstance(inner, dict) else {"text": inner}
            key = next((key for key in _MESSAGE_KEYS if key in fields), next(iter(fields), ""))
            yield f"{indent}- {' '.join(str(fields.pop(key, '')).split())}"
            yield from _as_list(fields, f"{indent}  ")
