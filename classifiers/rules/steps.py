"""What each clause asks for: its verb, read together with the verb's object."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from classifiers.rules.clauses import Clause, Mood, read_clauses
from classifiers.rules.things import brings_a_plan, kind_of, names_a_new_plan, place_of
from classifiers.rules.words import Word


class Step(StrEnum):
    NONE = "none"
    CHORE = "chore"  # "commit", "keep it short"
    COURTESY = "courtesy"  # "see the screenshot", "does that make sense?"
    STUDY = "study"
    ANSWER = "answer"
    PLAN = "plan"
    REVISE = "revise"
    CHANGE = "change"  # "add a flag", which may also be what a ticket is to say
    EXECUTE = "execute"  # "implement it"
    DIAGNOSE = "diagnose"
    FIX = "fix"
    SYMPTOM = "symptom"


@dataclass(slots=True, eq=False)
class Reading:
    """A clause and the step that it names. Its mood says whether that step is wanted."""

    clause: Clause
    verb: Word | None
    target: str  # The kind of the verb's object, or of a statement's subject.
    place: str  # The kind of document after "to", "in" or "from".
    tags: frozenset[str]  # The tags and the kinds of noun of its other words.
    step: Step = Step.NONE


# A ticket's first line: three words or more, no full stop, and a blank line before the rest.
_TITLE = re.compile(r"\s*(?=\S{1,80} \S{1,80} ).{9,160}[^\s.:,!](?= ?\r?\n\r?\n\s*\S)")
_FAULTS = ("fault", "issue")
_NEW_PLANS = ("new plan", "new design")
_STEP_OF_VERB = {
    "plan": Step.PLAN,
    "fix": Step.FIX,
    "diagnose": Step.DIAGNOSE,
    "chore": Step.CHORE,
    "execute": Step.EXECUTE,
    "begin": Step.EXECUTE,
}


def read_request(text: str) -> list[Reading]:
    """Work out the step that each clause of `text` names."""
    readings = []
    plan_in_view = False  # Whether "it" and "step 3" would be taken to mean a plan.
    title_end = title.end() if (title := _TITLE.match(text)) else 0
    for clause in read_clauses(text):
        reading = _parse(clause, plan_in_view=plan_in_view)
        if clause.end <= title_end and "line" not in reading.tags:
            reading.tags |= {"title"}
        reading.step = step = _step(reading)
        readings.append(reading)
        if clause.mood is Mood.ATTACHED:  # People attach all their notes to any request.
            plan_in_view = len(clause.body) == 1 and reading.target == "plan"
        elif step is Step.REVISE or not reading.tags.isdisjoint(("plan", "part")):
            plan_in_view = step not in (Step.EXECUTE, Step.PLAN)
        elif step in (Step.SYMPTOM, Step.DIAGNOSE):
            plan_in_view = False
    return readings


def words_in(readings: Iterable[Reading]) -> list[Word]:
    words: list[Word] = []
    for reading in readings:
        words += reading.clause.lead
        words += reading.clause.body
    return words


def _parse(clause: Clause, *, plan_in_view: bool) -> Reading:
    verb, rest = _verb_and_rest(clause)
    tags: set[str] = set()
    for word in clause.lead:
        tags |= word.tags
    for word in rest:
        tags |= word.tags
        tags.add(word.noun)
    if plan_in_view:
        tags.add("plan in view")
    if ("aux" in tags or "not" in tags) and _is_ongoing(rest):
        tags.add("ongoing")
    if ("plan" in tags or "issue" in tags) and names_a_new_plan(rest):
        tags.add("new plan")
    place = place_of(rest) if "into" in tags else ""
    return Reading(clause, verb, kind_of(rest), place, frozenset(tags))


def _verb_and_rest(clause: Clause) -> tuple[Word | None, list[Word]]:
    if not clause.acts:
        return None, clause.body
    verb, *rest = clause.body
    defers = verb.verb == "begin" or verb.lemma in ("try", "keep", "finish")
    if defers and rest and rest[0].verb and rest[0].ending == "ing":
        return rest[0], rest[1:]  # "Start planning"
    return verb, rest


def _is_ongoing(words: list[Word]) -> bool:
    """Spot "is showing", "not saving" and "keeps closing", which is how people describe a fault."""
    return any(
        ("aux" in first.tags or first.lemma == "not")
        and (second.ending == "ing" or second.lemma.endswith("ing"))
        for first, second in pairwise(words)
    )


def _step(reading: Reading) -> Step:
    verb, mood = reading.verb, reading.clause.mood
    if mood is Mood.ATTACHED:
        return Step.NONE
    if _is_courtesy(reading):
        return Step.COURTESY
    if verb is None:
        if mood is Mood.QUESTION:
            return _step_of_question(reading)
        return _step_of_wish(reading) if mood is Mood.WISH else _step_of_statement(reading)
    if (
        "new plan" in reading.tags
        and verb.lemma != "implement"
        and brings_a_plan(reading.clause.body)
    ):
        return Step.PLAN
    if verb.verb in ("study", "tell"):
        return _step_of_looking(reading, verb)
    if _moves_into_a_plan(reading, verb):
        return Step.REVISE
    on_paper = None if "enacting" in verb.tags else _step_on_paper(reading, verb)
    return on_paper or _step_of_action(reading, verb)


def _is_courtesy(reading: Reading) -> bool:
    """Spot what only points to the evidence, or invites questions. It says nothing of the work."""
    verb, rest = reading.verb, reading.clause.body[1:]
    if "courtesy" in reading.tags or (verb and "courtesy" in verb.tags):
        return True
    if verb is None or "glancing" not in verb.tags:
        return False
    return reading.target == "exhibit" or all("pronoun" in word.tags for word in rest)


def _step_of_looking(reading: Reading, verb: Word) -> Step:
    target = reading.target
    if verb.lemma in ("give me", "get me") and (target == "code" or "means" in reading.tags):
        return Step.CHANGE
    if target == "new plan" or ("drafting" in verb.tags and target in ("design", "new design")):
        return Step.PLAN
    examines = verb.verb == "study" or verb.lemma == "explain"
    if _seeks_a_cause(reading) or (examines and target in _FAULTS):
        return Step.DIAGNOSE
    return Step.STUDY if verb.verb == "study" else Step.ANSWER


def _seeks_a_cause(reading: Reading) -> bool:
    return "cause" in reading.tags or ("why" in reading.tags and "rationale" not in reading.tags)


def _moves_into_a_plan(reading: Reading, verb: Word) -> bool:
    """Tell "work that into the plan" from "work on the plan"."""
    if "moving" not in verb.tags or reading.place != "plan" or reading.target in ("plan", "part"):
        return False
    return "preposition" not in reading.clause.body[1].tags


def _step_on_paper(reading: Reading, verb: Word) -> Step | None:
    """Return the step of a verb that writes or edits a plan or a report, and not code."""
    kind, target, place = verb.verb, reading.target, reading.place
    if _writes_a_plan(reading, verb):
        return Step.PLAN
    if target == "report" and kind in ("make", "execute", "begin", "chore") and place != "plan":
        return Step.ANSWER
    if verb.lemma in ("make sure", "ensure", "note that") and "plan" in (target, place):
        return Step.REVISE
    if kind in ("make", "add", "edit", "change", "fix") and _edits_a_plan(reading, verb):
        return Step.REVISE
    writes_up = "writing_up" in verb.tags and target in ("it", "") and place != "docs"
    return Step.ANSWER if writes_up or (place == "report" and kind in ("make", "add")) else None


def _writes_a_plan(reading: Reading, verb: Word) -> bool:
    target, place = reading.target, reading.place
    if verb.verb == "fix" or (verb.lemma == "add" and place == "plan"):
        return False
    if target in _NEW_PLANS or (
        target == "plan" and verb.lemma == "put" and "path" in reading.tags
    ):
        return True
    if verb.verb == "make" and target in ("plan", "issue", "design", "part"):
        return verb.lemma != "make"  # "Write the plan", but not "make the plan shorter".
    if "writing_up" in verb.tags and any(w.lemma in ("wed", "step") for w in reading.clause.body):
        return True  # "Write up how we'd do it"
    if "writing_up" in verb.tags and "plan" in reading.tags and place != "plan":
        return True  # "Write that up as the migration plan"
    if verb.lemma == "break" and place == "part":
        return target in ("", "code") and "plan in view" not in reading.tags
    return place == "new plan" and verb.verb in ("make", "add", "edit", "change")


def _edits_a_plan(reading: Reading, verb: Word) -> bool:
    things = {reading.target, reading.place}
    edits_text = verb.verb in ("add", "edit")
    if "plan" in things:  # "Fix the bugs in TODO.md" means the bugs that it lists.
        is_listed = reading.target in (*_FAULTS, "piece", "part", "it") or "number" in reading.tags
        return verb.verb != "fix" or not is_listed
    if "replanning" in verb.tags:
        return reading.target not in ("code", "docs") and not _names_a_source_file(reading)
    if edits_text and ("part" in things or ("issue" in things and "removing" not in verb.tags)):
        return True
    if "plan in view" in reading.tags:
        is_implied = "it" in things or len(reading.clause.body) == 1
        return bool(things & {"piece", "part"}) or (is_implied and verb.verb != "change")
    return verb.lemma == "update" and reading.target == "piece"


def _names_a_source_file(reading: Reading) -> bool:
    return any("path" in word.tags and word.noun == "code" for word in reading.clause.body)


def _step_of_action(reading: Reading, verb: Word) -> Step:
    target = reading.target
    if target in _FAULTS and "removing" in verb.tags:
        return Step.FIX
    if verb.lemma in ("get", "make") and "cured" in reading.clause.body[-1].tags:
        return Step.FIX  # "Get the tests passing"
    if verb.lemma == "build" and target in ("it", "plan", "new plan"):
        return Step.PLAN if target == "new plan" else Step.EXECUTE
    if verb.lemma in ("do", "work", "pick", "apply") and target in ("", "code", "docs"):
        return Step.CHANGE  # Too weak to mean that a plan is to be carried out.
    return _STEP_OF_VERB.get(verb.verb, Step.CHANGE)


def _step_of_question(reading: Reading) -> Step:
    opens_with_can = any(word.lemma in ("can", "could") for word in reading.clause.lead)
    if opens_with_can and "speaker" not in reading.tags:  # "Can the header be sticky?"
        return Step.REVISE if reading.target == "plan" else Step.CHANGE
    return Step.DIAGNOSE if _seeks_a_cause(reading) else Step.ANSWER


def _step_of_wish(reading: Reading) -> Step:
    body, target = reading.clause.body, reading.target
    if target in _NEW_PLANS or brings_a_plan(body) or _is_a_plans_title(reading):
        return Step.PLAN
    if target == "plan":  # "I want the plan", or "I want the plan shorter".
        return Step.PLAN if body[-1].noun == "plan" else Step.REVISE
    if target == "report" or "inquiry" in body[0].tags:
        return Step.ANSWER
    if target == "cause":
        return Step.DIAGNOSE
    is_addition = target == "docs" or "new" in body[0].tags  # "I want a page for failed jobs"
    if target in _FAULTS or ("symptom" in reading.tags and not is_addition):
        return Step.FIX
    return Step.NONE if body[0].tags & {"opener", "filler", "preposition"} else Step.CHANGE


def _is_a_plans_title(reading: Reading) -> bool:
    """Spot "new ticket:" and "rollout plan for the new prices"."""
    words = reading.clause.words
    if reading.target == "new plan" and len(words) <= 2:
        return True
    named = any(word.noun == "plan" and after.lemma == "for" for word, after in pairwise(words[:4]))
    is_fragment = "old" not in words[0].tags and reading.tags.isdisjoint(("aux", "path", "speaker"))
    return named and is_fragment and reading.clause.mood is not Mood.ASIDE


def _step_of_statement(reading: Reading) -> Step:
    target, tags = reading.target, reading.tags
    if target in ("plan", "issue", "part") and tags & {"requirement", "outdated"}:
        return Step.REVISE
    if reading.place == "plan" and "requirement" in tags:  # "That should go into the plan"
        return Step.REVISE
    if _is_a_plans_title(reading) or {"purpose", "new plan"} <= tags:
        return Step.PLAN  # "With the aim of a plan"
    if "requirement" in tags and not {"symptom", "mismatch"} <= tags:
        return Step.CHANGE
    # Nobody reports what a call returns unless it is wrong.
    is_result = "call" in reading.clause.body[0].tags and len(reading.clause.body) > 1
    return Step.SYMPTOM if is_result or tags & {"symptom", "cause", *_FAULTS} else Step.NONE
