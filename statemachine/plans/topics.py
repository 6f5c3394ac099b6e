"""What a section is for, going by its heading. Most headings say nothing, and are work."""

import re
from enum import Enum

from statemachine.plans.labels import label_of, title_of


class Topic(Enum):
    """Each value matches the end of a heading, or of its part before a colon or a bracket."""

    LATER = (
        r"^(?:future|deferred|postponed|later|someday|post[ -](?:mvp|completion|launch|v\d)"
        r"|out[ -]of[ -]scope|not in scope|non-goals|won't (?:do|fix)|icebox|parking lot)"
        r"(?: \w+){0,2}|nice[ -]to[ -]haves?|not doing|^follow[ -]ups?(?: work)?"
    )
    DONE = r"^(?:already |recently )?(?:done|completed?|finished|shipped)(?: (?:work|\w+s))?"
    CHECKS = (
        r"criteria|definition of done|done when|^acceptance|metrics|gates?|sign[ -]?off"
        r"|^(?:\w+ )?(?:verification|validation)(?: \w+)?|^(?:manual (?:testing|tests?|qa)|qa)"
        r"|^test(?:ing)? (?:plan|strategy)|^(?:self[ -])?review|constitution check|^requirements"
        r"|(?<!implementation )(?<!task )(?<=\w )checklist|^prerequisites|^deliverables|must have"
    )
    NOTES = (
        r"^(?:background|context|overview|summary|goals?|objectives?|references|appendix)"
        r"|notes|questions|^risks?(?: .*)?|^(?:rollout|rollback)(?: \w+)?|timeline|estimates?"
        r"|^dependencies(?: .*)?|history|log"
    )
    TRACKER = (
        r"^(?:implementation |task )?(?:to-? ?dos?|progress|status|checklist)(?: track\w+| list)?"
    )


_PATTERNS = {topic: re.compile(rf"(?:{topic.value})$") for topic in Topic}
_MAX_WORDS = 5  # A longer heading is a sentence about work, whatever word it ends in.
_ORDER = re.compile(r"(?:add|build|create|implement|write|fix|update|remove|show|set up) ")


def topic_of(heading: str) -> Topic | None:
    label = label_of(heading)
    if label and label.word:
        return None
    title = (label.title if label else title_of(heading)) or heading
    words = re.findall(r"[\w'-]+", re.split(r"[:(/—–]| - ", title.lower())[0])
    text = " ".join(words)
    if len(words) > _MAX_WORDS or _ORDER.match(text):
        return None
    return next((topic for topic, pattern in _PATTERNS.items() if pattern.search(text)), None)
