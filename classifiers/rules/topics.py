"""Naming what a request is about: the noun phrases of its asks."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from classifiers.base.text import one_line, slugify
from classifiers.classification import MAX_TOPICS, Topic
from classifiers.rules.clauses import ASKING, Clause
from classifiers.rules.steps import Reading, Step, read_request
from classifiers.rules.stretches import JOINTS
from classifiers.rules.words import Word

_MAX_WORDS = 4
_MAX_SLUG = 40
# A request has named its subjects within this many clauses, and a clause within this many words.
_MAX_CLAUSES = 40
_MAX_CLAUSE = 40
_NO_SUBJECT = JOINTS.union(
    (
        "filler",
        "speaker",
        "you",
        "desire",
        "opener",
        "modal",
        "not",
        "aux",
        "inquiry",
        "new",
        "old",
    ),
    ("pronoun", "person", "preposition", "vague", "requirement", "puzzled", "opinion", "later"),
)
_PAPER = ("plan", "part", "report", "cause", "issue")
_LISTING = ("<comma>", "and", "or", "&", "plus", "as well as", "vs", "versus")
_PATH_NOISE = re.compile(r"\d+|.|plans?|specs?|docs?|src|lib|reports?|phase|index|main|output")


class _Subject(NamedTuple):
    name: str
    clause: str


def topics_for(text: str) -> tuple[Topic, ...]:
    """Return the one to four subjects of a request."""
    return topics_in(text, read_request(text))


def subject_slug(text: str) -> str:
    """Return a few words that name the request's subject, fit for a folder's name."""
    return topics_for(text)[0].filename_slug


def topics_in(text: str, readings: Sequence[Reading]) -> tuple[Topic, ...]:
    """Do as `topics_for`, for a request that has been read already."""
    topics: dict[str, Topic] = {}
    for name, clause in _subjects(text, readings[:_MAX_CLAUSES]):
        slug = _slug(name)
        if not any(_overlap(slug, other) for other in topics):
            topics[slug] = Topic(_capitalise(name), _capitalise(one_line(clause, 200)), slug)
        if len(topics) == MAX_TOPICS:
            break
    return tuple(topics.values())


def _subjects(text: str, readings: Sequence[Reading]) -> Iterator[_Subject]:
    """Yield the subjects of the asks; failing that, of any clause; failing that, the text."""
    found = False
    for reading in filter(_sets_work, readings):
        # After the first subject, a lone word is more often a detail than another subject.
        names = _names(text, reading.clause, listed=reading.verb is not None)
        if names and (not found or " " in names[0] or reading.step is Step.STUDY):
            found = True
            clause = text[reading.clause.start : reading.clause.end]
            yield from (_Subject(name, clause) for name in names)
    if not found:
        mentioned = (name for r in readings for name in _names(text, r.clause, listed=False))
        yield _Subject(next(mentioned, None) or one_line(text, 50) or "request", text)


def _sets_work(reading: Reading) -> bool:
    return reading.clause.mood in ASKING and reading.step not in (Step.NONE, Step.CHORE)


def _names(text: str, clause: Clause, *, listed: bool) -> list[str]:
    """Name a clause's first noun phrase and, if `listed`, the others in "A, B and C"."""
    phrases: list[list[Word]] = []
    gap: list[Word] = []
    words = clause.body[1:_MAX_CLAUSE] if clause.acts else clause.body[:_MAX_CLAUSE]
    for word, after in zip_longest(words, words[1:]):
        if _is_paper(word, after) or not _is_content(word, text, joins=bool(phrases and not gap)):
            gap.append(word)
        elif phrases and not gap and "path" not in word.tags | phrases[-1][-1].tags:
            phrases[-1].append(word)
        elif not phrases or (listed and _continues_a_list(gap)):
            phrases.append([word])
            gap = []
        elif len(phrases[-1]) == 1 and _is_link(phrases[-1][0], gap, word):
            phrases[-1] += [*gap, word]
            gap = []
        else:
            break
    return [_name(phrase[:_MAX_WORDS], text) for phrase in phrases]


def _is_content(word: Word, text: str, *, joins: bool) -> bool:
    if "path" in word.tags:
        return bool(_name_in_path(text[word.start : word.end]))
    if "number" in word.tags or ("symptom" in word.tags and not word.noun):
        return joins  # "OAuth 2.0", "export crashes"
    if "opaque" in word.tags:
        return word.end - word.start <= _MAX_SLUG
    return word.tags.isdisjoint(_NO_SUBJECT) and word.lemma != "fix"


def _is_paper(word: Word, after: Word | None) -> bool:
    """Spot the "plan" in "migration plan", which is the form of the work and not its subject."""
    qualifies = after is not None and not (after.tags or after.ending or after.noun in _PAPER)
    return word.noun in _PAPER and "path" not in word.tags and not qualifies


def _is_link(first: Word, gap: Sequence[Word], second: Word) -> bool:
    """Spot the "in the" that makes one subject of "crash in the export"."""
    is_short = 0 < len(gap) <= 2 and all(word.tags & {"preposition", "old"} for word in gap)
    return is_short and "preposition" in gap[0].tags and "path" not in first.tags | second.tags


def _continues_a_list(gap: Sequence[Word]) -> bool:
    joints = [word.lemma for word in gap if word.tags.isdisjoint(("new", "old", "vague"))]
    return bool(joints) and all(joint in _LISTING for joint in joints)


def _name(phrase: Sequence[Word], text: str) -> str:
    typed = text[phrase[0].start : phrase[-1].end]
    name = _name_in_path(typed) if "path" in phrase[0].tags else re.sub('[`"“”]', "", typed)
    return one_line(name, 50) or one_line(typed, 50)


def _name_in_path(path: str) -> str:
    """Return the last part that says something: "auth" for specs/042_auth/plans/001_plan.md."""
    stem = re.sub(r"\.\w{1,5}$", "", path[-200:].strip("`\"'"))
    for part in reversed(stem.split("/")):
        words = [w for w in re.findall(r"[^\W_]+", part) if not _PATH_NOISE.fullmatch(w.lower())]
        if words:
            return " ".join(words[:_MAX_WORDS])
    return ""


def _slug(name: str) -> str:
    """A name with no Latin letter gets a checksum, so that different subjects still differ."""
    checksum = zlib.crc32(name.encode(errors="replace"))
    return slugify(name, limit=_MAX_SLUG) or f"request_{checksum:08x}"


def _overlap(slug: str, other: str) -> bool:
    words, others = set(slug.split("_")), set(other.split("_"))
    return words <= others or others <= words


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
