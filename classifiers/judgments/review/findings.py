"""Collect a review's findings: the entries of its sections, and the lines tagged as one."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from classifiers.base.text import one_line
from classifiers.judgments.patterns import any_of
from classifiers.judgments.review.outline import Block, Kind
from classifiers.judgments.review.ranks import (
    NOTHING,
    Rank,
    is_settled,
    names_something,
    rank_of_finding,
    rank_of_title,
)
from classifiers.judgments.review.record import ISSUE_WIDTH
from classifiers.judgments.review.wording import ROUND, VERDICT_LABEL

_HARMLESS = (Rank.SETTLED, Rank.MINOR, Rank.MEDIUM)
_ALL_CLEAR = any_of(
    r"\W{0,6}(?:nothing|none(?! of| is))\b|[^.]{0,80}\bno (?:\w+ ){0,2}(?:issues|findings|blockers)"
)
# Sections whose entries are optional unless they say otherwise.
_MIXED = re.compile(r"^(?:notes?|recommendations|observations|verification)$")


@dataclass
class Findings:
    """The findings of each rank, one line each, and the blocks that cannot hold a merge back."""

    ranked: defaultdict[Rank, list[str]] = field(default_factory=lambda: defaultdict(list))
    harmless: set[Block] = field(default_factory=set)

    def add(self, rank: Rank, text: str) -> None:
        self.ranked[rank].append(one_line(text, ISSUE_WIDTH))

    def add_inline(self, rank: Rank | None, value: str) -> None:
        """Add what follows a title on its own line, as in "Blockers: a leak; a race"."""
        if rank and names_something(value):
            for text in value.split("; "):
                self.add(Rank.SETTLED if is_settled(text) else rank, text)

    def excuse(self, block: Block) -> None:
        """Mark what `block` holds as harmless, short of the paragraphs that follow its list."""
        has_list = any(child.kind is not Kind.TEXT for child in block.children[:1])
        after = {child for child in block.children if has_list and child.kind is Kind.TEXT}
        self.harmless.update({block, *block.walk()} - after)

    def of(self, *ranks: Rank) -> list[str]:
        return list(dict.fromkeys(text for rank in ranks for text in self.ranked[rank]))


def findings(root: Block, current: set[Block]) -> Findings:
    """Collect the findings under `root`, of which only the `current` blocks count."""
    found = Findings()

    def visit(holder: Block, section: Rank | None) -> None:
        listed = set(entries(holder)) if section else set()
        for block in holder.children:
            if block not in current:
                recalled = block.level > 1 and ROUND.search(block.label)
                visit(block, Rank.SETTLED if recalled else None)
                continue
            group = rank_of_title(block, within=section)
            own = None if group else rank_of_finding(block, section if block in listed else None)
            if own is Rank.UNRANKED and block.level and any(map(_is_ranked, block.children)):
                group, own = own, None  # A topic, such as "Security", with findings of its own.
            if (group or own) in _HARMLESS and not _MIXED.search(block.label):
                found.excuse(block)
            if own:
                found.add(own, describe(block))
            elif block.value and NOTHING.match(block.value):
                visit(block, None)
            else:
                found.add_inline(group, block.value)
                visit(block, group)

    visit(root, None)
    # The closing line may stand under the last finding's title only by chance.
    *_, last = root, *root.walk()
    if last.kind is Kind.TEXT and last in found.harmless:
        found.harmless.remove(last)
        if last.label == "blocker" and not is_settled(last.text) and names_something(last.value):
            found.add(Rank.BLOCKING, last.value)
    return found


def entries(section: Block) -> list[Block]:
    """Return a section's items, rows and subsections, or else its paragraphs."""
    blocks = [block for block in section.children if not _is_conclusion(block)]
    if not blocks or _says_empty(blocks[0]):
        return []
    listed = [block for block in blocks if block.kind is not Kind.TEXT] or blocks
    if len(listed) == 1 and listed[0].text.endswith(":") and listed[0].level:
        listed = listed[0].children  # "These two must change:" only leads in to the entries.
    return [block for block in listed if not NOTHING.match(block.text)]


def describe(block: Block) -> str:
    """Give a finding with the lines under it, since an agent has to act on this text alone."""
    under = (each for each in block.walk() if each.kind is not Kind.CELL)
    details = [each.text for each in under if not _is_conclusion(each)]
    title = re.sub(r"^(?:\d{1,3}[.)]|\[ \]) ", "", block.text)
    stop = "." if details and not title.endswith((".", ":", "?", "!")) else ""
    return " ".join([title + stop, *details])


def _says_empty(opening: Block) -> bool:
    """Tell whether a section opens with words such as "None found"."""
    worded = opening.kind is Kind.TEXT and _ALL_CLEAR.match(opening.text)
    return bool(worded or (opening.kind is not Kind.ITEM and NOTHING.match(opening.text)))


def _is_ranked(block: Block) -> bool:
    is_tagged = block.kind is not Kind.TEXT and rank_of_finding(block, None)
    return bool(is_tagged or (block.children and rank_of_title(block, None)))


def _is_conclusion(block: Block) -> bool:
    return block.kind is not Kind.ITEM and bool(VERDICT_LABEL.match(block.label))
