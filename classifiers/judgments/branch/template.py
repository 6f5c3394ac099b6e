"""Find the request among an issue template's headings, which say nothing of their own."""

import re

from classifiers.judgments.branch.cues import BranchType
from classifiers.judgments.patterns import any_of

_HEADING = re.compile(
    r"^(?:#{1,6} +(.{1,100})|\*\*(.{1,100})\*\*:? *|([A-Z][\w ']{3,60}[?:]) *)$", re.M
)
_BOILERPLATE = re.compile(r"<!--[^>]{0,1000}-->|^ *- \[[ xX]\].*|^```.*|_No response_", re.M)
# The headings whose answers name the change, best first.
_SUBJECTS = {
    BranchType.FIX: (
        any_of(
            r"describe the (?:bug|problem|issue)|bug (?:description|summary)|what(?:'s| is) wrong"
        ),
        any_of(r"what (?:actually )?happen(?:ed|s)|(?:see|saw|get) instead|(?:did|do) you see"),
        any_of(r"(?:actual|current|observed) (?:behaviou?r|results?|output)|^actual\W*$"),
        any_of(r"what did you do|to reproduce|reproduction"),
    ),
    BranchType.FEATURE: (
        any_of(r"describe the (?:solution|feature)|^feature (?:request|description)"),
    ),
}


def from_template(text: str) -> tuple[BranchType, str] | None:
    """Return the template's type and the words that name the change, if `text` follows one."""
    text = _BOILERPLATE.sub("", text.replace("\r", ""))
    headings = list(_HEADING.finditer(text))
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    answers = {
        heading[heading.lastindex or 0]: text[heading.end() : end].strip()
        for heading, end in zip(headings, ends, strict=False)
    }
    for kind in (BranchType.FEATURE, BranchType.FIX):
        found = [answers[name] for each in _SUBJECTS[kind] for name in answers if each.search(name)]
        if any(found):
            is_titled = text.lstrip().startswith("# ") and not answers[next(iter(answers))]
            title = next(iter(answers)) if is_titled else text[: headings[0].start()].strip()
            return kind, title or next(filter(None, found))
    return None
