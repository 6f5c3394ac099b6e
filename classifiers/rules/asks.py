"""Which of a request's clauses are asks, and which ask goes furthest."""

from collections.abc import Sequence
from itertools import pairwise

from classifiers.rules.clauses import ASKING, TELLING, Mood
from classifiers.rules.steps import Reading, Step

_NEVER_ASKED = (Step.NONE, Step.CHORE, Step.COURTESY, Step.SYMPTOM)
_LOOKING = (Step.STUDY, Step.ANSWER, Step.DIAGNOSE)
_PAPERWORK = (Step.PLAN, Step.REVISE)
_FURTHEST_FIRST = (Step.EXECUTE, Step.FIX, Step.DIAGNOSE, Step.CHANGE, Step.ANSWER, Step.STUDY)


def find_asks(readings: Sequence[Reading]) -> list[Reading]:
    """Return the clauses that name a step which the writer wants taken."""
    asks: list[Reading] = []
    for reading in readings:
        if _is_wanted(reading, asks[-1] if asks else None):
            asks.append(reading)
    return asks


def _is_wanted(reading: Reading, last: Reading | None) -> bool:
    mood, step = reading.clause.mood, reading.step
    if step in _NEVER_ASKED or _is_put_off(reading):
        return False
    if mood in (Mood.PURPOSE, Mood.SEQUEL):
        return _follows(reading, last)
    return mood in ASKING or (mood in TELLING and step is Step.PLAN)


def _is_put_off(reading: Reading) -> bool:
    """Tell "we'll build it later" and "let's eventually move" from "make it load later"."""
    if reading.clause.mood is Mood.WISH or reading.step is Step.EXECUTE:
        return "later" in reading.tags
    return any("later" in word.tags for word in reading.clause.lead)


def _follows(reading: Reading, last: Reading | None) -> bool:
    """Tell the next step ("research X to write a plan") from a goal ("write a plan to fix X")."""
    step = reading.step
    if last is None:
        return step in _PAPERWORK or step in _LOOKING
    if step in _PAPERWORK:
        return last.step not in (Step.CHANGE, Step.EXECUTE) or last.clause.mood is Mood.WISH
    if step in _LOOKING:
        return last.step in _LOOKING
    is_sequel = reading.clause.mood is Mood.SEQUEL
    if step is Step.FIX and reading.clause.body[0].ending:  # "The next steps (fixing it)"
        return False
    if step is Step.EXECUTE and is_sequel and reading.target in ("it", "plan", "new plan"):
        return True
    if last.step in _PAPERWORK:  # "In order to plan and implement"
        return step in (Step.EXECUTE, Step.FIX) and len(last.clause.body) == 1
    return step is Step.FIX or (step is Step.EXECUTE and not is_sequel)


def furthest(readings: Sequence[Reading], asks: Sequence[Reading]) -> Reading | None:
    """Return the clause that goes furthest. With no ask, a symptom or a requirement is the ask."""
    if paper := next((ask for ask in asks if ask.step in _PAPERWORK), None):
        return next((ask for ask in asks if _goes_beyond(ask, paper)), paper)
    if asks:
        firm = [ask for ask in asks if ask.clause.mood is not Mood.WISH]
        if any(ask.step is Step.ANSWER or ask is asks[-1] for ask in firm):
            # "I want to add search. What are the options?" only asks for the options.
            asks = firm
        return min(asks, key=lambda ask: _FURTHEST_FIRST.index(ask.step))
    return _implied_ask(readings)


def _implied_ask(readings: Sequence[Reading]) -> Reading | None:
    # "It should retry [if the call fails]" reports no failure.
    conditions = {
        after
        for before, after in pairwise(readings)
        if before.step is Step.CHANGE and after.clause.mood is Mood.ASIDE
    }
    told = {
        r.step: r for r in reversed(readings) if r.clause.mood in TELLING and r not in conditions
    }
    chores = (r for r in readings if r.clause.mood in (Mood.ORDER, Mood.WISH) and r.verb)
    implied = (told[step] for step in (Step.REVISE, Step.SYMPTOM, Step.CHANGE) if step in told)
    return next(implied, None) or next(chores, None)


def _goes_beyond(ask: Reading, paper: Reading) -> bool:
    """Tell work that is ordered along with a plan from work that the plan is only to describe."""
    if ask.clause.end < paper.clause.end:
        is_work = ask.step in (Step.EXECUTE, Step.FIX) and paper.step is Step.REVISE
        return is_work and ask.clause.mood is Mood.ORDER
    if len(paper.clause.body) == 1 and "and" in ask.tags and ask.step is Step.CHANGE:
        return paper.step is Step.PLAN  # "Design and build"
    if ask.step in (Step.FIX, Step.CHANGE):
        is_next = "then" in ask.tags or ask.clause.body[0].verb == "begin"
        return is_next and (ask.step is Step.FIX or ask.target == "it")
    return ask.step is Step.EXECUTE
