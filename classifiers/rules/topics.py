"""Naming what a request is about."""

import re

from classifiers.base.text import one_line, slugify
from classifiers.classification import Topic

_FILLER = re.compile(
    r"research|plan|plans|implement|fix|add|revise|debug|why|how|does|the|a|an|and|then|to|of|for|"
    r"in|on|is|it|please|create|specs|md|\d+"
)


def topics_for(text: str) -> tuple[Topic, ...]:
    """Return the subjects of a request."""
    slug = subject_slug(text)
    return (Topic(slug.replace("_", " ").capitalize(), one_line(text, 200), slug),)


def subject_slug(text: str) -> str:
    """Return a few words that name the request's subject, fit for a folder's name."""
    words = [word for word in slugify(text, limit=200).split("_") if not _FILLER.fullmatch(word)]
    return slugify(" ".join(words[:3]), limit=40) or "request"
