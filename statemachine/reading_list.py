"""Choosing which earlier work a task is to read, when there is too much."""

from pathlib import Path

from classifiers.settings import ClassifierSettings
from statemachine.record import Assignment, Record

MAX_READING_FILES = 8
MAX_READING_BYTES = 100_000


def shorter_reading(
    record: Record, task: Assignment, settings: ClassifierSettings
) -> list[str] | None:
    """Return what `task` needs of its reading list, or None if the list is short enough.

    This may ask a model, so it is not for use under the write lock. The plan is always kept.
    """
    optional = {each.path: record.path(each.path) for each in record.artifacts}
    optional.pop(record.plan or "", None)
    sizes = {name: path.stat().st_size for name, path in optional.items() if path.is_file()}
    if len(sizes) <= MAX_READING_FILES and sum(sizes.values()) <= MAX_READING_BYTES:
        return None
    from classifiers.judgments.context import select_relevant_context

    texts = {str(optional[name]): _opening(optional[name]) for name in sizes}
    purpose = f"{record.description}\n\n{task.brief}"[:10_000]
    needed = select_relevant_context(task.role, purpose, texts, settings=settings)
    return [path for path in task.reading if path not in sizes or str(optional[path]) in needed]


def _opening(path: Path) -> str:
    with path.open(errors="replace", encoding="utf-8-sig") as file:
        return file.read(2000)
