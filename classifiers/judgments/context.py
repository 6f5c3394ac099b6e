"""Which of the documents at hand does a task need?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from classifiers.base.errors import BadInput
from classifiers.base.text import check_request, one_line
from classifiers.judgments.judge import TEXTS, Judgment, Ruling, judge
from classifiers.settings import ClassifierSettings

PREVIEW_CHARACTERS = 1000

_JUDGMENT = Judgment(
    "context",
    """\
A coding agent is about to do a task. `documents` maps the label of each document at hand to its
opening. List in `selected` the labels, spelt exactly, of those that the agent needs for the task.
A missing document costs more than a spare one, so keep any that you are in doubt about.
""",
    {"selected": TEXTS},
)


@dataclass(frozen=True)
class ContextSelection(Ruling):
    """The labels that a task needs, in the order given. It can stand in for them."""

    selected: tuple[str, ...]

    def __iter__(self) -> Iterator[str]:
        return iter(self.selected)

    def __len__(self) -> int:
        return len(self.selected)

    def __contains__(self, label: object) -> bool:
        return label in self.selected


def select_relevant_context(
    task_type: str,
    task_prompt: str,
    available_context: Mapping[str, str] | Iterable[str],
    *,
    settings: ClassifierSettings | None = None,
) -> ContextSelection:
    """Choose among labels, given alone or each with its text. Without a model, choose all."""
    previews = _previews(available_context)

    def keep_known(choice: ContextSelection) -> ContextSelection:
        known = tuple(label for label in previews if label in choice)
        if not known:
            raise ValueError("none of the given labels was selected")
        return replace(choice, selected=known)

    material = {"task_type": task_type, "task": check_request(task_prompt), "documents": previews}
    if not previews:
        return ContextSelection(())
    everything = ContextSelection(tuple(previews), confidence=0.0)
    return judge(_JUDGMENT, material, by_rules=everything, check=keep_known, settings=settings)


def _previews(context: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    if isinstance(context, Iterable) and not isinstance(context, str):
        labels = list(context)
        if all(isinstance(label, str) for label in labels):
            texts = context if isinstance(context, Mapping) else dict.fromkeys(labels, "")
            return {label: one_line(str(texts[label]), PREVIEW_CHARACTERS) for label in labels}
    raise BadInput(
        "The available context is not a collection of labels.",
        "Pass a list of strings, or a mapping from each label to its text.",
    )
