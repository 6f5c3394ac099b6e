"""What one sentence, or the value after a label such as "Verdict:", says about merging."""

import re
from typing import NamedTuple

from classifiers.judgments.review import wording
from classifiers.judgments.review.record import Verdict

_MAX_VALUE = 400
_DECORATION = re.compile(r"(?:[✅❌(\[\s—–:,>]|- |x\]|(?:i |we )?recommend |i |we )*")
_QUOTED_WORD = re.compile(r"^\W{0,3}[`\"']([A-Za-z_ -]{2,30})[`\"']")
_CHANGED_TO = re.compile(r"^.{0,40}(?:→|->) ?(?=\W{0,3}[A-Z_ ]{4,30}$)")
_BUT = re.compile(r"\b(?:but|though) (?!this|it)")
_FAILS_A_PART = re.compile(r"❌|quality\W+fail|(?:[,;]| but) fail\b")
_VALUES = {
    Verdict.NEEDS_DISCUSSION: wording.UNDECIDED,
    Verdict.CHANGES_REQUESTED: wording.NO,
    Verdict.APPROVED: wording.YES,
}


class Stance(NamedTuple):
    verdict: Verdict
    firm: bool = True  # False for "pass", a tick or praise, which may be about one check alone.
    conditional: bool = False  # An approval that waits for a fix, and so requests changes.

    @property
    def approves(self) -> bool:
        return self.verdict is Verdict.APPROVED


def stance_of_value(text: str, *, asked: bool) -> Stance | None:
    """Read what follows a label. `asked` says that a verdict is due, so that "pass" is one."""
    text = _CHANGED_TO.sub("", _QUOTED_WORD.sub(r"\1", text[:_MAX_VALUE]))
    words = wording.words_of(wording.sentences(text)[0])
    if wording.MENU.search(words) or words.startswith(("<", "{", "$")) or words.endswith("?"):
        return None
    bare = _DECORATION.sub("", words, count=1)
    for verdict, pattern in _VALUES.items():
        if found := pattern.match(bare):
            return _qualified(Stance(verdict, firm=asked or not found["weak"]), words)
    if said := stance_of_sentence(words):
        return said._replace(firm=said.firm or (asked and not said.approves))
    refuses = "❌" in words or (
        asked and re.match(r"(?:no|false|not yet|not quite|almost)(?:$| ?[^\w\s-])", bare)
    )
    if refuses or _affirms(wording.CHANGES, words):
        return Stance(Verdict.CHANGES_REQUESTED, firm=asked)
    if asked and re.search(r"^(?:yes|true)\b|^$|(?:[,;:—–|]|quality) approved?(?:$| with)", bare):
        return _qualified(Stance(Verdict.APPROVED), words) if words else None
    ticked = words.startswith("✅") or re.match(r"spec\b.{0,20}(?:✅|pass)", words)
    return _qualified(Stance(Verdict.APPROVED, firm=False), words) if ticked else None


def stance_of_sentence(words: str) -> Stance | None:
    """Read one sentence, which comes from `words_of`."""
    if wording.MENU.search(words) or words.endswith("?"):
        return None
    if _holds_back(words) and not wording.DOUBT.search(words):
        return Stance(Verdict.CHANGES_REQUESTED)
    if wording.DOUBT.search(words) and not wording.OPTIONAL.search(words):
        return Stance(Verdict.NEEDS_DISCUSSION, firm="decision" not in words)
    if _requests(words):
        return Stance(Verdict.CHANGES_REQUESTED, firm=False)
    approves = _affirms(wording.APPROVAL, words)
    if not (approves or wording.PRAISE.search(words)):
        return None
    # In "LGTM, but the token leaks" the approval is no firmer than praise is.
    reserved = _BUT.search(words) and not wording.OPTIONAL.search(words)
    return _qualified(Stance(Verdict.APPROVED, firm=approves and not reserved), words)


def objects(text: str) -> bool:
    """Tell whether any sentence of `text` speaks of something that is still in the way."""
    said = map(wording.words_of, wording.sentences(text))
    firm = (each for each in said if not (wording.SLIGHT.search(each) or wording.PAST.search(each)))
    return any(_affirms(wording.OBJECTION, each) for each in firm)


def _qualified(stance: Stance, words: str) -> Stance | None:
    """Return what is left of an approval once the rest of its sentence is read."""
    if not stance.approves:
        return stance
    refuses = _affirms(wording.CHANGES, words) and not wording.PAST.search(words)
    refuses = refuses or (" but " in words and _requests(words))
    if refuses or _waits(words) or _holds_back(words) or _FAILS_A_PART.search(words):
        return Stance(Verdict.CHANGES_REQUESTED, stance.firm, conditional=True)
    doubted = not stance.firm and wording.RESERVATION.search(words)
    return None if doubted or wording.IN_PART.search(words) else stance


def _waits(words: str) -> bool:
    """Tell an approval's condition from its reason, which comes after a dash or in brackets."""
    first, *rest = re.split(
        r" ?[;(—–] ?| - |, (?=the|it )| because | since ", wording.ROUTINE.sub("", words)
    )
    about_merging = (c for c in rest if wording.CONDITION.match(c) or re.search("merg|approv", c))
    clauses = (first, *about_merging)
    return any(wording.CONDITION.search(c) and not wording.OPTIONAL.search(c) for c in clauses)


def _requests(words: str) -> bool:
    return _affirms(wording.REQUEST, words) and not wording.OPTIONAL.search(words)


def _holds_back(words: str) -> bool:
    demands = _affirms(wording.DEMAND, words) and not wording.OPTIONAL.search(words)
    if not (demands or wording.REFUSAL.search(words)):
        return False
    return not wording.PAST.search(words) or bool(wording.STILL.search(words))


def _affirms(pattern: re.Pattern[str], words: str) -> bool:
    """Tell whether `pattern` occurs with no "nothing" or "not" earlier in its clause."""
    starts = (found.start() + (found[0][0] in ",;:—–") for found in pattern.finditer(words))
    return any(not wording.DENIED.search(words[max(0, at - 90) : at]) for at in starts)
