"""Weigh the cues in a change's description."""

from classifiers.base.text import slugify
from classifiers.judgments.judge import Label


class BranchType(Label):
    FIX = "fix"
    FEATURE = "feature"
    DOCS = "docs"
    TEST = "test"
    PERF = "perf"
    REFACTOR = "refactor"
    CHORE = "chore"


def type_by_rules(text: str) -> tuple[BranchType, float]:
    return next((kind for kind in BranchType if kind in text.lower()), BranchType.FEATURE), 0.5


def name_words(kind: BranchType, text: str) -> str:
    return slugify(text, limit=40, separator="-")
