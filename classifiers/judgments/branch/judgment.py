"""The branch judgment: what a model is asked, and how the name is put together."""

from dataclasses import dataclass, field, replace

from classifiers.base.bounds import Share
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import check_request
from classifiers.judgments.branch.cues import BranchType
from classifiers.judgments.branch.rules import name_words, type_by_rules
from classifiers.judgments.judge import Judgment, Ruling, judge, one_of
from classifiers.settings import ClassifierSettings

_JUDGMENT = Judgment(
    "branch",
    """\
`text` is a task for a coding agent or the subject of a commit. Say what `type` of change it is.
- fix: corrects wrong behaviour.
- feature: gives users something new.
- docs: changes only documentation or comments, mending them included.
- test: changes only tests, mending them included.
- perf: does the same in less time or memory.
- refactor: restructures code and keeps its behaviour.
- chore: upkeep, such as dependencies, releases, the build, CI and linting.
Judge by the purpose of the change, not by words in the name of what it touches.
""",
    {"type": one_of(BranchType)},
)


@dataclass(frozen=True)
class BranchChoice(Ruling):
    """A type of change, and a name that git accepts for its branch."""

    type: BranchType
    branch: str
    confidence: Share = field(default=1.0, kw_only=True)


def classify_branch_type(
    prompt: str, *, wait_for_limit: bool = False, settings: ClassifierSettings | None = None
) -> BranchChoice:
    """Name the type and the branch for a task's request or a commit's subject.

    With `wait_for_limit`, as a batch wants, a full rate limit delays the model's answer instead of
    leaving it to the rules.
    """
    prompt = hide_secrets(check_request(prompt))
    kind, confidence = type_by_rules(prompt)
    return judge(
        _JUDGMENT,
        {"text": prompt},
        by_rules=BranchChoice(kind, _branch_name(kind, prompt), confidence=confidence),
        check=lambda choice: replace(choice, branch=_branch_name(choice.type, prompt)),
        wait_for_limit=wait_for_limit,
        settings=settings,
    )


def _branch_name(kind: BranchType, prompt: str) -> str:
    words = name_words(kind, prompt)
    if not words:  # The request has no Latin letters.
        from classifiers.rules.topics import subject_slug

        words = subject_slug(prompt).replace("_", "-")
    return f"{kind}/{words}"
