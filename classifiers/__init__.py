"""What does this text mean? Classify a request, or ask for one of four small judgments.

The names in `__all__` are the public interface. The modules behind them are not.
"""

from classifiers.base.exports import load_export

TYPE_CHECKING = False  # Type checkers take this as typing's, which a hook cannot afford to import.
if TYPE_CHECKING:
    from classifiers.base.errors import BadInput, WfsmError, WfsmWarning
    from classifiers.classification import Alternative, Classification, Topic
    from classifiers.judgments.branch import classify_branch_type
    from classifiers.judgments.context import select_relevant_context
    from classifiers.judgments.failure import analyze_failure
    from classifiers.judgments.review import parse_review
    from classifiers.scope import Scope
    from classifiers.stage import classify

__all__ = [
    "Alternative",
    "BadInput",
    "Classification",
    "Scope",
    "Topic",
    "WfsmError",
    "WfsmWarning",
    "analyze_failure",
    "classify",
    "classify_branch_type",
    "parse_review",
    "select_relevant_context",
]

_HOMES = {
    "Alternative": "classifiers.classification",
    "BadInput": "classifiers.base.errors",
    "Classification": "classifiers.classification",
    "Scope": "classifiers.scope",
    "Topic": "classifiers.classification",
    "WfsmError": "classifiers.base.errors",
    "WfsmWarning": "classifiers.base.errors",
    "analyze_failure": "classifiers.judgments.failure",
    "classify": "classifiers.stage",
    "classify_branch_type": "classifiers.judgments.branch",
    "parse_review": "classifiers.judgments.review",
    "select_relevant_context": "classifiers.judgments.context",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return load_export(__name__, _HOMES, name)
