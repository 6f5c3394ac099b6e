"""Did the reviewer approve, and what blocks the change?

The reader is imported on first use, so `record` loads no Markdown parser.
"""

from typing import TYPE_CHECKING

from classifiers.base.exports import load_export

__all__ = ["MAX_REVIEW_BYTES", "MAX_REVIEW_LINES", "check_review", "parse_review"]

if TYPE_CHECKING:
    from classifiers.judgments.review.judgment import (
        MAX_REVIEW_BYTES,
        MAX_REVIEW_LINES,
        check_review,
        parse_review,
    )
else:

    def __getattr__(name: str) -> object:
        return load_export(__name__, dict.fromkeys(__all__, f"{__name__}.judgment"), name)
