"""Find where a review gives a verdict, and how much of the change each one is about."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from classifiers.judgments.review import wording
from classifiers.judgments.review.outline import LEAD_IN, Block, Kind
from classifiers.judgments.review.ranks import Rank, rank_of_title
from classifiers.judgments.review.stance import Stance, stance_of_sentence, stance_of_value

_CLOSING_BLOCKS = 3
_MAX_BARE_WORDS = 6
# Labels that may lead in to the change's own title, as in "PR review: Fix the export".
_BEFORE_A_SUBJECT = re.compile(r"(?:summary|review|action)$|review of ")
_WHOLE_REVIEW = re.compile(r"^reviewer |(?<!spec )(?<!quality )\breview\b|^round \d")


class Reach(IntEnum):
    """What a statement is about. The widest decide."""

    REMARK = 0  # A sentence.
    PART = 1  # One of several gates, as in "Spec: ✅", or a verdict inside a section.
    WHOLE = 2
    FINAL = 3  # "Final verdict", which overrules what parts or other reviewers said before.


class Statement(NamedTuple):
    stance: Stance
    reach: Reach
    block: Block
    text: str
    is_labelled: bool = False


def latest_round(root: Block) -> tuple[list[Block], list[Statement]]:
    """Return the blocks that are neither quoted nor of an earlier round, and what they say."""
    titles = [block for block in root.walk() if block.kind is Kind.TITLE]
    rounds = {each: int(n[1]) for each in titles if (n := wording.ROUND.search(each.text[:100]))}
    latest = max(rounds.values(), default=0)
    past: set[Block] = set()
    for title in titles:
        recalled = wording.EARLIER.match(title.label) or rounds.get(title, latest) < latest
        earlier = recalled and re.search(r"(?:review|round|verdict|\d)$", title.label)
        is_over = earlier and not any(rounds.get(each) == latest for each in title.walk())
        if is_over or (title.level == LEAD_IN and wording.QUOTING.search(title.text)):
            past.update(title.walk())
        elif title.level > 1 and rounds.get(title, latest) < latest:
            past.add(title)  # Under "Round 1 findings", some may be marked as still open.
    blocks = [block for block in root.walk() if block not in past]
    said = list(_statements(blocks))
    # A later round replaces what stands above it, if both give a verdict.
    places = {block: place for place, block in enumerate(blocks)}
    reach = max(Reach.PART, deciding_reach(said))
    given = [places[each.block] for each in said if each.reach >= reach] or [0]
    between = blocks[given[0] + 1 : given[-1] + 1]
    openings = (b for b in between if wording.LATER_ROUND.match(b.text) or rounds.get(b, 0) > 1)
    start = max((places[b] for b in openings if b.kind in (Kind.TITLE, Kind.TEXT)), default=0)
    return blocks[start:], [each for each in said if places[each.block] >= start]


def deciding_reach(said: list[Statement]) -> Reach:
    """Return the narrowest reach that has a say. A tick or a "pass" alone silences nothing."""
    firm = (each.reach for each in said if each.stance.firm)
    return min(Reach.WHOLE, max(firm, default=Reach.REMARK))


def asks_for_verdict(block: Block) -> bool:
    found = wording.VERDICT_LABEL.match(_label(block))
    return bool(found and found["asks"])


def concludes(block: Block) -> bool:
    """Tell whether `block` is the value of a label such as "Recommendation"."""
    holder, label, _ = _field(block)
    return bool(label) and not _BEFORE_A_SUBJECT.search(label) and is_outermost(holder)


def is_outermost(block: Block) -> bool:
    """Tell whether nothing holds `block` but the review's title, or titles such as "Conclusion"."""
    return block.level in (1, 2) or all(
        each.is_main_title
        or wording.VERDICT_LABEL.match(each.label)
        or wording.LATER_ROUND.match(each.label)
        or _WHOLE_REVIEW.search(each.label)
        for each in block.ancestors()
    )


def _statements(blocks: list[Block]) -> Iterator[Statement]:
    closing = blocks[-_CLOSING_BLOCKS:]
    for block in blocks:
        if block.kind is Kind.CELL or block.text.startswith(("[ ]", '"')):
            continue
        if block.children and rank_of_title(block, None) is Rank.BLOCKING:
            continue  # "Must fix before merge" says nothing until its list does.
        if labelled := _labelled(block, closing=block in closing):
            yield labelled
        names_a_subject = block.level and _BEFORE_A_SUBJECT.search(block.label)
        if block.kind is not Kind.ROW and not names_a_subject:
            for text in wording.sentences(block.text)[bool(labelled) :]:
                if stance := stance_of_sentence(wording.words_of(text)):
                    yield Statement(stance, Reach.REMARK, block, text)


def _labelled(block: Block, *, closing: bool) -> Statement | None:
    """Read "Label: value", the line under a label, or a verdict that stands alone."""
    holder, label, value = _field(block)
    named = wording.VERDICT_LABEL.match(label)
    asked, outermost = bool(named and named["asks"]), is_outermost(holder)
    in_verdict = asks_for_verdict(block.parent or block)
    # "Reject empty keys" is a verdict only where one is due.
    is_due = asked or (label and outermost and not _BEFORE_A_SUBJECT.search(label))
    if not (label or in_verdict or _is_bare(block)) or (not is_due and wording.ORDER.match(value)):
        return None
    stance = stance_of_value(value, asked=asked)
    if stance is None or not (label or in_verdict or stance.firm):
        return None
    turns = stance.approves and wording.TURN.search(value) and not wording.SLIGHT.search(value)
    if turns and not (label or in_verdict):
        return None  # "LGTM. However, it crashes" is read sentence by sentence.
    reach, firm = Reach.PART, stance.firm
    if not label and block.children and re.search("^needs |needed$", block.label):
        firm = False  # "Needs work" may be the verdict, or the title of a list of weak points.
    elif wording.FINAL_LABEL.match(label) and firm:
        reach = Reach.FINAL
    elif label and not named:
        firm = firm or not (stance.approves or block.kind is Kind.ROW)  # A gate that fails.
    elif outermost:
        reach = Reach.WHOLE if firm else Reach.PART
    elif not firm and (stance.approves or not closing):
        return None
    elif not (closing and (asked or not label)):
        # Inside a section, "Verdict: pass" or an item's own verdict may be about one point alone.
        in_item = any(each.kind is Kind.ITEM for each in (block, *block.ancestors()))
        outright = re.search("approv|lgtm|ready|change", value[:40], re.IGNORECASE)
        firm = bool(outright) and not in_item
    return Statement(stance._replace(firm=firm), reach, block, block.text, bool(label))


def _field(block: Block) -> tuple[Block, str, str]:
    """Return the block that labels `block`, the label, and the value. The label may be empty."""
    parent = block.parent or block
    if block.level == 1 and (ending := re.search(r" [—–-] ([A-Z _✅❌]{4,30})$", block.text)):
        return block, _label(block) or "status", ending[1]  # As in "Task 7 — APPROVED".
    if block.value and _label(block):
        return block, block.label, block.value
    if block.value and asks_for_verdict(parent) and not _is_bare(block):
        return block, "quality", block.value  # Whatever is graded under "Verdict" is a gate.
    if parent.children[0] is block and block.kind is not Kind.ROW and _label(parent):
        return parent, parent.label, block.text
    return block, "", block.text


def _label(block: Block) -> str:
    """Return the label of `block` if it is that of a verdict or of a gate."""
    named = wording.VERDICT_LABEL.match(block.label)
    if named and named["question"] and not wording.ANSWERED.search(block.text[:40]):
        return ""
    return block.label if named or wording.GATE_LABEL.match(block.label) else ""


def _is_bare(block: Block) -> bool:
    """Tell a verdict with no label, as "Approved with nits", from a sentence or a list's entry."""
    opening = re.split(r"[.!(—–]| - ", block.text[:200], maxsplit=1)[0]
    ticked = block.text.lower().startswith("[x]")
    short = len(opening.split()) <= _MAX_BARE_WORDS and not re.search(r"[:?|] ?\S|^`", opening)
    hedged = "overall" in opening.lower() or wording.OTHERWISE.search(opening)
    return short and not hedged and (ticked or block.kind in (Kind.TITLE, Kind.TEXT))
