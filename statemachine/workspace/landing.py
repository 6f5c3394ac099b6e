"""Landing: a merge queue of one.

Under one lock, the work is moved to the tip of its base, proved there, committed, and
fast-forwarded. The commit is noted before the base moves and `landed` after, so whoever comes
after a crash finds the commit in the base or not, and never lands it twice.
"""

import fcntl
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from classifiers.base.errors import WfsmError
from statemachine.engine import Editing
from statemachine.errors import Refused
from statemachine.storage.store import Store
from statemachine.workspace import pull_requests
from statemachine.workspace.branches import fast_forward, require_room, tip_of
from statemachine.workspace.candidate import Candidate
from statemachine.workspace.changes import plain_commit, tree_with
from statemachine.workspace.message import trailer_for
from statemachine.workspace.retirement import put_away
from statemachine.workspace.shared_base import SharedBase
from statemachine.workspace.sharers import follower_of, lineage, unverified_among
from statemachine.workspace.work import Work, work_locked

_TRIES = 3  # A landing starts over only if someone commits to the base meanwhile.
_SHARED_TRIES = 20  # Other machines land too, and this machine's lock does not stop them.


class BaseMoved(WfsmError):
    """Someone kept committing to the base while the work was being proved on it."""

    code = "base-moved"


def land(store: Store, workflow_id: str, editing: Editing, *, unverified: bool, pr: bool) -> None:
    """Bring a workflow's work to its base, or open a pull request for it. Safe to repeat.

    Raises NotLanded if a debugger could help, and InTheWay if uncommitted work would be lost.
    """
    with _merge_queue(store) as lock, work_locked(store, workflow_id):
        work = Work(store, store.load(workflow_id))
        if not work.record.landed:
            is_open = work.state.pushed or work.state.pull_request is not None
            by_request = pr or work.record.settings.land == "pr" or bool(is_open)
            commit = _found_in_base(work)
            if commit is None:
                _require_ready(work, unverified)
                work.recover()
                work.note(by_request=by_request)
                commit = _offer(work) if by_request else _merge(work, [lock])
            if commit is None:
                return
            with editing() as record:
                record.landed, record.base = commit, work.base
                record.worktree = replace(work.state, failure=None)
    put_away(store, workflow_id)


@contextmanager
def _merge_queue(store: Store) -> Iterator[int]:
    """Wait for the landings ahead, however long their tests take."""
    descriptor = os.open(store.home / "landing.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _require_ready(work: Work, unverified: bool) -> None:
    record = work.record
    if work.state.removed:
        raise Refused(
            f"The worktree of {record.id} has been cleaned away.",
            "Nothing is left to land.",
            code="no-worktree",
        )
    if record.status != "complete":
        raise Refused(
            f"{record.id} is {record.status}, and only complete work lands.",
            f"`wfsm diff --id {record.id}` shows what it has so far.",
            code="not-complete",
        )
    if later := follower_of(work):
        raise Refused(
            f"{later.id} has gone on with this work, in the same worktree.",
            f"Land both with `wfsm land --id {later.id}`.",
            code="continued",
        )
    if not (unverified or work.state.pushed) and (doubted := unverified_among(work)):
        raise Refused(
            f"{doubted[0].id} is not verified.",
            f"`wfsm status --id {doubted[0].id}` says why; `--unverified` lands it all the same.",
            code="not-verified",
        )


def _found_in_base(work: Work) -> str | None:
    """Find the commit of an earlier call in the base: that call died, or a request was merged."""
    git, state = work.repository, work.state
    if work.record.shared and not state.pushed:
        # A machine that died may have pushed a commit of which no other knows.
        names = work.names(work.changes(state.start)) if work.record.awaits_landing else []
        ours = plain_commit(git, tree_with(work.git, state.start, names), state.start)
        return pull_requests.merged_as(git, ours, work.tip()) if names else None
    tip = tip_of(git, work.base)
    if not state.pushed:
        commit = state.commit and git.resolve(f"{state.commit}^{{commit}}")
        return commit if commit and tip and git.is_ancestor(commit, tip) else None
    here = tip and pull_requests.merged_as(git, state.pushed, tip)
    return here or pull_requests.merged_as(git, state.pushed, work.remote().fetch())


def _merge(work: Work, locks: Sequence[int]) -> str:
    git, home, timeout = work.repository, work.store.home, work.record.settings.task_timeout
    move: Callable[[str, str], bool]
    if work.record.shared:
        tries, move = _SHARED_TRIES, SharedBase(git, home, work.record).fast_forward
    else:
        tries = _TRIES
        move = partial(fast_forward, git, home, work.base, timeout=timeout, holding=locks)
    for _ in range(tries):
        tip = work.tip()
        candidate = Candidate(work, tip)
        if not work.record.shared:
            require_room(git, home, work.base, candidate.files)
        if (commit := candidate.commit()) == tip or move(tip, commit):
            return commit
    raise BaseMoved(
        f"{work.base} got new commits during each of {tries} tries to land on it.", "Try again."
    )


def _offer(work: Work) -> str | None:
    """Push the work and open a pull request. Return a commit only if there is nothing to merge."""
    remote, settings, branch = work.remote(), work.record.settings, str(work.record.branch)
    commit = work.state.commit
    if commit is None or not work.state.pushed or work.changes(commit).work:
        tip = remote.fetch()
        if (commit := Candidate(work, tip).commit()) == tip:
            return commit
    if commit != work.state.pushed:
        remote.push(branch, commit, trailers={*map(trailer_for, lineage(work.store, work.record))})
        work.note(pushed=commit)
    if work.state.pull_request is None:
        message = work.git.text("cat-file", "commit", commit).partition("\n\n")[2]
        title, _, body = message.partition("\n\n")
        log = work.store.run_folder(work.record.id) / "pr.log"
        values = {"title": title, "body": body, "base": work.base, "branch": branch}
        said = pull_requests.open_request(
            settings.pr_command, work.top, log, settings.task_timeout, id=work.record.id, **values
        )
        work.note(pull_request=said)
    return None
