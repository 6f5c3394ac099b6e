"""Read a review in the form that wfsm dictates, where the place of a line is all its meaning."""

import re

from classifiers.judgments.patterns import key_of
from classifiers.judgments.review.findings import Findings, describe, entries
from classifiers.judgments.review.outline import Block
from classifiers.judgments.review.ranks import Rank, is_settled
from classifiers.judgments.review.record import Verdict

_LAST_LINE = re.compile(rf"verdict: ({key_of(Verdict)})\.?", re.IGNORECASE)
_SECTIONS = {"blocking issues": Rank.BLOCKING, "suggestions": Rank.MINOR}


def read_form(root: Block) -> tuple[Verdict, Findings] | None:
    """Return the verdict and the findings, or None if the review departs from the form.

    The form is a summary, `## Blocking issues`, perhaps `## Suggestions`, and `Verdict: WORD` as
    the last line and the only verdict.
    """
    blocks = list(root.walk())
    verdicts = [block for block in blocks if block.label == "verdict" and block.value]
    last = _LAST_LINE.fullmatch(blocks[-1].text) if len(verdicts) == 1 else None
    headings = [b for b in blocks if b.level == 2 and b.label not in ("summary", "verdict")]
    names = [heading.text.lower() for heading in headings]
    if not (last and names and names == list(_SECTIONS)[: len(names)]):
        return None
    verdict, found = Verdict(last[1].upper()), Findings()
    for heading, rank in zip(headings, _SECTIONS.values(), strict=False):
        for entry in entries(heading):
            if not (verdict is Verdict.APPROVED and is_settled(entry.text)):
                found.add(rank, describe(entry))
    return verdict, found
