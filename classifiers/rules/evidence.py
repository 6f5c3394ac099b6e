"""All that the rules find in a request, in the form that the models are fitted on and asked in."""

from dataclasses import dataclass

from classifiers.rules.asks import find_asks
from classifiers.rules.cues import Cues, find_cues
from classifiers.rules.languages import foreign_cues, is_foreign
from classifiers.rules.sizes import size_cues
from classifiers.rules.steps import Reading, read_request, words_in
from classifiers.rules.words import Word


@dataclass(frozen=True)
class Evidence:
    readings: list[Reading]
    asks: list[Reading]
    words: list[Word]
    is_foreign: bool
    cues: Cues

    @classmethod
    def of(cls, text: str) -> "Evidence":
        readings = read_request(text)
        asks, words = find_asks(readings), words_in(readings)
        foreign = is_foreign(words)
        cues = dict.fromkeys(foreign_cues(text, words)) if foreign else find_cues(readings, asks)
        return cls(readings, asks, words, foreign, cues)

    @property
    def scope_model(self) -> str:
        """The name of the model that weighs `cues`."""
        return "foreign scope" if self.is_foreign else "scope"

    @property
    def size_cues(self) -> list[str]:
        """The cues that the size model weighs."""
        return [*self.cues, *size_cues(self.readings, self.asks, self.words)]
