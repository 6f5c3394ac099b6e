"""The commit message of a landing: what was asked for, and what was proved."""

import re
import textwrap
from collections.abc import Sequence

from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line, printable

_MAX_SUBJECT, _MAX_REQUEST_LINES = 72, 40

_CONVENTIONAL = re.compile(r"[a-z]+(?:\([^()]*\))?!?: ")
_COURTESY = re.compile(
    r"\A(?:[#>*\s-]|(?:please|hi|hey|(?:can|could|would) you"
    r"|let's|(?:i|we) (?:need|want) to)\b,?)*",
    re.IGNORECASE,
)
_TEMPLATE_LINE = re.compile(r"(?:#+ |\*\*).*\?\W*|#{2,} .*|\*\*.*\*\*:?|<!--.*|```.*")
_IMPERATIVES = frozenset(
    """add adjust allow avoid build bump cache change check clean convert correct cover create
    delete deprecate disable document drop enable ensure expose extract fix give handle hide
    implement improve introduce let limit log make mend merge migrate move optimise optimize port
    prevent print raise reduce refactor reject remove rename repair replace restore return revert
    rewrite set show simplify skip sort speed split stop support switch teach test tidy update
    upgrade use validate warn write""".split()  # noqa: SIM905
)
_KINDS = ("fix", "feature", "docs", "test", "perf", "refactor", "chore")


def subject_for(request: str, branch: str, earlier: Sequence[str]) -> str:
    """Make a subject that names a change, in the manner of the `earlier` subjects."""
    lines = [line.strip() for line in _lines(request) if line.strip()] or ["work"]
    first = next((line for line in lines if not _TEMPLATE_LINE.fullmatch(line)), lines[0])
    sentence = re.split(r"(?<=\w{2})[.?!] (?=[A-Z])", _COURTESY.sub("", first) or first)[0]
    sentence = sentence.rstrip(".?! ") or sentence
    kind = next((kind for kind in _KINDS if branch.startswith(kind)), "chore")
    verb, space, rest = sentence.partition(" ")
    is_imperative = verb.lower() in _IMPERATIVES
    if _CONVENTIONAL.match(sentence):
        subject = sentence
    elif 2 * sum(bool(_CONVENTIONAL.match(each)) for each in earlier) > len(earlier):
        verb = verb.lower() if is_imperative else verb
        subject = f"{kind.replace('feature', 'feat')}: {verb}{space}{rest}"
    elif is_imperative:
        subject = f"{verb.capitalize()}{space}{rest}"
    else:  # A symptom or a wish, which would read as if the commit brought it about.
        subject = f"{kind.capitalize()}: {sentence}"
    shortened = textwrap.shorten(subject, _MAX_SUBJECT, placeholder="…")
    return shortened if 2 * len(shortened) > _MAX_SUBJECT else one_line(subject, _MAX_SUBJECT)


def body_for(request: str, proof: Sequence[str], *, verified: bool, workflow_id: str) -> str:
    """Quote the request, so that none of it can pass for proof or a trailer, and list the proof."""
    asked = _lines(request)
    quoted = [
        row for line in asked[:_MAX_REQUEST_LINES] for row in _wrapped(line, "> ", "> ") or [">"]
    ]
    if len(quoted) > _MAX_REQUEST_LINES or len(asked) > _MAX_REQUEST_LINES:
        quoted[_MAX_REQUEST_LINES:] = ["> …"]
    rows = [
        row for line in proof for row in _wrapped(one_line(hide_secrets(line), 300), "- ", "  ")
    ]
    heading = "Verified by wfsm" if verified else "Not verified by wfsm"
    paragraphs = (quoted, [f"{heading}{':' if rows else '.'}", *rows], [trailer_for(workflow_id)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"


def trailer_for(workflow_id: str) -> str:
    return f"Workflow: {workflow_id}"


def _lines(request: str) -> list[str]:
    return [printable(line) for line in hide_secrets(request).strip().splitlines()]


def _wrapped(text: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(
        text, _MAX_SUBJECT, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )
