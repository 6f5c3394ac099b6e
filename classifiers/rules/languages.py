"""Requests that are not in English. With no grammar to go by, the rules gloss a few words."""

import re
import tomllib
import unicodedata
from collections.abc import Container, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from anyascii import anyascii

from classifiers.rules.model import ALWAYS
from classifiers.rules.words import Word

_GRAMMAR = frozenset({"old", "and", "aux", "inquiry", "preposition", "opener", "pronoun", "if"})
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_PASTED_ERRORS = ("<error>", "<quoted error>", "<frame>")
_LATIN_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# A request has said what it wants within this many characters.
_MAX_READ = 2000


class Glossary:
    """Finds the entries of one table of glossary.toml in a text."""

    def __init__(self, table: Mapping[str, str]) -> None:
        entries = {
            _fold(entry): gloss for gloss, listed in table.items() for entry in listed.split(",")
        }
        self._glosses = {entry.removesuffix("*"): gloss for entry, gloss in entries.items()}
        ordered = sorted(entries, key=lambda entry: -len(entry))
        anywhere = [entry for entry in ordered if _UNSPACED.match(entry)]
        words = [
            entry[:-1] if entry.endswith("*") else rf"{entry}\b"
            for entry in ordered
            if not _UNSPACED.match(entry)
        ]
        self._entry = re.compile("|".join([*anywhere, rf"\b(?:{'|'.join(words) or '(?!)'})"]))

    def find(self, text: str) -> list[str]:
        """Return the gloss of each entry in `text`, in order."""
        return [self._glosses[entry] for entry in self._entry.findall(_fold(text))]


def is_foreign(words: Sequence[Word]) -> bool:
    """Tell whether the words of other languages outweigh the English verbs and small words."""
    # A script without spaces makes a whole phrase one word, so a long one counts as several.
    foreign = sum(1 + (word.end - word.start) // 6 for word in words if "foreign" in word.tags)
    if not foreign:
        return False
    english = sum(bool(word.verb or word.tags & _GRAMMAR) for word in words)
    return foreign > english or foreign == english > 1


def foreign_cues(text: str, words: Sequence[Word]) -> list[str]:
    """Name the senses in a request, and their order. They are the same in every language."""
    edges = [at for word in words if "opaque" in word.tags for at in (word.start, word.end)]
    between = zip([0, *edges[1::2]], [*edges[::2], len(text)], strict=True)
    prose = " ".join(text[start:end] for start, end in between)[:_MAX_READ]
    senses = _glossary("senses").find(prose)
    if any(word.lemma in _PASTED_ERRORS for word in words):
        senses += ["fault", "pasted error"]
    cues = [*senses, *(f"{one} then {other}" for one, other in pairwise(["^", *senses, "$"]))]
    cues += [f"plan with {sense}" for sense in senses if "plan" in senses]
    cues += [f"{2**n} bytes" for n in range(5, len(prose.encode(errors="replace")).bit_length())]
    cues.append("asks" if text.rstrip().endswith(("?", "？")) else "tells")
    return [ALWAYS, *(f"glossed {cue}" for cue in cues)]


def only_asks_why(cues: Container[str]) -> bool:
    """Tell from its `foreign_cues` whether a request wants a cause, or no change, and no fix."""
    senses = {sense for sense in ("why", "ban", "fix", "change") if f"glossed {sense}" in cues}
    return bool(senses) and senses <= {"why", "ban"}


def in_latin_letters(name: str) -> str:
    """Transliterate `name`. Chinese, Japanese or Korean gives way to the subjects that it names."""
    if name.isascii():
        return name
    glossed = _UNSPACED.sub(lambda run: f" {' '.join(_glossary('subjects').find(run[0]))} ", name)
    kept = glossed if any(map(str.isalpha, glossed)) else name
    return re.sub(r"\w+", lambda word: anyascii(word[0]), kept)


@cache
def _glossary(table: str) -> Glossary:
    return Glossary(
        tomllib.loads(Path(__file__).with_name("glossary.toml").read_text("utf-8"))[table]
    )


def _fold(text: str) -> str:
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return " ".join(unicodedata.normalize("NFC", plain).replace("-", " ").split())
