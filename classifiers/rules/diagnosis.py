"""Does a debugging request want the fault fixed, or only explained?"""

from classifiers.rules.clauses import Mood
from classifiers.rules.evidence import Evidence
from classifiers.rules.languages import only_asks_why
from classifiers.rules.steps import Reading, Step

_CHANGING = (Step.FIX, Step.CHANGE, Step.EXECUTE)
_INQUIRING = ("investigate", "look into", "dig into", "explain", "research", "analyze", "analyse")
_MENDING = ("debug", "troubleshoot")  # People who say these expect to end up with a fix.


def asks_only_for_diagnosis(text: str) -> bool:
    """Tell whether `text` asks for a cause, or forbids changes, and nowhere asks for a fix.

    A bare symptom or a pasted error is taken to want a fix.
    """
    return wants_only_diagnosis(Evidence.of(text))


def wants_only_diagnosis(evidence: Evidence) -> bool:
    """Do as `asks_only_for_diagnosis`, for a request that has been read already."""
    if evidence.is_foreign:
        return only_asks_why(evidence.cues)
    readings, asks = evidence.readings, evidence.asks
    if any(ask.step in _CHANGING for ask in asks):
        return False
    return any(map(_forbids_changes, readings)) or any(map(_inquires, asks))


def _inquires(ask: Reading) -> bool:
    verb = ask.verb.lemma if ask.verb else ""
    if verb in _MENDING:
        return False
    return ask.step is Step.DIAGNOSE or verb in _INQUIRING


def _forbids_changes(reading: Reading) -> bool:
    """Tell "don't change anything" from "don't change the API", which only limits the fix."""
    if "hands_off" in reading.tags:
        return True
    if reading.clause.mood is not Mood.BAN or reading.step not in (*_CHANGING, Step.CHORE):
        return False
    rest = {word.lemma for word in reading.clause.body[1:]}
    is_total = rest <= {"it", "this"} or rest & {"anything", "code", "file", "yet", "change"}
    return reading.step is Step.FIX or bool(is_total)
