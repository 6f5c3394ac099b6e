"""Splitting a request into clauses, and telling the ones that ask from the ones that do not.

A clause is a lead ("and then could you please") and a body ("fix the export"). The lead and the
first words of the body give its mood. A stretch that opens no clause of its own, such as the end
of "compare Redis and Postgres", stays with the clause before it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from classifiers.rules.words import Word, read_words


class Mood(StrEnum):
    ORDER = "order"  # "add a flag", "can you add a flag"
    WISH = "wish"  # "I'd like a flag", "I want to add a flag"
    QUESTION = "question"  # "is there a flag?"
    PURPOSE = "purpose"  # "read the code [in order to add a flag]"
    SUBJECT = "subject"  # "find a way [to add a flag]"
    SEQUEL = "sequel"  # "find a way to parse it [and add a flag]": an order, or more subject
    BAN = "ban"  # "don't add a flag"
    ASIDE = "aside"  # "if we add a flag"
    STATEMENT = "statement"  # "I added a flag"


@dataclass(eq=False)
class Clause:
    mood: Mood
    lead: list[Word]
    body: list[Word]
    acts: bool  # Whether the body starts with a verb that someone could be told to do.

    @property
    def words(self) -> list[Word]:
        return self.lead + self.body

    def quote(self, text: str) -> str:
        """Return the clause as it was typed, without the joint that ties it to the one before."""
        first = next((word for word in self.lead if word.tags.isdisjoint(JOINTS)), self.body[0])
        return text[first.start : self.body[-1].end]


class _Stretch(NamedTuple):
    """Words that may be a clause."""

    lead: list[Word]
    body: list[Word]
    tags: set[str]  # Those of the lead.
    acts: bool


JOINTS = frozenset({"comma", "and", "then", "but", "so", "to", "purpose", "by", "if"})
TELLING = (Mood.STATEMENT, Mood.ASIDE)
_LEADING = JOINTS | {"filler", "speaker", "you", "desire", "opener", "modal", "not", "number"}
_PADDING = frozenset({"filler", "number", "comma", "and", "but", "so", "then"})
_DETERMINERS = frozenset({"new", "old", "pronoun"})
_AFTER_A_VERB = _DETERMINERS | {"person", "inquiry", "preposition", "if", "opaque", "speaker"}
_INVERTING = ("is", "are", "does", "did", "was", "has", "can", "could", "would", "will", "should")


def read_clauses(text: str) -> list[Clause]:
    """Return the clauses of `text`, in order."""
    clauses: list[Clause] = []
    sentence: list[Word] = []
    for word in read_words(text):
        if "stop" in word.tags or "query" in word.tags:
            clauses += _read_sentence(sentence, is_query="query" in word.tags)
            sentence = []
        else:
            sentence.append(word)
    return clauses + _read_sentence(sentence, is_query=False)


def _read_sentence(sentence: list[Word], *, is_query: bool) -> list[Clause]:
    clauses: list[Clause] = []
    is_ordering = False
    for lead, body in _cut(sentence):
        previous = clauses[-1] if clauses else None
        tags = {tag for word in lead for tag in word.tags}
        if _is_unlisted_verb(body, tags):
            body[0] = body[0]._replace(verb="change")
        acts = _starts_with_verb(body, gerund=bool(previous or tags & {"opener", "not"}))
        stretch = _Stretch(lead, body, tags, acts)
        mood = _marked_mood(stretch, previous)
        if previous is None:
            mood = mood or (Mood.ORDER if acts and "not" not in tags else Mood.STATEMENT)
        elif mood is None:
            mood = _inherited_mood(stretch, previous, is_ordering=is_ordering)
        if mood:
            clauses.append(Clause(mood, lead, body, acts and mood not in (*TELLING, Mood.QUESTION)))
            is_ordering = is_ordering or mood in (Mood.ORDER, Mood.WISH)
        else:
            clauses[-1].body += lead + body
    if is_query and clauses and all(clause.mood in TELLING for clause in clauses):
        clauses[0].mood = Mood.QUESTION
    return clauses


def _cut(sentence: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """Cut before every word that could open a clause. Yield each piece's lead and body."""
    lead: list[Word] = []
    body: list[Word] = []
    for at, word in enumerate(sentence):
        if body and (_may_open(word, lead, body) or (word.verb and _runs_on(body, sentence, at))):
            yield lead, body
            lead, body = [], []
        if body or word.tags.isdisjoint(_LEADING):
            body.append(word)
        else:
            lead.append(word)
    if body:
        yield lead, body
    elif lead:
        yield lead[:-1], lead[-1:]


def _may_open(word: Word, lead: list[Word], body: list[Word]) -> bool:
    before = body[-1]
    if not word.tags.isdisjoint(JOINTS):
        return "then" not in word.tags or "aux" not in before.tags  # "It should then"
    if "speaker" in word.tags or "opener" in word.tags:
        # In "what we should add" and "do I need", the speaker belongs to the words before.
        is_inverted = "inquiry" in body[0].tags and len(body) < 4 and "speaker" not in word.tags
        is_bound = is_inverted or not before.tags.isdisjoint(("inquiry", "aux"))
        return not is_bound and word.lemma not in ("help", "mind")
    if word.lemma == "just":  # "Don't fix it just tell me"
        return any("not" in word.tags for word in lead)
    return word.lemma == "without" or ("capital" in word.tags and "filler" in word.tags)


def _runs_on(body: list[Word], sentence: list[Word], at: int) -> bool:
    """Spot an order that no punctuation sets off: "in cli.py add a flag"."""
    verb, before = sentence[at], body[-1]
    if verb.ending or at + 1 == len(sentence):
        return False
    after = sentence[at + 1]
    has_object = not after.tags.isdisjoint(_DETERMINERS) and after.lemma != "that"
    if "capital" in verb.tags:
        return has_object or "path" in before.tags
    if "preposition" in body[0].tags and before.tags.isdisjoint(("new", "old", "preposition")):
        return has_object or "path" in before.tags
    return has_object and "path" in before.tags and not verb.noun


def _is_unlisted_verb(body: list[Word], lead_tags: set[str]) -> bool:
    """Take an unknown word for a verb where only a verb would stand: "demote the warning"."""
    head = body[0]
    if head.verb or head.noun or head.tags or len(body) < 2 or lead_tags & {"to", "if", "comma"}:
        return False
    is_bare = head.lemma.isalpha() and not head.lemma.endswith(("s", "ed", "ing"))
    return is_bare and body[1].lemma in ("the", "a", "an", "it", "them", "this", "these", "all")


def _starts_with_verb(body: list[Word], *, gerund: bool) -> bool:
    """Tell "build the page" from "build fails" and from "search results are empty"."""
    head = body[0]
    if not head.verb or head.ending not in (("", "ing") if gerund else ("",)):
        return False
    if " " in head.lemma or head.verb in ("fix", "diagnose"):
        return True
    is_nounlike = "nounlike" in head.tags and head.verb not in ("study", "plan")
    if head.lemma in ("file", "code", "type", "output", "duplicate", "default"):  # As in tracebacks
        return len(body) > 1 and not body[1].tags.isdisjoint(_DETERMINERS)
    for word in body[1:4]:
        if "aux" in word.tags or _is_finite(word, body):
            return False
        if not word.tags.isdisjoint(_AFTER_A_VERB) and not ("opaque" in word.tags and is_nounlike):
            break
    return True


def _is_finite(word: Word, body: list[Word]) -> bool:
    """Tell "save failed" from "retry failed jobs"."""
    if word.ending == "ed" and "nounlike" in body[0].tags:
        rest = [later for later in body[1:5] if later.start > word.start]
        return not rest or "preposition" in rest[0].tags
    return "symptom" in word.tags and (word.ending == "s" or " " in word.lemma)


def _marked_mood(stretch: _Stretch, previous: Clause | None) -> Mood | None:
    """Return the mood that a stretch's own first words give it, if they do."""
    lead, _, tags, acts = stretch
    if _is_question(stretch, previous):
        return Mood.QUESTION
    asked = _mood_of_request(lead, previous)
    if "not" in tags and (asked or (acts and "speaker" not in tags)):
        return Mood.BAN
    if asked:
        return asked if acts else Mood.WISH
    if acts and ("purpose" in tags or {"so", "modal"} <= tags):
        return Mood.PURPOSE
    if "purpose" in tags or ("if" in tags and not (acts and "by" in tags)):
        return Mood.ASIDE
    return Mood.STATEMENT if tags & {"speaker", "you"} else None


def _mood_of_request(lead: list[Word], previous: Clause | None) -> Mood | None:
    """Read "please" and "I'd like you to" as orders, and "I'd like to" as a wish."""
    if any("opener" in word.tags for word in lead):
        return Mood.ORDER
    person = None
    for word in lead:
        if "if" in word.tags:
            return None
        is_desire = "desire" in word.tags and (person or not previous)
        if word.lemma in ("like", "love"):  # "I like it" asks for nothing.
            is_desire = any(other.lemma in ("would", "id", "wed") for other in lead)
        is_duty = person and word.lemma in ("should", "will", "shall") and person.lemma != "i"
        if is_desire or is_duty:
            return Mood.ORDER if any("you" in word.tags for word in lead) else Mood.WISH
        if "speaker" in word.tags or "you" in word.tags:
            person = word
    return None


def _is_question(stretch: _Stretch, previous: Clause | None) -> bool:
    lead, body, tags, _ = stretch
    if "puzzled" in body[0].tags:
        return True
    if previous and not tags & {"comma", "but", "so"}:
        return False
    words = lead + body[:2]
    at = next((n for n, word in enumerate(lead) if word.tags.isdisjoint(_PADDING)), len(lead))
    opening, following = words[at], words[at + 1 : at + 2]
    if opening.lemma == "which" or opening.lemma in ("any", "anything"):
        return not previous
    if "inquiry" in opening.tags or "opinion" in opening.tags:
        return not (following and "speaker" in following[0].tags and opening.lemma == "what")
    if opening.lemma in _INVERTING and following:
        return following[0].tags.isdisjoint(("symptom", "not", "desire")) and not stretch.acts
    return False


def _inherited_mood(stretch: _Stretch, previous: Clause, *, is_ordering: bool) -> Mood | None:
    """Read a stretch that takes its force from the clause before. None: it is part of that one."""
    _, body, tags, acts = stretch
    if not acts:
        if "so" in tags and is_ordering:
            return Mood.ASIDE
        has_verb = any("aux" in word.tags for word in body[:6]) and "new" not in body[0].tags
        return Mood.STATEMENT if "but" in tags or (has_verb and "to" not in tags) else None
    if "to" in tags or "by" in tags:
        return None if previous.mood in TELLING else _mood_after_to(stretch, previous)
    if body[0].ending:  # ", writing a plan"
        return Mood.SEQUEL if is_ordering and len(body) > 1 else None
    if previous.mood in TELLING and not is_ordering:
        return Mood.SEQUEL if tags & {"and", "but"} and "then" not in tags else Mood.ORDER
    return _mood_after_and(stretch, previous)


def _mood_after_to(stretch: _Stretch, previous: Clause) -> Mood | None:
    if "by" in stretch.tags:
        return Mood.SUBJECT if stretch.body[0].ending else None
    if stretch.body[0].ending:
        return None
    last = previous.body[-1]
    is_subject = last.noun in ("plan", "design") or last.tags & {"way", "not", "inquiry"}
    is_led = previous.mood in (Mood.QUESTION, Mood.SUBJECT, Mood.BAN)
    return Mood.SUBJECT if is_subject or is_led else Mood.PURPOSE


def _is_list_item(body: list[Word], verb: Word) -> bool:
    """Spot the noun in "research logging, cache invalidation and export formats"."""
    if verb.verb not in ("study", "tell", "plan") or body[0].verb in ("study", "tell", "plan"):
        return False
    after = body[1:2]
    has_object = after and (after[0].tags & _AFTER_A_VERB or after[0].noun in ("plan", "docs"))
    return "nounlike" in body[0].tags and not has_object


def _mood_after_and(stretch: _Stretch, previous: Clause) -> Mood | None:
    tags = stretch.tags
    if "then" not in tags and previous.acts and _is_list_item(stretch.body, previous.body[0]):
        return None
    if "and" not in tags or "then" in tags:
        return Mood.ORDER
    if previous.mood is Mood.BAN:
        return Mood.BAN if stretch.lead[-1].lemma in ("or", "nor") else Mood.ORDER
    if previous.mood in (Mood.SUBJECT, Mood.SEQUEL, Mood.QUESTION):
        return Mood.SEQUEL
    if previous.mood is Mood.PURPOSE and previous.body[0].verb not in ("study", "diagnose"):
        return Mood.PURPOSE if len(previous.body) == 1 else Mood.SEQUEL
    last = previous.body[-3:]
    if last[-1].verb and not last[-1].ending and any("speaker" in word.tags for word in last):
        return Mood.SUBJECT  # "Plan how we'd build and ship it"
    return Mood.WISH if previous.mood is Mood.WISH else Mood.ORDER
