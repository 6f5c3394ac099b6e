"""What the rules know about a single word or a fixed phrase. The entries are in lexicon.toml."""

import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

Ending = Literal["", "s", "ed", "ing"]


class Term(NamedTuple):
    """A word's dictionary form, and the parts that it can play."""

    lemma: str
    ending: Ending = ""
    verb: str = ""
    noun: str = ""
    tags: frozenset[str] = frozenset()


def _entries(listed: str) -> list[str]:
    return [" ".join(entry.split()) for entry in listed.split(",")]


def _kinds(table: dict[str, str]) -> dict[str, str]:
    return {entry: kind for kind, listed in table.items() for entry in _entries(listed)}


def _tags(table: dict[str, str]) -> dict[str, frozenset[str]]:
    tags: dict[str, frozenset[str]] = defaultdict(frozenset)
    for tag, listed in table.items():
        for entry in _entries(listed):
            tags[entry] |= {tag}
    return dict(tags)


def _omissions(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]


def _slips(word: str) -> list[str]:
    """List the usual misspellings. A short word that loses a letter is just another word."""
    swaps = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    return swaps + _omissions(word) if len(word) >= 6 else swaps


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_VERBS = _kinds(_DATA["verbs"])
_NOUNS = _kinds(_DATA["nouns"])
_TAGS = _tags(_DATA["tags"] | _DATA["senses"])
_SENSES = frozenset(_DATA["senses"])
_ENTRIES = [*_VERBS, *_NOUNS, *_TAGS]
_LEMMAS = {entry for entry in _ENTRIES if " " not in entry} | {verb.split()[0] for verb in _VERBS}
# How much work a word suggests, whether or not the lexicon knows its plural.
SCALES = {word + s: scale for word, scale in _kinds(_DATA["scales"]).items() for s in ("", "s")}
_SPELLINGS = {
    slip: word for word in _entries(_DATA["spelling"]) for slip in (word, *_slips(word)) if slip
}
_ENDINGS: tuple[tuple[str, Ending, tuple[str, ...]], ...] = (
    ("ies", "s", ("y",)),
    ("ied", "ed", ("y",)),
    ("es", "s", ("e", "")),
    ("s", "s", ("",)),
    ("ed", "ed", ("e", "")),
    ("ing", "ing", ("e", "")),
)


def _without_ending(word: str) -> tuple[str, Ending] | None:
    if word in _LEMMAS:
        return word, ""
    if word in _DATA["past"]:
        return _DATA["past"][word], "ed"
    for suffix, ending, restored in _ENDINGS:
        stem = word.removesuffix(suffix)
        if stem == word or len(stem) < 2:
            continue
        undoubled = stem[:-1] if stem[-1] == stem[-2] else ""
        for lemma in (*(stem + letter for letter in restored), undoubled):
            if lemma in _LEMMAS:
                return lemma, ending
    return None


def _respelt(word: str) -> str:
    """Undo one slip of the fingers. Only long words may have a wrong letter, or one too many."""
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if 7 <= len(word) <= 16:
        for shorter in _omissions(word):
            meant = _SPELLINGS.get(shorter, "")
            if meant == shorter or len(meant) >= 8:
                return meant
    return word


def _term(entry: str, ending: Ending = "") -> Term:
    tags = _TAGS.get(entry, frozenset())
    if ending:
        tags &= _SENSES
    # "Outlining" is no outline, but "causing" does speak of a cause.
    noun = _NOUNS.get(entry, "") if ending in ("", "s") or entry == "cause" else ""
    return Term(entry, ending, _VERBS.get(entry, ""), noun, tags)


def _guess(word: str) -> Term:
    """Recognise a verb by its shape: "re-enable", "centralise"."""
    repeated = word.removeprefix("re").removeprefix("-")
    if len(repeated) > 3 and repeated in _VERBS:
        return Term(word, verb="edit" if _VERBS[repeated] in ("make", "plan") else _VERBS[repeated])
    is_verb = len(word) > 7 and word.endswith(("ize", "alise", "rnise", "ify"))
    return Term(word, verb="change" if is_verb else "")


def look_up(word: str) -> Term:
    """Return what is known of `word`, which is in lower case and has no apostrophe."""
    found = _without_ending(word) or _without_ending(_respelt(word))
    term = _term(*found) if found else _guess(word)
    is_adverb = len(word) > 5 and word.endswith("ly") and not term.verb
    return term._replace(tags=term.tags | {"filler"}) if is_adverb else term


class Phrase(NamedTuple):
    lemmas: list[str]
    endings: list[Ending]  # An ending that is written must be there: "used to", not "use to".
    term: Term

    @property
    def inflects(self) -> bool:
        """Whether endings may be added. "Looking into" is a verb, but "tries to" is no request."""
        return self.term.tags.isdisjoint(("opener", "desire", "filler"))


def _phrases() -> dict[tuple[str, str], list[Phrase]]:
    """Index the phrases by their first two words, longest first."""
    phrases = defaultdict(list)
    for entry in sorted({entry for entry in _ENTRIES if " " in entry}, key=lambda e: (-len(e), e)):
        forms = [_without_ending(word) or (word, "") for word in entry.split()]
        lemmas = [lemma for lemma, _ in forms]
        phrase = Phrase(lemmas, [ending for _, ending in forms], _term(entry))
        phrases[lemmas[0], lemmas[1]].append(phrase)
    return dict(phrases)


PHRASES = _phrases()
PHRASE_STARTS = frozenset(first for first, _ in PHRASES)
