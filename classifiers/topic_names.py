"""Making others' topics fit for use: named for a subject, with safe slugs that differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from classifiers.base.text import one_line, slugify
from classifiers.classification import Topic
from classifiers.rules.topics import subject_slug, topics_for

MAX_SLUG = 50

_PLACEHOLDER = re.compile(r"(research[ _-]?)?((sub)?topic)?[ _#-]*\d*", re.IGNORECASE)
# Ways to look at one subject, for when more topics are wanted than the request names.
_ANGLES = {
    "constraints": "What depends on it, and what must keep working",
    "options": "The ways to approach it, and what each costs",
    "risks": "What could go wrong, and which tests would show it",
    "prior art": "How this project and others have handled the like",
}


def settle_topics(given: Sequence[Topic], complexity: int | None, text: str) -> tuple[Topic, ...]:
    """Return as many topics as were given; with none, `complexity` of them, or the rules' own."""
    if not given and complexity is None:
        return topics_for(text)
    spares = _spare_topics(text)
    topics = [_named(topic) or next(spares) for topic in given] or list(islice(spares, complexity))
    taken: set[str] = set()
    for index, topic in enumerate(topics):
        slug = _distinct(topic.filename_slug or subject_slug(text), taken)
        taken.add(slug)
        topics[index] = replace(topic, filename_slug=slug)
    return tuple(topics)


def _named(topic: Topic) -> Topic | None:
    """Complete `topic` from whichever of its fields say something; None if it is all "Topic 1"."""
    name, description, slug = (
        "" if _PLACEHOLDER.fullmatch(field) else field
        for field in (topic.short_name, topic.detailed_description, topic.filename_slug)
    )
    name = name or slug.replace("_", " ").capitalize() or description
    if not name.strip():
        return None
    safe_slug = slugify(slug, limit=MAX_SLUG) or slugify(name, limit=MAX_SLUG)
    return Topic(one_line(name), description or name, safe_slug)


def _spare_topics(text: str) -> Iterator[Topic]:
    yield from topics_for(text)
    slug = subject_slug(text)
    subject = slug.replace("_", " ")
    for angle, question in _ANGLES.items():
        yield Topic(
            f"{subject.capitalize()}: {angle}",
            f"{question}: {subject}",
            slugify(f"{slug} {angle}", limit=MAX_SLUG),
        )


def _distinct(slug: str, taken: set[str]) -> str:
    candidate, number = slug, 1
    while candidate in taken:
        number += 1
        candidate = f"{slug[: MAX_SLUG - 2]}_{number}"
    return candidate
