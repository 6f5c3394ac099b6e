"""Cutting a sentence before every word that could open a clause."""

from collections.abc import Iterator
from typing import NamedTuple

from classifiers.rules.words import Word

JOINTS = frozenset({"comma", "and", "then", "but", "so", "to", "purpose", "by", "if"})
_LEADING = JOINTS | {"filler", "speaker", "you", "desire", "opener", "modal", "not", "number"}
_NO_TAGS: frozenset[str] = frozenset()
_DETERMINERS = frozenset({"new", "old", "pronoun"})
_OBJECTS = ("it", "them", "these", "those")
_ARTICLES = ("the", "a", "an", "this", "all", "each", "my", "our")
_BEFORE_A_VERB = _DETERMINERS | {"aux", "person", "speaker", "you", "filler", "not"}
AFTER_A_VERB = _DETERMINERS | {"person", "inquiry", "preposition", "if", "opaque", "speaker"}


class Stretch(NamedTuple):
    """A lead ("and then could you please") and a body ("fix the export"), which is never empty."""

    lead: list[Word]
    body: list[Word]
    tags: frozenset[str]  # Those of the lead.
    acts: bool  # Whether the body starts with a verb that someone could be told to do.


def cut(sentence: list[Word]) -> Iterator[Stretch]:
    """Yield the stretches of a sentence, in order."""
    for place, (lead, body) in enumerate(_leads_and_bodies(sentence)):
        tags = _NO_TAGS.union(*[word.tags for word in lead]) if lead else _NO_TAGS
        if _is_unlisted_verb(body, tags):
            body[0].verb = "change"
        yield Stretch(lead, body, tags, _starts_with_verb(body, tags, is_first=place == 0))


def _leads_and_bodies(sentence: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    lead: list[Word] = []
    body: list[Word] = []
    for at, word in enumerate(sentence):
        if body and not (word.tags or word.verb):  # Most words can only carry the body on.
            body.append(word)
            continue
        if body and (_may_open(word, lead, body) or _runs_on(body, sentence, at)):
            yield lead, body
            lead, body = [], []
        elif not body and "comma" in word.tags and _dangles(lead):
            yield lead[:-1], lead[-1:]
            lead = []
        if body or word.tags.isdisjoint(_LEADING):
            body.append(word)
        else:
            lead.append(word)
    if body:
        yield lead, body
    elif lead:
        yield lead[:-1], lead[-1:]


def _may_open(word: Word, lead: list[Word], body: list[Word]) -> bool:
    before = body[-1]
    if not word.tags.isdisjoint(JOINTS):
        is_bound = "aux" in before.tags or before.lemma in ("these", "they")  # "It should then"
        return not (is_bound and "then" in word.tags)
    if word.lemma == "lets":  # But not "the app lets people".
        return not before.noun and "opaque" not in before.tags
    if "speaker" in word.tags or "opener" in word.tags:
        # In "what we should add" and "which parts would you cut", they belong to the question.
        is_inverted = "inquiry" in body[0].tags and len(body) < 4 and "speaker" not in word.tags
        is_bound = is_inverted or not before.tags.isdisjoint(("inquiry", "aux"))
        return not is_bound and word.lemma not in ("help", "mind")
    if word.lemma == "just":  # "Don't fix it just tell me"
        return bool(lead) and "not" in lead[-1].tags
    return word.lemma == "without" or ("capital" in word.tags and "filler" in word.tags)


def _runs_on(body: list[Word], sentence: list[Word], at: int) -> bool:
    """Spot an order that no punctuation sets off: "in cli.py add a flag"."""
    verb, before = sentence[at], body[-1]
    if verb.ending or at + 1 == len(sentence):
        return False
    after = sentence[at + 1]
    if verb.lemma == "just":  # "It is tiny just swap it", but not "they just swap it".
        return bool(after.verb and not after.ending) and not (before.noun or before.tags)
    if not verb.verb:
        return False
    has_object = not after.tags.isdisjoint(_DETERMINERS) and after.lemma != "that"
    if "capital" in verb.tags:
        return has_object or "path" in before.tags
    if "if" in sentence[0].tags and len(body) > 2 and body[0] in sentence[:3]:
        return has_object and before.tags.isdisjoint(_BEFORE_A_VERB)  # "If it is missing create it"
    if "preposition" in body[0].tags and before.tags.isdisjoint(("new", "old", "preposition")):
        return "path" in before.tags or (has_object and not before.lemma.endswith("s"))
    return has_object and "path" in before.tags and not verb.noun


def _dangles(lead: list[Word]) -> bool:
    """Spot a lead that belongs to the words before it: "where I want it [to go], and"."""
    return any(not word.tags.isdisjoint(("to", "not", "if", "by")) for word in lead[-2:])


def _is_unlisted_verb(body: list[Word], lead_tags: frozenset[str]) -> bool:
    """Take an unknown word for a verb where only a verb would stand: "frobnicate the cache"."""
    head = body[0]
    if not head.is_unknown or len(body) < 2 or lead_tags & {"to", "if"}:
        return False
    if body[1].lemma == "that":  # Not "code that is slow".
        return len(body) > 2 and bool(body[2].noun or "particle" in body[2].tags)
    return body[1].lemma in (_OBJECTS if "comma" in lead_tags else (*_OBJECTS, *_ARTICLES))


def _starts_with_verb(body: list[Word], lead_tags: frozenset[str], *, is_first: bool) -> bool:
    head, is_invited = body[0], not lead_tags.isdisjoint(("opener", "not"))
    is_gerund = head.ending == "ing" and (is_invited or not is_first)
    if not head.verb or (head.ending and not is_gerund):
        return False
    if " " in head.lemma or head.verb in ("fix", "diagnose"):
        return True
    if "label" in head.tags:
        return len(body) > 1 and not body[1].tags.isdisjoint(_DETERMINERS)
    if head.lemma == "have" and not (is_first or is_invited or "desire" in lead_tags):
        return len(body) > 1 and body[1].lemma in ("it", "them")
    return not _is_subject(body)


def _is_subject(body: list[Word]) -> bool:
    """Tell "build fails" and "search results are empty" from "build the page"."""
    is_nounlike = "nounlike" in body[0].tags
    for at, word in enumerate(body[1:4], start=1):
        if "aux" in word.tags:
            return True
        is_past = word.ending == "ed" or (word.lemma.endswith("ed") and not word.verb)
        if is_past and is_nounlike:  # "Save failed", but not "list failed jobs".
            return at + 1 == len(body) or "preposition" in body[at + 1].tags
        if "symptom" in word.tags and (word.ending == "s" or " " in word.lemma):
            return True
        is_named = "opaque" in word.tags and is_nounlike and body[0].verb != "study"
        if not is_named and not word.tags.isdisjoint(AFTER_A_VERB):
            break
    return False
