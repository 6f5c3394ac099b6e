"""What kind of thing a noun phrase names: a new plan, the plan, a report, a fault, code."""

from collections.abc import Sequence
from itertools import pairwise

from classifiers.rules.stretches import JOINTS
from classifiers.rules.words import Word

_LONGEST_PHRASE = 9
_ENDS_A_PHRASE = JOINTS | {"preposition", "inquiry", "aux", "speaker", "you"}
_STARTS_ANOTHER = frozenset({"old", "new", "filler"})
_DOCUMENTS = ("plan", "new plan", "issue", "part", "piece", "report", "docs")


def kind_of(words: Sequence[Word]) -> str:
    """Name the kind of the noun phrase that `words` begin with, or return ""."""
    phrase = _first_phrase(words)
    kind = ""
    for word in phrase:  # The last noun decides, except in "the plan's second phase".
        if word.noun and not (kind == "plan" and _is_in_a_plan(word)):
            kind = word.noun
    if len(phrase) > 1 and phrase[-1].is_unknown and phrase[-2].noun not in ("", "fault"):
        return "code"  # "The plan upsell" is no plan.
    if not kind and len(phrase) == 1 and "pronoun" in phrase[0].tags:
        return "it"
    if kind in ("plan", "issue", "design") and _is_new(phrase):
        return "new design" if kind == "design" else "new plan"
    return kind


def _is_new(phrase: Sequence[Word]) -> bool:
    """Tell "a ticket" and "tickets" from "the tickets"."""
    if any("new" in word.tags for word in phrase):
        return True
    is_plural = bool(phrase) and phrase[-1].ending == "s" and phrase[-1].noun == "plan"
    return is_plural and all(word.tags.isdisjoint(("old", "number")) for word in phrase)


def _is_in_a_plan(word: Word) -> bool:
    return word.noun in ("part", "piece", "docs") or word.lemma == "file"


def _first_phrase(words: Sequence[Word]) -> list[Word]:
    phrase: list[Word] = []
    has_noun = False
    for word in words[:_LONGEST_PHRASE]:
        if not phrase and ("particle" in word.tags or word.lemma in ("on", "with", "for", "me")):
            continue
        is_describing = phrase and not has_noun and phrase[0].tags & {"new", "vague"}
        if is_describing and word.tags & {"comma", "and"}:
            continue  # "A clear, detailed plan"
        if not word.tags.isdisjoint(_ENDS_A_PHRASE):
            break
        if has_noun and (word.ending in ("ed", "ing") or word.tags & _STARTS_ANOTHER):
            break
        if len(phrase) > 2 and "new" in word.tags and phrase[-1].verb and not phrase[-1].ending:
            return phrase[:-1]  # "Make [the planner] write a plan"
        phrase.append(word)
        has_noun = has_noun or bool(word.noun)
        if _ends_its_phrase(word):
            break
    return phrase


def _ends_its_phrase(word: Word) -> bool:
    has_preposition = word.lemma.endswith((" of", " for"))  # "List of"
    return has_preposition or "path" in word.tags or word.lemma in ("it", "them")


def place_of(words: Sequence[Word]) -> str:
    """Name the kind of document that something goes into or comes out of, or return ""."""
    found = ""
    for at, word in enumerate(words):
        if (at > 1 and "citing" in word.tags) or (word.ending == "ed" and "cited" in word.tags):
            break
        if "into" in word.tags:
            kind = kind_of(words[at + 1 : at + 1 + _LONGEST_PHRASE])
            if kind in ("plan", "new plan", "report"):
                return kind
            if kind in _DOCUMENTS:
                found = kind
    return found


def names_a_new_plan(words: Sequence[Word]) -> bool:
    return any(
        "new" in word.tags and kind_of(words[at : at + _LONGEST_PHRASE]) == "new plan"
        for at, word in enumerate(words)
    )


def brings_a_plan(words: Sequence[Word]) -> bool:
    """Find a new plan that is not the verb's object: "a report and a plan", "end with a plan"."""
    if any(word.lemma == "between" for word in words):
        return False
    return any(
        "new" in word.tags
        and (before.lemma in ("with", "as", "into", "is") or before.tags & {"and", "comma", "path"})
        and kind_of(words[at : at + _LONGEST_PHRASE]) == "new plan"
        for at, (before, word) in enumerate(pairwise(words), start=1)
    )
