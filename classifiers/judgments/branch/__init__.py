"""What kind of change is this, and what should its branch be called?"""

from classifiers.judgments.branch.judgment import classify_branch_type

__all__ = ["classify_branch_type"]
