"""Weigh what a review says into one verdict."""

import re

from classifiers.judgments.reviews.record import Review, Verdict


def read_review(text: str) -> Review:
    stated = set(re.findall(rf"(?m)^\W{{0,9}}(?:Verdict\W{{1,9}})?({'|'.join(Verdict)})\b", text))
    if len(stated) != 1:
        return Review(Verdict.NEEDS_DISCUSSION, (), "No single verdict.", confidence=0.3)
    return Review(Verdict(stated.pop()), (), "The review states its verdict.")
