"""The labels by which plans number their work: "Phase 2", "Task 3.1", "Final phase", "4."."""

import functools
import re
from dataclasses import dataclass

from classifiers.base.text import one_line
from statemachine.plans.status import without_status

NUMBER = r"\d{1,4}(?:\.\d{1,3}){0,3}(?:[a-z]\b)?"

# Headings with these words only gather tasks for review or scheduling, and are no units.
GROUPS = ("chunk", "part", "wave", "batch", "track", "group", "section")
_WORDS = (
    *("phase", "task", "step", "stage", "milestone", "iteration", "sprint", "slice", "increment"),
    *("user story", "story", "epic", "work package", "workstream", "unit", "item", "ticket"),
    *("pr", "commit", "fix", "change", "day", "week", *GROUPS),
    *("fase", "tarea", "tarefa", "paso", "passo", "etapa", "étape", "tâche", "schritt", "aufgabe"),
    *("фаза", "этап", "задача", "шаг", "단계"),
    *("阶段", "任务", "步骤", "フェーズ", "タスク", "ステップ"),
)
_SPELLED = "one|two|three|four|five|six|seven|eight|nine|ten"
_LEAD = r"[\W_]{0,8}?"
_SEPARATOR = (
    r"[ \t*_]{0,4}(?:\([^()]{0,60}\)[ *_]{0,4}(?=[:–—-]))?(?P<separator>[:：.)–—|·]|-(?!\d)|)"
)
_LABELS = [
    re.compile(rf"{_LEAD}{pattern}{_SEPARATOR}", re.IGNORECASE)
    for pattern in (
        rf"(?:\d{{1,3}}(?:\.\d{{1,3}})?[.)]? \W{{0,4}})?(?:implementation )?"
        rf"(?P<word>{'|'.join(_WORDS)})(?:[ \t_#-]{{0,3}}(?=\d)|[ \t]{{1,3}})"
        rf"(?P<number>\d{{1,3}}-\d{{1,3}}(?=:)|{NUMBER}(?!\d)"
        rf"|(?-i:[A-Z]{{1,3}}-?{NUMBER}|[IVX]{{2,4}}|[A-Z](?:\.\d{{1,3}}|[+-]\d)?)\b|(?:{_SPELLED})\b)",
        r"(?:final|last) (?P<word>phase|task|step|stage)\b(?P<number>)",
        rf"(?P<word>(?-i:[TUMPS]|US|WP))-?(?P<number>{NUMBER})(?!\w)",
        r"第(?P<number>[\d一二三四五六七八九十]{1,3})(?P<word>阶段|步)",
        rf"(?P<word>)(?P<number>{NUMBER})(?=[.):](?!\d)|\** (?:(?-i:[A-Z])|[-–—`]))",
    )
]


@dataclass(frozen=True)
class Label:
    word: str  # In lower case. Empty for a bare number.
    number: str  # Empty for "Final phase".
    title: str
    is_set_off: bool  # "Phase 2: Keys", and not "Phase 2 notes".
    name: str


@functools.lru_cache(maxsize=1024)
def label_of(heading: str) -> Label | None:
    text = without_status(heading)
    for pattern in _LABELS:
        if found := pattern.match(text):
            word, title = found["word"].lower(), _tidy(text[found.end() :])
            is_set_off = bool(word and (found["separator"] or not title))
            name = _name(word, found["number"], title)
            return Label(word, normal(found["number"]), title, is_set_off, name)
    return None


def title_of(text: str) -> str:
    """Return a heading or an item as a name for people."""
    return _tidy(without_status(text))


def _tidy(text: str) -> str:
    return one_line(text.replace("**", "").replace("~~", "").strip(" \t*#:–—-"))


def normal(number: str) -> str:
    return _unpadded(number).lower()


def _name(word: str, number: str, title: str) -> str:
    if not word:
        return f"{number}. {title}".strip()
    if not number:
        label = f"Final {word}"
    elif len(word) <= 2:
        label = word.upper() + number
    else:
        label = f"{word.capitalize()} {_unpadded(number)}"
    return f"{label}: {title}".removesuffix(": ")


def _unpadded(number: str) -> str:
    return re.sub(r"^0+(?=\d)", "", number)
