"""What one sentence, or the value after "Verdict:", says about merging.

An approval must fill a clause of its own, so "I would have said LGTM" and "claims are approved"
are none. An objection may stand anywhere, because missing one is the worse mistake.
"""

import re

from classifiers.judgments.review import wording
from classifiers.judgments.review.record import Verdict

_CHANGED_TO = re.compile(r"(?:→|->|=>) ?(?=[A-Z_ ]{8,30}$)")
_WRAPPED = re.compile(r"^\W{0,3}?[`\"']([^`\"']{1,200})[`\"']")
_QUOTED = re.compile(r"`[^`]{0,300}`|\"[^\"]{0,300}\"|(?<!\w)'[^']{1,120}'(?!\w)|«[^»]{0,300}»")
_THUMBS_UP = re.compile(r"^(?:👍|:\+1:|:shipit:)(?=$| from me)")
_SYMBOLS = re.compile(r":[a-z_+1]{2,30}:|[^\w\s!-~—–]")
_JOINER = re.compile(r"_|-(?=requested|changes|discussion|work\b|with-)|(?<=\bnot)-")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def words_of(text: str) -> str:
    """Reduce `text` to what the patterns read: lower case, no emoji, and nothing it quotes."""
    text = _THUMBS_UP.sub("looks good", text).replace("[]", "none")
    text = _SYMBOLS.sub(" , ", _QUOTED.sub("that", text)).lower()
    text = _JOINER.sub(" ", text)
    return " ".join(text.split()).replace(" ,", ",").strip(" ,.!:/[]>=")


def stance_of(words: str) -> Verdict | None:
    """Return the verdict that a sentence gives, if any. `words` comes from `words_of`."""
    if wording.MENU.search(words):
        return None
    current = not wording.REPORTED.search(words) or wording.STILL.search(words)
    if current and not is_optional(words) and _affirms(wording.DISCUSSION, words):
        return Verdict.NEEDS_DISCUSSION
    if current and _objects(words):
        return Verdict.CHANGES_REQUESTED
    if words.endswith("?"):
        return None
    approval = wording.APPROVAL.search(words)
    found = approval or wording.PRAISE.search(words)
    if not found or wording.IN_PART.search(words):
        return None
    if _is_conditional(words) or is_request(words[: found.start()]):
        return Verdict.CHANGES_REQUESTED
    return Verdict.APPROVED if approval else None


def is_praise(words: str) -> bool:
    """Tell whether a sentence calls the whole change good, which is short of signing it off."""
    return bool(wording.PRAISE.search(words)) and not words.endswith("?")


def is_request(words: str, *, follows: bool = False) -> bool:
    """Tell whether a sentence asks for a change, without saying that merging waits for it.

    `follows` says that it is not the first of its paragraph.
    """
    asks = wording.REQUEST.search(words) or (follows and wording.REMEDY.match(words))
    return bool(asks) and not is_optional(words)


def is_optional(words: str) -> bool:
    return bool(wording.OPTIONAL.search(words))


def verdict_named(value: str, *, asked: bool = False) -> Verdict | None:
    """Return the verdict that opens `value`.

    `asked` says that a verdict is due here, so that "yes" is one, and so is "Reject this change".
    """
    value = _CHANGED_TO.split(value)[-1].strip()
    words = words_of(sentences(_WRAPPED.sub(r"\1", value))[0])
    if wording.MENU.search(words) or value.startswith(("<", "{", "$")):
        return None
    for verdict, pattern in (*wording.VALUES.items(), *(wording.ANSWERS.items() if asked else ())):
        found = pattern.match(words or value)
        rest = words[found.end() :] if found else ""
        if found and verdict is Verdict.APPROVED:
            return _qualified(words)
        if found and (wording.ENDS_VALUE.match(rest) or (asked and rest.startswith(" "))):
            return verdict
    return None


def _qualified(approval: str) -> Verdict | None:
    if wording.IN_PART.search(approval):
        return None
    if (
        approval.endswith("?")
        or wording.PROVISIONAL.search(approval)
        or _affirms(wording.DISCUSSION, approval)
    ):
        return Verdict.NEEDS_DISCUSSION
    reservation = approval.partition(" but ")[2]
    withheld = _is_conditional(approval) or _objects(approval) or is_request(reservation)
    return Verdict.CHANGES_REQUESTED if withheld else Verdict.APPROVED


def _is_conditional(words: str) -> bool:
    clauses = re.split(r"[;—–]| - ", wording.HARMLESS.sub("", words))
    return any(wording.CONDITION.search(clause) and not is_optional(clause) for clause in clauses)


def _objects(words: str) -> bool:
    for found in wording.REFUSAL.finditer(words):
        if not wording.ABOUT_CODE.search(words[max(0, found.start() - 40) : found.start()]):
            return True
    demands = _affirms(wording.DEMAND, wording.HARMLESS.sub("", words))
    return demands and not wording.HOUSEKEEPING.search(words)


def _affirms(pattern: re.Pattern[str], words: str) -> bool:
    """Tell whether `pattern` occurs with no "nothing" or "not" earlier in its clause."""
    return any(
        not wording.DENIED.search(words[max(0, found.start() - 70) : found.start()])
        for found in pattern.finditer(words)
    )
