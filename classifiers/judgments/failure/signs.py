"""Read the cause that a line of a log shows, and not one that it only talks about."""

import re

from classifiers.judgments.failure.wording import (
    HINTS_OF_FAULTS,
    HINTS_WITH_CHANGES,
    HINTS_WITHOUT_CHANGES,
    SIGNS,
    Sign,
)
from classifiers.judgments.patterns import any_of

# Signs that a program or the runner prints. The others are in the agent's or a checker's prose.
FAULTS = (Sign.OVERFLOW, Sign.NEEDS_PERSON, Sign.PASSING_FAULT, Sign.CLOCK)

# A line about how the code treats an error, or about one test, is no report of a fault.
_MENTION = any_of(
    r"^\W{0,4}(?:i(?:'ve| have|'ll| will)? |now |next,? |let me |then ){0,2}"
    r"(?:add|implement|wr[io]te|document|updat|cover|handl|mapp?|test|look|read|check how)"
    r"(?:e|ed|ing)?\b(?! suite| run| timed| econn|-only|\W{0,2}(?:tcp|error)| \S{1,200}: )",
    r"^\W{0,4}(?:task|goal|todo|warning(?!: retrying)|warn|note|hint)\b",
    r"^\W{0,4}(?:if|when) (?:you|the|a)\b",
    r"^\W{0,4}\[[ x]\]",
    r"\b(?:handling|handlers?|handles|now (?:returns?|retries|raises?|shows?|gets?)"
    r"|should(?! be split)|tests? for|assert\w{0,9})\b",
    r"^(?:the|it|this|a|an|now|all|each) (?:(?!fail|error[: ])[^:]){0,200} "
    r"(?:when|if|whenever|returns|retries) ",
    r"simulated|mocked|fake",
    r"\bexpected\b.{0,80}\b(?:got|received|but|to)\b|^\W{0,4}(?:expected|received):",
    r"^[✗✕✘●] \w+ ?›?.{0,99}\(\d+ ?ms\)",
    r"\b(?:test|locator\S{0,20}) (?:timeout|timed out)|timeout of \d+ ?ms",
)
_ERROR_REPORT = any_of(r"\W{0,4}(?:api error|error:|fatal:)(?!.{0,60}(?:expect|test|timeout of))")
_HELD_UP = any_of(r"\b(?:but|so|and) i(?:'m| am)? (?:can't|cannot|couldn't|unable|not allowed)")
# A status field, such as "work_remaining: phase 4" or "context_exhausted: false".
_FIELD = re.compile(r"[a-z]{1,20}(?:_[a-z]{1,20}){1,3}: (?P<unset>(?:false|no|none|0|\[\])$)?")
_TEST_NAME = re.compile(r"\b[Tt]est_?\w+(?:\[[^\]]{0,200}\])?")
# Where to part a name such as ServiceUnavailableError into words.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z]{0,40}(?:Error|Exception)\b)")
_QUOTED = re.compile(r"\"[^\"]{0,200}\"|`[^`]{0,200}`")
_REPORTING = any_of(r"error|fatal|fail|\{|\bgot\b|returned|stopp|can't|cannot")


def sign_of(line: str) -> Sign | None:
    """Return the cause that `line` shows, if any."""
    if field := _FIELD.match(line):
        line = "" if field["unset"] else field[0].replace("_", " ") + line[field.end() :]
    words = _HUMP.sub(" ", _TEST_NAME.sub("test", line))
    if not _REPORTING.search(_QUOTED.sub("", words)):
        words = _QUOTED.sub("it", words)
    mention = _is_mention(words)
    for sign, pattern in SIGNS.items():
        if not (mention and sign in FAULTS) and pattern.search(words):
            return sign
    return None


def hinted_sign(closing: list[str], *, has_changes: bool) -> Sign | None:
    """Guess the cause from a log's closing lines, given whether the task changed any file."""
    reports = " ".join(line for line in closing if not _is_mention(line))
    for sign, pattern in HINTS_OF_FAULTS.items():
        if pattern.search(reports):
            return sign
    if _ERROR_REPORT.match(closing[-1]):
        return None  # The other hints are for an agent's prose.
    hints = HINTS_WITH_CHANGES if has_changes else HINTS_WITHOUT_CHANGES
    words = " ".join(closing)
    return next((sign for sign, pattern in hints.items() if pattern.search(words)), None)


def _is_mention(line: str) -> bool:
    return bool(_MENTION.search(line)) and not (_ERROR_REPORT.match(line) or _HELD_UP.search(line))
