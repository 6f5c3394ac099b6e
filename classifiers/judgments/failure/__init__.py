"""Why did a task fail, and what should be done about it?

The rules are imported on first use, so `record`, `excerpt`, `service` and `waits` stay cheap.
"""

from typing import TYPE_CHECKING

from classifiers.base.exports import load_export

__all__ = ["analyze_failure"]

if TYPE_CHECKING:
    from classifiers.judgments.failure.judgment import analyze_failure
else:

    def __getattr__(name: str) -> object:
        return load_export(__name__, dict.fromkeys(__all__, f"{__name__}.judgment"), name)
