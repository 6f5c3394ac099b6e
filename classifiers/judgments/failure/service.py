"""Tell a model service's error message from a report that merely talks about errors."""

import re

from classifiers.base.text import parse_json
from classifiers.judgments.patterns import any_of, either, phrases, plain

_MAX_LENGTH = 20_000

_LIMIT = r"(?:[\w-]{1,12} ){0,3}(?:limit|quota)"
_MESSAGE = either(
    rf"you(?:'ve| have)? (?:hit|reached|exceeded) (?:your|the) {_LIMIT}",
    rf"(?:claude )?{_LIMIT} (?:has been |was )?(?:reached|exceeded|exhausted)",
    r"you're out of (?:extra )?(?:usage|credits)|(?:your )?credit balance is too low",
    r"rate[- ]limited",
    r"(?:invalid|incorrect|missing) (?:x-)?api[ -]key(?: provided)?|not logged in|login expired",
    r"please (?:run /login|(?:log|sign) ?in(?: again)?)|authentication (?:failed|required|error)",
    r"failed to authenticate",
    r"(?:your )?(?:oauth token|session) (?:has )?(?:expired|(?:been )?revoked)",
    r"overloaded|too many requests|service unavailable|internal server error|bad gateway",
    r"unauthorized|request timed out|connection error|unable to connect to (?:the )?api",
    r"stream disconnected before completion|prompt is too long|execution error",
    r"(?:rate_limit|overloaded|authentication|permission|api)_error|resource_exhausted",
)
_OPENING = any_of(
    r"api error ?(?:[:(]|\d{3}\b|$)|error code: [45]\d\d\b|(?:anthropic|openai)\.\w{1,40}error\b",
    rf"(?:(?:error|fatal):? )?(?:(?:http )?[45]\d\d\W{{1,3}})?{_MESSAGE}(?=$| ?[^\w\s]"
    r"| (?:for|until) )",
)
_ADVICE = any_of(
    r"please|try again|retry|reconnecting|(?:your|the) limit|resets?\b|upgrade|to continue|visit"
    r"|run /"
    r"|contact|check your|request[ _-]?id|https?://|/\w+"
)
_REPORT = phrases(
    r"verdict|approved?|changes.requested|needs.discussion|lgtm|blocker|nit|i|we|fixed|added",
    r"(?:is|are) (?:now |not |never )?(?:returned|raised|thrown|shown|handled|logged|retried"
    r"|swallowed)",
    r"should|handles?|handling|handler|because|caused by|root cause|tests?",
    r"[\w/-]{1,80}\.(?:py|[jt]sx?|go|rs|rb|java|c|sh)",
)
_PAYLOAD = re.compile(r"\{.*")
_DECORATION = re.compile(r"(?:\[[\d:TZ. -]{5,30}\]|[^\w#*>`\"{/-]){0,8}")


def is_service_error(text: str) -> bool:
    """Tell whether the whole of `text` is an API error, a login prompt or a usage limit."""
    if len(text) > _MAX_LENGTH:
        return False
    text = plain(text).strip()
    if text.startswith("{") and _is_error_object(text):
        return True
    lines = [_DECORATION.sub("", line, count=1) for line in text.splitlines() if line.strip()]
    if lines and lines[0].startswith("Traceback (most recent call last)"):
        lines = lines[-1:]
    return any(map(_OPENING.match, lines)) and all(map(_belongs_to_error, lines))


def _belongs_to_error(line: str) -> bool:
    if line.startswith("{"):
        return _is_error_object(line)
    known = _OPENING.match(line) or _ADVICE.match(line)
    return bool(known) and not _REPORT.search(_PAYLOAD.sub("", line))


def _is_error_object(text: str) -> bool:
    try:
        value = parse_json(text)
    except ValueError:
        return False
    if not isinstance(value, dict):
        return False
    only_error = value.keys() <= {"type", "error", "request_id"} and bool(value.get("error"))
    return only_error or value.get("is_error") is True
