"""The backlog's rules: where a workflow stands, and what it waits for. Nothing here has effects."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from statemachine.record import Record, now

Group = Literal["needs-you", "running", "queued", "ready", "done"]
Find = Callable[[str], Record | None]

_WORK = "wfsm work"
_SECONDS = len("2026-01-01T00:00:00")  # Stored times sort as text, up to here.


class Standing(NamedTuple):
    group: Group
    reason: str = ""
    command: str = ""  # What to type, unless the reason says it.


def is_in_backlog(record: Record) -> bool:
    """Tell whether it is for `work` to drive. `resume --driver caller` takes it out."""
    return record.ticket is not None and record.driver == "runner"


def is_taken_elsewhere(record: Record) -> bool:
    """Tell whether a worker has a shared workflow. Its lease is on that worker's machine."""
    return bool(record.shared and record.ticket and record.ticket.taken_at)


def standing_of(record: Record, find: Find, *, is_driven: bool) -> Standing:
    """Place any workflow in the inbox. `find` gives the others by their ids."""
    if record.finished and not has_code_to_land(record):
        return Standing("done")
    if record.finished:
        return Standing("running", "It is landing.") if is_driven else _before_landing(record)
    if is_in_backlog(record) and is_resting(record):
        until = str(record.usage.retry_at)[:_SECONDS].replace("T", " ")
        return Standing("queued", f"It rests until a usage limit lifts, at {until} UTC.", _WORK)
    if record.pause:
        return Standing("needs-you", record.pause.reason)
    if is_driven or is_taken_elsewhere(record) or record.driver == "caller":
        return Standing("running")
    if not is_in_backlog(record):
        return Standing("needs-you", "Its runner has stopped.", f"wfsm resume {record.id}")
    if not record.is_queued:
        return Standing("queued", "It has begun, and no runner has it now.", _WORK)
    return awaited(record, find) or Standing("queued", "", _WORK)


def awaited(record: Record, find: Find) -> Standing | None:
    """Say which of the workflows named by `--after` holds this one up, if any does."""
    after = record.ticket.after if record.ticket and record.is_queued else []
    waits = [wait for other in after if (wait := _wait_for(record, other, find(other)))]
    return min(waits, key=lambda wait: wait.group != "needs-you", default=None)


def has_code_to_land(record: Record) -> bool:
    """Tell whether it is complete, and its worktree holds more than reports."""
    was_mended = record.baseline is not None and record.baseline.tree != record.final_tree
    return record.awaits_landing and (record.flow.edits or record.strayed or was_mended)


def agents_of(record: Record) -> set[str]:
    return {agent_of(record, role) for role in ("", *record.settings.roles)}


def agent_of(record: Record, role: str) -> str:
    own = record.settings.roles.get(role)
    return (own and own.agent) or record.settings.agent or "claude"


def is_resting(record: Record) -> bool:
    """Tell whether its last try met a usage limit that has not lifted yet."""
    return is_limited(record) and (record.usage.retry_at or "")[:_SECONDS] >= now()[:_SECONDS]


def is_limited(record: Record) -> bool:
    """Tell whether a usage limit, lifted or not, is all that has stopped it."""
    is_other_pause = record.pause is not None and record.pause.kind != "task-failed"
    return record.usage.limited is not None and not (record.finished or is_other_pause)


def _wait_for(record: Record, other_id: str, other: Record | None) -> Standing | None:
    give_up = f"wfsm abandon --id {record.id}"
    if other is None:
        return Standing("needs-you", f"It waits for {other_id}, which cannot be read.", give_up)
    if other.status == "abandoned":
        return Standing("needs-you", f"It waits for {other_id}, which was abandoned.", give_up)
    if not other.finished:
        return Standing("queued", f"It waits for {other_id}.", _WORK)
    if not has_code_to_land(other):
        return None
    landing = _before_landing(other)
    if not other.verified and landing.group == "needs-you":
        reason = f"It waits for {other_id}, which is not verified."
        return Standing("needs-you", reason, landing.command)
    return Standing("queued", f"It waits for {other_id} to land.", landing.command)


def _before_landing(record: Record) -> Standing:
    worktree, land = record.worktree, f"wfsm land --id {record.id}"
    if worktree and worktree.failure:
        cause = worktree.failure.partition("\n")[0]
        return Standing("needs-you", cause, f"wfsm rewind debug --id {record.id}")
    if worktree and worktree.pull_request is not None:
        return Standing("ready", f"Its pull request is open. {worktree.pull_request}".strip(), land)
    if not record.verified:
        doubts = "; ".join(proof.detail for proof in record.shortfalls)
        reason = f"It is not verified: {doubts or 'a step was left without evidence'}."
        if author := record.flow.author:
            again = f"wfsm rewind {author.name} --reason TEXT --id {record.id}"
            reason += f"\nGive it back with `{again}`, or land it as it is."
        return Standing("needs-you", reason, f"wfsm land --unverified --id {record.id}")
    if record.ticket and record.ticket.obstacle:
        return Standing("needs-you", record.ticket.obstacle, land)
    return Standing("ready", "", land)
