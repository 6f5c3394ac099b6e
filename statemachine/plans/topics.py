"""What a section is for, going by its heading. Most headings say nothing, and are work."""

import re
from enum import Enum

from statemachine.plans.labels import label_of, title_of


class Topic(Enum):
    """Each value matches the end of a heading, or of its part before a colon or a bracket."""

    LATER = (
        r"^(?:future|deferred|postponed|later|someday|follow[ -]?ups?|stretch|icebox|parking lot"
        r"|post[ -](?:mvp|completion|launch|merge|v\d)|out[ -]of[ -]scope|not in scope|non-goals)"
        r"(?: (?:work|scope|(?:item|task|phase|step|idea|goal|feature|extension|consideration"
        r"|enhancement|improvement)s?|(?:to|for|until) .*))?|nice[ -]to[ -]haves?|not doing"
        r"|^won't (?:do|fix)"
    )
    DONE = (
        r"^(?:already |recently )?(?:done|completed?|finished|shipped)"
        r"(?: (?:work|tasks|phases|items|steps))?"
    )
    TRACKER = (
        r"^(?:implementation |task |execution )?(?:to-? ?dos?|progress|status|checklist)"
        r"(?: (?:track\w+|list|summary|overview|checklist))?"
        r"|^next steps|\w (?:status|progress|coverage)"
    )
    TESTS = (
        r"^(?:\w+ )?(?:verification|validation|testing|tests|qa|verify)"
        r"(?: (?:plan|steps|strategy|commands|requirements|and \w+|validation))?"
        r"|^test (?:plan|strategy|cases)"
    )
    CRITERIA = (
        r"criteri(?:a|on)|definition of done|done when|^acceptance|success metrics|\bgates?"
        r"|sign[ -]?off|^(?:self[ -])?review|constitution check|^checkpoint(?: .*)?"
        r"|^(?:(?:non-)?functional )?requirements|\w checklist|^deliverables|^must have"
        r"|^edge cases(?: .*)?"
    )
    PREREQUISITES = r"^pre-?(?:requisites?|conditions|flight)(?: \w+)?|^before (?:you )?start\w*"
    NOTES = (
        r"^(?:background|context|overview|goals?|objectives?|references|appendix(?: \w)?)"
        r"|summary|(?<!release )notes|questions|decisions|assumptions|^risks?(?: .*)?|timeline"
        r"|^(?:rollout|rollback)(?: \w+)?|estimates?|^dependencies(?: .*)?"
        r"|^(?:current state|existing \w+|what (?:already )?(?:works|exists))|findings"
    )


# Boxes under these headings are about the work, and are not the work itself.
ASIDES = (Topic.CRITERIA, Topic.PREREQUISITES, Topic.NOTES)
CHECKS = (*ASIDES, Topic.TESTS)

_PATTERNS = {topic: re.compile(rf"(?:{topic.value})$") for topic in Topic}
_MAX_WORDS = 5  # A longer heading is a sentence about work, whatever word it ends in.
_PUT_OFF = re.compile(r"future|deferred|out.of.scope|post-mvp", re.IGNORECASE)
_IMPERATIVE = re.compile(r"(?:add|build|create|implement|write|fix|update|remove|show|set up) ")
_CHECKPOINT = re.compile(r"\W*\d+\.? (?:final )?checkpoint\W+(?:\w+ ){1,4}tests pass\W*", re.I)


def topic_of_item(text: str) -> Topic | None:
    """Kiro numbers "Checkpoint - Ensure all tests pass" as a task, though it is only a check."""
    return Topic.CRITERIA if _CHECKPOINT.fullmatch(text) else None


def topic_of(heading: str) -> Topic | None:
    """A numbered unit is work whatever its title, unless that puts it off: "Future work"."""
    label = label_of(heading)
    topic = _topic(label.title if label else title_of(heading) or heading)
    if label and label.word and label.is_set_off:
        return topic if topic is Topic.LATER and _PUT_OFF.match(label.title) else None
    return topic


def _topic(title: str) -> Topic | None:
    words = re.findall(r"[\w'-]+", re.split(r"[:(/—–]| - ", title.lower())[0])
    text = " ".join(words)
    if len(words) > _MAX_WORDS or _IMPERATIVE.match(text):
        return None
    return next((topic for topic, pattern in _PATTERNS.items() if pattern.search(text)), None)
