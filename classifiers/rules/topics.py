"""Naming what a request is about.

A name is an unbroken run of the writer's own words, because that is what reads naturally: "How
sessions expire", "Move to refresh tokens". It starts after the words that only ask ("write a plan
for the") and stops where a phrase does.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import shorten
from typing import NamedTuple

from classifiers.base.paths import name_in_path
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line, slugify
from classifiers.classification import MAX_TOPICS, Topic
from classifiers.rules.clauses import ASKING, Clause, Mood
from classifiers.rules.languages import in_latin_letters, is_foreign
from classifiers.rules.steps import Reading, Step, read_request, words_in
from classifiers.rules.stretches import JOINTS
from classifiers.rules.words import Word

_MAX_NAME = 44
_MAX_SLUG = 40
# A request has named its subjects within this many clauses, and a clause within this many words.
_MAX_CLAUSES = 40
_MAX_WORDS = 40
_SMALL_WORDS = JOINTS.union(
    ("filler", "speaker", "you", "desire", "opener", "modal", "not", "aux", "inquiry"),
    ("new", "old", "pronoun", "person", "preposition", "requirement", "puzzled", "opinion"),
)
_EMPTY_WORDS = _SMALL_WORDS | {"vague", "later", "number"}
_ENDS_MODIFIERS = JOINTS | {"preposition", "path"}
_ENDS_A_NAME = JOINTS | {"opener"}
# Kinds of noun that name the form of the work, and not its subject.
_PAPER = ("plan", "part", "piece", "report", "cause", "issue", "log", "exhibit")
# After the first subject, these steps more often add a detail than another subject.
_DETAILS = (Step.CHANGE, Step.REVISE, Step.ANSWER)
_NO_WORK = (Step.NONE, Step.CHORE, Step.COURTESY)
_LISTING = ("<comma>", "and", "or", "&", "plus", "as well as")
_ARTICLE = re.compile(r"(?<!\S)(?:the|an?)\s", re.IGNORECASE)
_QUOTES = re.compile('[`"“”]')


class _Subject(NamedTuple):
    name: str
    passage: str


def topics_for(text: str) -> tuple[Topic, ...]:
    """Return the one to four subjects of a request."""
    text = hide_secrets(text)
    return topics_in(text, read_request(text))


def subject_slug(text: str) -> str:
    """Return a few words that name the request's subject, fit for a folder's name."""
    return topics_for(text)[0].filename_slug


def topics_in(text: str, readings: Sequence[Reading]) -> tuple[Topic, ...]:
    """Do as `topics_for`, for a request that has been read already."""
    topics: dict[str, Topic] = {}
    for name, passage in _subjects(text, readings[:_MAX_CLAUSES]):
        slug = _slug(name)
        if not any(_overlap(slug, other) for other in topics):
            topics[slug] = Topic(_capitalise(name), _capitalise(one_line(passage, 200)), slug)
        if len(topics) == MAX_TOPICS:
            break
    return tuple(topics.values())


def _subjects(text: str, readings: Sequence[Reading]) -> Iterator[_Subject]:
    """Yield the subjects of the asks; failing that, of a symptom or any clause; else the text."""
    if is_foreign(words_in(readings)):
        yield _foreign_subject(text, readings)
        return
    found = False
    for at, reading in enumerate(readings):
        if found and "title" in readings[0].tags - reading.tags:
            break  # The title has named the subject.
        is_title = at == 0 and "title" in reading.tags
        if (is_title or _sets_work(reading)) and not (found and reading.step in _DETAILS):
            for subject in _subjects_of(text, readings[at:]):
                found = True
                yield subject
    if not found:
        places = sorted(range(len(readings)), key=lambda at: readings[at].step is not Step.SYMPTOM)
        mentioned = (subject for at in places for subject in _subjects_of(text, readings[at:]))
        yield next(mentioned, _Subject(one_line(text, _MAX_NAME) or "request", text))


def _foreign_subject(text: str, readings: Sequence[Reading]) -> _Subject:
    """Take the first clause that is more than a greeting, since no phrase can be made out."""
    passages = [
        text[reading.clause.words[0].start : reading.clause.end]
        for reading in readings
        if any("foreign" in word.tags for word in reading.clause.words)
    ]
    passage = next((each for each in passages if len(each.encode(errors="replace")) > 15), text)
    name = shorten(passage, _MAX_NAME, placeholder="") or one_line(passage, _MAX_NAME)
    return _Subject(one_line(name), text)


def _sets_work(reading: Reading) -> bool:
    return reading.clause.mood in ASKING and reading.step not in _NO_WORK


def _subjects_of(text: str, readings: Sequence[Reading]) -> Iterator[_Subject]:
    """Yield the subject of the first clause, or each subject in "research A, B and C"."""
    reading, *later = readings
    clauses = [reading.clause, *takewhile(_completes, (other.clause for other in later))]
    words = [word for clause in clauses for word in clause.words if word.start >= clauses[0].start]
    passage = text[clauses[0].start : clauses[-1].end]
    verbs = {clause.body[0] for clause in clauses if clause.acts}
    words = words[:_MAX_WORDS]
    while phrase := _next_phrase(text, words, verbs):
        yield _Subject(_name(text, phrase), passage)
        words = words[words.index(phrase[-1]) + 1 :]
        if reading.step is not Step.STUDY or not words or words[0].lemma not in _LISTING:
            break


def _completes(clause: Clause) -> bool:
    is_embedded = bool(clause.lead) and "inquiry" in clause.lead[0].tags  # "Check [whether it is]"
    return is_embedded or clause.mood in (Mood.SUBJECT, Mood.PURPOSE)


def _next_phrase(text: str, words: Sequence[Word], verbs: set[Word]) -> Sequence[Word]:
    """Return the phrase around the first word that says something. It is empty if none does."""
    for at, word in enumerate(words):
        if "path" in word.tags:
            if name_in_path(text[word.start : word.end]):
                return [word]
        elif word not in verbs and _says_something(word):
            start = _start(words, at, verbs)
            return words[start : _end(text, words, start, at, verbs)]
    return []


def _says_something(word: Word) -> bool:
    if "line" in word.tags:
        return word.lemma == "<error>" and word.end - word.start <= 4 * _MAX_NAME
    if "opaque" in word.tags:
        return word.end - word.start <= _MAX_NAME
    return word.tags.isdisjoint(_EMPTY_WORDS) and word.noun not in _PAPER and word.lemma != "fix"


def _start(words: Sequence[Word], core: int, verbs: set[Word]) -> int:
    """Go back from `core` to the question word or the verb that it needs, else to its modifiers."""
    for at in reversed(range(core)):
        word = words[at]
        if word in verbs and at >= 2 and words[at - 2].lemma == "how":
            return at - 2
        if word in verbs and _needs_its_verb(word, words[at + 1 : core + 4]):
            return at
        if "inquiry" in word.tags or (at == 0 and "inverting" in word.tags and not verbs):
            return at
        if word in verbs or word.tags & _ENDS_MODIFIERS:
            break
    start = core
    while start and _modifies(words[start - 1]) and words[start - 1] not in verbs:
        start -= 1
    return start


def _needs_its_verb(verb: Word, following: Sequence[Word]) -> bool:
    """Tell "remove the flag" and "make it faster" from "add a flag" and "research caching"."""
    if verb.verb == "add":
        return any("to" in word.tags for word in following)
    if verb.lemma == "make":
        return "new" not in following[0].tags
    return verb.verb in ("edit", "change", "chore")


def _modifies(word: Word) -> bool:
    return (
        word.tags.isdisjoint(_SMALL_WORDS) and "opaque" not in word.tags and " " not in word.lemma
    )


def _end(text: str, words: Sequence[Word], start: int, core: int, verbs: set[Word]) -> int:
    """Go on from `core` to the end of the clause or, if that is too far, of a phrase in it."""
    end = core + 1
    pause = 0
    for at, word in enumerate(words[core + 1 :], start=core + 1):
        if _breaks_off(text, word, words[at + 1 : at + 2], verbs, is_early=at == start + 1):
            break
        if "preposition" in word.tags and not (pause and word.lemma == "of"):
            pause = end
        if word.end - words[start].start > _MAX_NAME:
            return pause or end
        if _may_end_a_name(word, words[at - 1], words[start]):
            end = at + 1
    return end


def _may_end_a_name(word: Word, before: Word, first: Word) -> bool:
    """A small word may only in names like "users get logged out" and "what the flag does"."""
    if "particle" in word.tags:
        return word.lemma in ("up", "out", "down") and before.tags.isdisjoint(_SMALL_WORDS)
    if word.lemma in ("is", "are", "does", "works"):
        return "inquiry" in first.tags
    return "symptom" in word.tags or word.tags.isdisjoint(_SMALL_WORDS)


def _breaks_off(
    text: str, word: Word, after: Sequence[Word], verbs: set[Word], *, is_early: bool
) -> bool:
    """A name of one word may go on where a longer one would stop: "commands that lack tests"."""
    if "path" in word.tags:
        return "/" in text[word.start : word.end]
    if "to" in word.tags:
        return not is_early and not verbs.isdisjoint(after)
    if word.lemma in ("that", "by") or word.tags & {"speaker", "you"}:
        return not is_early
    return not word.tags.isdisjoint(_ENDS_A_NAME)


def _name(text: str, phrase: Sequence[Word]) -> str:
    typed = text[phrase[0].start : phrase[-1].end]
    name = name_in_path(typed) if "path" in phrase[0].tags else _QUOTES.sub("", typed)
    return one_line(name, 2 * _MAX_NAME) or one_line(typed, _MAX_NAME)


def _slug(name: str) -> str:
    """A name with no letter gets a checksum, so that different subjects still differ."""
    slug = slugify(in_latin_letters(_ARTICLE.sub("", name)), limit=_MAX_SLUG)
    return slug or f"request_{zlib.crc32(name.encode(errors='replace')):08x}"


def _overlap(slug: str, other: str) -> bool:
    words, others = set(slug.split("_")), set(other.split("_"))
    return words <= others or others <= words


def _capitalise(text: str) -> str:
    """Leave a name such as getUser, iOS or size(0) as it is."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() and "(" not in first else text
