"""The inbox: what needs a person first, then what is running, queued, ready to land and done."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from classifiers.base.secrets import hide_secrets
from classifiers.base.text import one_line
from commands.backlog.index import place_in_line
from statemachine.backlog.rules import Find, Group, Standing, standing_of
from statemachine.record import Record
from statemachine.storage.store import Store

TITLES: dict[Group, str] = {
    "needs-you": "Needs you",
    "running": "Running",
    "queued": "Queued",
    "ready": "Ready to land",
    "done": "Done",
}

_MAX_REASON_LINES = 8


class Entry(NamedTuple):
    record: Record
    standing: Standing

    @property
    def summary(self) -> str:
        """Say in a few words how far it has come."""
        record = self.record
        if record.status == "complete":
            proof = "verified" if record.verified else "not verified"
            return f"{'landed' if record.landed else 'complete'}, {proof}"
        if record.pause:
            return f"paused ({record.pause.kind})"
        if record.finished or record.is_queued:
            return "queued" if record.is_queued else record.status
        return f"{'active' if self.standing.group == 'running' else 'stopped'} in {record.state}"

    @property
    def details(self) -> list[str]:
        """Give the reason and the command to type or, for finished research, what to read."""
        group, reason, command = self.standing
        record = self.record
        if group == "done" and record.status == "complete" and not record.flow.edits:
            reason = "".join(str(record.path(last.path)) for last in record.artifacts[-1:])
        lines = [one_line(line, 800) for line in reason.splitlines() if line.strip()]
        if len(lines) > _MAX_REASON_LINES:  # A pause's last line says what to type.
            lines[_MAX_REASON_LINES - 1 : -1] = ["…"]
        return [*lines, f"$ {command}"] if command and group in ("needs-you", "ready") else lines


def entries(store: Store, records: Iterable[Record], find: Find) -> list[Entry]:
    """Place the workflows, oldest first."""
    return [
        Entry(record, standing_of(record, find, is_driven=store.is_in_hand(record)))
        for record in sorted(records, key=place_in_line)
    ]


def by_group(listed: Sequence[Entry]) -> dict[Group, list[Entry]]:
    groups = {group: [e for e in listed if e.standing.group == group] for group in TITLES}
    return {group: members for group, members in groups.items() if members}


def render(listed: Sequence[Entry]) -> str:
    return "\n\n".join(
        "\n".join([f"{TITLES[group]} ({len(members)})", *_rows(members)])
        for group, members in by_group(listed).items()
    )


def _rows(members: Sequence[Entry]) -> Iterator[str]:
    rows = [_cells(entry) for entry in members]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for entry, row in zip(members, rows, strict=True):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield f"  {'  '.join(cells)}".rstrip()
        yield from (f"      {line}" for line in entry.details)


def _cells(entry: Entry) -> tuple[str, ...]:
    record = entry.record
    landed = f"{record.base} {record.landed[:10]}" if record.landed else None
    branch = None if record.worktree and record.worktree.removed else record.branch
    return (
        record.id,
        entry.summary,
        record.scope,
        one_line(landed or branch or ""),
        "" if record.cost_usd is None else f"${record.cost_usd:.2f}",
        one_line(hide_secrets(record.description), 50),
    )
