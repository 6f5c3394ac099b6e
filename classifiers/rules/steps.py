"""What each clause asks for: its verb, read together with the verb's object."""

from enum import StrEnum
from typing import NamedTuple

from classifiers.rules.clauses import Clause, Mood, read_clauses
from classifiers.rules.things import brings_a_plan, kind_of, names_a_new_plan, place_of
from classifiers.rules.words import Word


class Step(StrEnum):
    NONE = "none"
    CHORE = "chore"  # "commit", "keep it short"
    STUDY = "study"
    ANSWER = "answer"
    PLAN = "plan"
    REVISE = "revise"
    CHANGE = "change"  # "add a flag", which may also be what a ticket is to say
    EXECUTE = "execute"  # "implement it"
    DIAGNOSE = "diagnose"
    FIX = "fix"
    SYMPTOM = "symptom"


class Reading(NamedTuple):
    """A clause and the step that it names. Its mood says whether that step is wanted."""

    clause: Clause
    step: Step
    verb: Word | None
    target: str  # The kind of the verb's object, or of a statement's subject.
    place: str  # The kind of document after "to", "in" or "from".
    tags: frozenset[str]  # The tags and the kinds of noun of all its words.


_NEW_PLANS = ("new plan", "new design")
_FAULTY = frozenset({"symptom", "cause", "fault", "issue"})
_EDITING = ("make", "add", "edit", "change", "fix")
_REMOVING = ("remove", "eliminate", "get rid of", "stop", "clean up", "clear", "kill", "prevent")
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
    for clause in read_clauses(text):
        verb, rest = _verb_and_rest(clause)
        words = clause.words
        tags = frozenset([word.noun for word in words]).union(*[word.tags for word in words])
        if "plan" in tags and names_a_new_plan(rest):
            tags |= {"new plan"}
        if plan_in_view:
            tags |= {"plan in view"}
        reading = Reading(clause, Step.NONE, verb, kind_of(rest), place_of(rest), tags)
        if verb is None:
            step = _step_without_verb(reading)
        elif "new plan" in tags and verb.lemma != "implement" and brings_a_plan(rest):
            step = Step.PLAN
        elif verb.verb in ("study", "tell"):
            step = _step_of_looking(reading, verb)
        else:
            step = _step_on_paper(reading, verb, plan_in_view) or _step_of_action(reading, verb)
        readings.append(Reading(clause, step, *reading[2:]))
        if step is Step.REVISE or not tags.isdisjoint(("plan", "part")):
            plan_in_view = step not in (Step.EXECUTE, Step.PLAN)
    return readings


def _verb_and_rest(clause: Clause) -> tuple[Word | None, list[Word]]:
    if not clause.acts:
        return None, clause.body
    verb, *rest = clause.body
    defers = verb.verb == "begin" or verb.lemma in ("try", "keep", "finish")
    if defers and rest and rest[0].verb and rest[0].ending == "ing":
        return rest[0], rest[1:]  # "Start planning"
    return verb, rest


def _seeks_a_cause(reading: Reading) -> bool:
    return "cause" in reading.tags or ("why" in reading.tags and "rationale" not in reading.tags)


def _step_of_looking(reading: Reading, verb: Word) -> Step:
    drafts = verb.lemma in ("give me", "get me", "work out", "figure out", "lay out")
    if reading.target == "new plan" or (drafts and reading.target.endswith("design")):
        return Step.PLAN
    if _seeks_a_cause(reading) or (reading.target in ("fault", "issue") and verb.lemma != "list"):
        return Step.DIAGNOSE
    return Step.STUDY if verb.verb == "study" else Step.ANSWER


def _step_on_paper(reading: Reading, verb: Word, plan_in_view: bool) -> Step | None:
    """Return the step of a verb that writes or edits a plan or a report, and not code."""
    kind, target, place = verb.verb, reading.target, reading.place
    if verb.lemma in ("work", "apply", "take", "push") and place == "plan" and target != "part":
        return (
            Step.REVISE if target != "plan" and "into" not in reading.clause.body[1].tags else None
        )
    if verb.lemma in ("make sure", "ensure") and target == "plan":
        return Step.REVISE
    if verb.lemma in ("implement", "execute", "apply", "use", "follow", "carry out", "ship", "try"):
        return None
    if target in _NEW_PLANS and kind != "fix":
        return Step.PLAN
    if target == "report" and kind in ("make", "execute", "begin", "chore") and place != "plan":
        return Step.ANSWER
    if kind == "make" and target in ("plan", "issue", "design", "part") and verb.lemma != "build":
        return Step.REVISE if verb.lemma == "make" else Step.PLAN
    if kind not in _EDITING or verb.lemma == "build":
        return None
    if place == "new plan":
        return Step.PLAN
    if _edits_a_plan(reading, verb, plan_in_view):
        return Step.REVISE
    return Step.ANSWER if place == "report" and kind in ("make", "add") else None


def _edits_a_plan(reading: Reading, verb: Word, plan_in_view: bool) -> bool:
    things = {reading.target, reading.place}
    if reading.target == "plan" or (reading.place == "plan" and verb.verb != "fix"):
        return True
    if "issue" in things and verb.verb in ("add", "edit") and verb.lemma not in _REMOVING:
        return True
    if verb.lemma in ("revise", "amend", "replan", "re-plan", "rescope"):
        return reading.target not in ("code", "docs")
    if verb.verb not in ("add", "edit") and not plan_in_view:
        return False
    is_implied = things & {"it", "piece"} or len(reading.clause.body) == 1
    return "part" in things or (plan_in_view and bool(is_implied))


def _step_of_action(reading: Reading, verb: Word) -> Step:
    if reading.target in ("fault", "issue") and verb.lemma in _REMOVING:
        return Step.FIX
    if verb.lemma in ("get", "make") and "cured" in reading.clause.body[-1].tags:
        return Step.FIX  # "Get the tests passing"
    if verb.lemma == "build" and reading.target in ("it", "plan"):
        return Step.EXECUTE
    if verb.lemma in ("do", "work", "pick") and reading.target in ("", "code"):
        return Step.CHANGE
    return _STEP_OF_VERB.get(verb.verb, Step.CHANGE)


def _step_without_verb(reading: Reading) -> Step:
    clause, tags = reading.clause, reading.tags
    if clause.mood is Mood.QUESTION:
        # "Can the header be sticky?" proposes a change.
        proposes = any(word.lemma in ("can", "could") for word in clause.lead)
        if proposes and not any("speaker" in word.tags for word in clause.lead):
            return Step.REVISE if reading.target == "plan" else Step.CHANGE
        return Step.DIAGNOSE if _seeks_a_cause(reading) else Step.ANSWER
    if clause.mood is Mood.WISH:
        return _step_of_wish(reading)
    if reading.target in ("plan", "part") and tags & {"requirement", "outdated"}:
        return Step.REVISE
    if reading.target == "new plan" and len(clause.words) <= 2:
        return Step.PLAN  # A heading: "New ticket:"
    if "requirement" in tags and "symptom" not in tags:
        return Step.CHANGE
    return Step.SYMPTOM if tags & _FAULTY else Step.NONE


def _step_of_wish(reading: Reading) -> Step:
    first = reading.clause.body[0]
    if reading.target in _NEW_PLANS or brings_a_plan(reading.clause.body):
        return Step.PLAN
    if reading.target == "plan":
        return Step.REVISE
    if reading.target == "report" or "inquiry" in first.tags:
        return Step.ANSWER
    if reading.target == "cause":
        return Step.DIAGNOSE
    if reading.target in ("fault", "issue") or "symptom" in reading.tags:
        return Step.FIX
    return Step.NONE if first.tags & {"opener", "filler", "preposition"} else Step.CHANGE
