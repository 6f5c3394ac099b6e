"""Splitting a request into clauses, and telling the ones that ask from the ones that do not.

A stretch's first words may mark its mood ("please", "don't", "why"). If they do not, it takes its
force from the clause before, or is no clause at all, like the end of "compare Redis and Postgres".
"""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise, takewhile

from classifiers.rules.stretches import AFTER_A_VERB, JOINTS, Stretch, cut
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
    ATTACHED = "attached"  # "[@cli.py @TODO.md] add a flag"


ASKING = (Mood.ORDER, Mood.WISH, Mood.QUESTION)
TELLING = (Mood.STATEMENT, Mood.ASIDE)
_OPENINGS = frozenset({"inquiry", "opener", "speaker", "old", "new", "filler", "desire"})
_ENDS_A_SENTENCE = frozenset({"stop", "query", "line"})
_PADDING = frozenset({"filler", "number", "comma", "and", "but", "so", "then"})


@dataclass(eq=False)
class Clause:
    mood: Mood
    lead: list[Word]
    body: list[Word]
    acts: bool  # Whether the body starts with the verb of something to do, or not to do.

    @property
    def words(self) -> list[Word]:
        return self.lead + self.body

    @property
    def start(self) -> int:
        """Where the clause starts in the request, after the joint that ties it to the last."""
        return next((w for w in self.lead if w.tags.isdisjoint(JOINTS)), self.body[0]).start

    @property
    def end(self) -> int:
        return self.body[-1].end


def read_clauses(text: str) -> list[Clause]:
    """Return the clauses of `text`, in order."""
    clauses: list[Clause] = []
    sentence: list[Word] = []
    for word in read_words(text):
        if word.tags.isdisjoint(_ENDS_A_SENTENCE):
            sentence.append(word)
        elif "line" not in word.tags:
            clauses += _read_sentence(sentence, is_query="query" in word.tags)
            sentence = []
        else:
            clauses += _read_sentence(sentence, is_query=False)
            clauses.append(Clause(Mood.STATEMENT, [], [word], acts=False))
            sentence = []
    clauses += _read_sentence(sentence, is_query=False)
    _retell_steps(clauses)
    return clauses


def _retell_steps(clauses: list[Clause]) -> None:
    """Under "Steps to reproduce", "create a file" tells what the writer did."""
    field = ""
    for clause in clauses:
        if "field" in clause.body[0].tags:
            field = clause.body[0].lemma
        elif field == "<steps field>" and all("opener" not in w.tags for w in clause.lead):
            clause.mood, clause.acts = Mood.STATEMENT, False


def _read_sentence(sentence: list[Word], *, is_query: bool) -> list[Clause]:
    """Set the files that are only attached apart from the words that they stand around."""
    if not sentence:
        return []
    if not (_is_mention(sentence[0]) or _is_mention(sentence[-1])):
        return _read_stretches(sentence, is_query=is_query)
    start, end = _attached(sentence), len(sentence)
    if (trailing := len(list(takewhile(_is_mention, reversed(sentence[start:]))))) > 2:
        end -= trailing - 1  # The first may be the object of the words before.
    before, after = (
        [Clause(Mood.ATTACHED, [], files, acts=False)] if files else []
        for files in (sentence[:start], sentence[end:])
    )
    return before + _read_stretches(sentence[start:end], is_query=is_query) + after


def _is_mention(word: Word) -> bool:
    return "mention" in word.tags


def _attached(sentence: list[Word]) -> int:
    """Count the mentions that open "@a.py @b.py rename it", but not "@a.py is broken"."""
    count = len(list(takewhile(_is_mention, sentence)))
    if count != 1 or len(sentence) == 1:
        return count
    after = sentence[1]
    return int(bool(after.verb and not after.ending) or not after.tags.isdisjoint(_OPENINGS))


def _read_stretches(sentence: list[Word], *, is_query: bool) -> list[Clause]:
    clauses: list[Clause] = []
    is_ordering = False
    for stretch in cut(sentence):
        mood: Mood | None
        if _is_question(stretch, is_first=not clauses, is_query=is_query):
            mood = Mood.QUESTION
        elif not clauses:
            unmarked = Mood.ORDER if stretch.acts else Mood.STATEMENT
            mood = _marked_mood(stretch, is_first=True) or unmarked
        else:
            mood = _marked_mood(stretch, is_first=False)
            mood = mood or _inherited_mood(stretch, clauses[-1], is_ordering=is_ordering)
        if mood:
            acts = stretch.acts and mood not in (*TELLING, Mood.QUESTION)
            clauses.append(Clause(mood, stretch.lead, stretch.body, acts))
            is_ordering = is_ordering or mood in (Mood.ORDER, Mood.WISH)
        else:
            clauses[-1].body += stretch.lead + stretch.body
    if is_query and clauses and all(clause.mood in TELLING for clause in clauses):
        clauses[0].mood = Mood.QUESTION
    elif len(clauses) == 1 and _is_a_polite_fragment(clauses[0], sentence):
        clauses[0].mood = Mood.WISH
    return clauses


def _is_a_polite_fragment(clause: Clause, sentence: list[Word]) -> bool:
    """Spot "tooltips on the icons, please"."""
    is_fragment = clause.mood is Mood.STATEMENT and all("aux" not in w.tags for w in sentence)
    return is_fragment and sentence[-1].lemma in ("please", "pls", "plz")


def _is_question(stretch: Stretch, *, is_first: bool, is_query: bool) -> bool:
    lead, body, tags, _ = stretch
    if "puzzled" in body[0].tags and "you" not in tags:
        return True
    if not (is_first or tags & {"comma", "but", "so"} or (is_query and "and" in tags)):
        return False
    at = 0
    while at < len(lead) and not lead[at].tags.isdisjoint(_PADDING):
        at += 1
    opening, *following = (lead + body[:2])[at : at + 2]
    if opening.lemma == "which":
        return (is_first and (is_query or "aux" not in body[0].tags)) or "and" in tags
    if opening.lemma in ("any", "anything"):
        return is_first and is_query
    if "inquiry" in opening.tags or "opinion" in opening.tags:
        # "What we have is slow" is no question.
        return not (opening.lemma == "what" and following and "speaker" in following[0].tags)
    if "inverting" in opening.tags and following and (is_query or "comma" not in tags):
        subject = following[0]
        is_verb = subject.verb and not (subject.ending == "ing" and "modal" in opening.tags)
        return not is_verb and subject.tags.isdisjoint(("symptom", "not", "desire"))
    return False


def _marked_mood(stretch: Stretch, *, is_first: bool) -> Mood | None:
    """Return the mood that a stretch's own lead gives it, if it does."""
    _, _, tags, acts = stretch
    asked = _mood_of_request(stretch, is_first=is_first)
    if "not" in tags and (asked or (acts and "speaker" not in tags)):
        return Mood.BAN
    if asked:
        return asked if acts else Mood.WISH
    fronted = is_first and [word.lemma for word in stretch.lead] == ["to"]  # "To start, look"
    if acts and ("purpose" in tags or {"so", "modal"} <= tags or fronted):
        return Mood.PURPOSE
    if "purpose" in tags or ("if" in tags and not (acts and "by" in tags)):
        return Mood.ASIDE
    # "Put the bugs [we found] into the ticket" is one clause.
    is_relative = not is_first and len(stretch.lead) == 1 and stretch.body[0].ending == "ed"
    return Mood.STATEMENT if tags & {"speaker", "you"} and not is_relative else None


def _mood_of_request(stretch: Stretch, *, is_first: bool) -> Mood | None:
    """Read "please" and "I'd like you to" as orders, and "I'd like to" as a wish."""
    if "opener" in stretch.tags:
        # "Try to save" is an order, and "when I try to save" is not.
        is_attempt = any(
            "speaker" in word.tags and after.lemma in ("try to", "try and")
            for word, after in pairwise(stretch.lead)
        )
        return None if is_attempt else Mood.ORDER
    person = before = ""
    for word in stretch.lead:
        if "if" in word.tags:
            return None
        if "speaker" in word.tags or "you" in word.tags:
            person = word.lemma
        if word.lemma in ("like", "love"):  # "I like it" asks for nothing.
            asks = before in ("would", "id", "wed")
        elif word.lemma in ("should", "will", "shall"):  # Nor does "I will do it".
            asks = person not in ("", "i")
        else:
            asks = "desire" in word.tags and bool(person or is_first)
        if asks:
            return Mood.ORDER if "you" in stretch.tags else Mood.WISH
        if "filler" not in word.tags:
            before = word.lemma
    return None


def _inherited_mood(stretch: Stretch, previous: Clause, *, is_ordering: bool) -> Mood | None:
    """Read a stretch that takes its force from the clause before. None: it is part of that one."""
    _, body, tags, acts = stretch
    if not acts:
        if "so" in tags and is_ordering:
            return Mood.ASIDE
        has_verb = any("aux" in word.tags for word in body[:6]) and "new" not in body[0].tags
        return Mood.STATEMENT if "but" in tags or (has_verb and "to" not in tags) else None
    if "to" in tags or "by" in tags:
        return None if previous.mood in TELLING else _mood_after_to(stretch, previous)
    if body[0].ending:  # "Read the code, writing a plan"
        return Mood.SEQUEL if is_ordering and len(body) > 1 else None
    if _continues_a_list(stretch, previous):
        return None
    if previous.mood in TELLING and not is_ordering:
        return Mood.SEQUEL if tags & {"and", "but"} and "then" not in tags else Mood.ORDER
    return (
        _mood_after_and(stretch, previous) if "and" in tags and "then" not in tags else Mood.ORDER
    )


def _mood_after_to(stretch: Stretch, previous: Clause) -> Mood | None:
    if "by" in stretch.tags:
        return Mood.SUBJECT if stretch.body[0].ending else None
    wants_a_thing = previous.mood is Mood.WISH and not previous.acts
    if stretch.body[0].ending or (wants_a_thing and "old" in previous.body[0].tags):
        return None  # "I want the plan to cover backups"
    last = previous.body[-1]
    is_goal = last.noun in ("plan", "design", "issue") and previous.body[0].verb != "study"
    is_subject = is_goal or last.tags & {"way", "not", "inquiry"}
    is_led = previous.mood in (Mood.QUESTION, Mood.SUBJECT, Mood.BAN)
    return Mood.SUBJECT if is_subject or is_led else Mood.PURPOSE


def _continues_a_list(stretch: Stretch, previous: Clause) -> bool:
    """Spot the end of "that I can start and stop" and of "research logging and export formats"."""
    verb, (head, *rest) = previous.body[0].verb, stretch.body
    if previous.mood in TELLING:
        return bool(verb) and len(previous.body) == 1 and "comma" not in stretch.tags
    listing = ("study", "tell", "plan")
    if "then" in stretch.tags or not previous.acts or verb not in listing or head.verb in listing:
        return False
    has_object = rest and (rest[0].tags & AFTER_A_VERB or rest[0].noun in ("plan", "docs"))
    return "nounlike" in head.tags and not has_object


def _mood_after_and(stretch: Stretch, previous: Clause) -> Mood:
    if previous.mood is Mood.BAN:
        return Mood.BAN if stretch.lead[-1].lemma in ("or", "nor") else Mood.ORDER
    if previous.mood in (Mood.SUBJECT, Mood.SEQUEL, Mood.QUESTION):
        return Mood.SEQUEL
    if previous.mood is Mood.PURPOSE and previous.body[0].verb not in ("study", "diagnose"):
        return Mood.PURPOSE if len(previous.body) == 1 else Mood.SEQUEL
    last = previous.body[-1]
    if last.verb and not last.ending and any(word.lemma == "how" for word in previous.body[-4:]):
        return Mood.SEQUEL  # "Plan how we'd build and ship it"
    return Mood.WISH if previous.mood is Mood.WISH and previous.acts else Mood.ORDER
