"""`continue`: what a workflow takes over from the finished one that it follows."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from classifiers.modes import resolve_mode
from statemachine.checks.command import command_of
from statemachine.config import Settings
from statemachine.errors import Refused
from statemachine.flows import PREPARATION
from statemachine.record import Record, Worktree
from statemachine.settings import change_settings, load_settings

_MAX_EARLIER = 5  # Requests that prompts quote: the first, and the latest.


def workdir_after(earlier: Record) -> Path:
    """Return where a follow-up works, or raise Refused if `earlier` cannot be followed."""
    if earlier.shared:
        raise Refused(
            f"{earlier.id} is shared between machines, and cannot be continued on one.",
            f'Queue the next request with `wfsm add "REQUEST" --after {earlier.id}`.',
            code="shared",
        )
    if earlier.status != "complete":
        finish = f"Finish it first: `wfsm status --id {earlier.id}` says how."
        raise Refused(
            f"Only a complete workflow can be continued, and {earlier.id} is {earlier.status}.",
            'Start a new one with `wfsm run "REQUEST"`.' if earlier.finished else finish,
            code="not-finished",
        )
    return Path(earlier.workdir)


def settings_after(earlier: Record, flags: Mapping[str, object], mode: str | None) -> Settings:
    """Keep the earlier settings, with the checks, steps and tests that the project has gained.

    The size is the one in `wfsm.toml`, since a flag's was that request's own.
    """
    old, root = earlier.settings, Path(earlier.workdir)
    start = root / max(old.folders.values(), default="")
    given = {"test_command": flags.get("test_command") or old.test_command}
    new = load_settings(given, root=root, start=start, mode=old.classifier.mode)
    is_untested = old.test_command is None
    kept = replace(
        old,
        size=new.size,
        test_command=new.test_command,
        checks=old.checks | new.checks,
        steps=old.steps | new.steps,
        workflows=old.workflows | new.workflows,
        folders={n: f for n, f in new.folders.items() if n != "tests" or is_untested} | old.folders,
    )
    settings = change_settings(kept, flags)
    if mode is not None:
        settings.classifier = replace(settings.classifier, mode=resolve_mode(mode))
    return settings


def open_plan(earlier: Record) -> Path | None:
    """Return the plan that `earlier` made and did not carry out."""
    plan = earlier.path(earlier.plan) if earlier.plan and not earlier.flow.edits else None
    return plan if plan and plan.is_file() else None


def carry_over(earlier: Record, record: Record) -> None:
    """Give `record` the folder, the requests and the outputs, and spare it the steps done."""
    first, *later = [*earlier.earlier_requests, earlier.description]
    record.continues, record.earlier_requests = earlier.id, [first, *later[1 - _MAX_EARLIER :]]
    record.base, worktree = earlier.base, earlier.worktree
    if not (worktree and worktree.removed):  # Otherwise the follow-up gets a new worktree.
        record.folder, record.branch = earlier.folder, earlier.branch
        record.worktree = worktree and Worktree(
            worktree.path,
            worktree.origin,
            worktree.start,
            worktree.local,
            edited=[] if earlier.landed else list(worktree.edited),
            pull_request=None if earlier.landed else worktree.pull_request,
        )
    record.answers, record.serials = list(earlier.answers), dict(earlier.serials)
    # The outputs are for reading alone: an old `No-test:` must excuse nothing in the new work.
    record.artifacts = [replace(artifact, step="") for artifact in earlier.artifacts]
    if not earlier.flow.edits:  # Research and a plan are reused only until they are carried out.
        record.open_requests = [*earlier.open_requests, earlier.description][-_MAX_EARLIER:]
        record.done = dict.fromkeys(_spared_steps(earlier, record))
        record.proofs = [proof for proof in earlier.proofs if proof.step in record.done]


def _spared_steps(earlier: Record, record: Record) -> list[str]:
    """List the research and planning that `earlier` did, with the custom steps that built on it."""
    steps = record.flow.steps
    # The work of the last state is what the new request asks for.
    done = [
        step for step in steps if step.name in earlier.done and step.state is not steps[-1].state
    ]
    reusable = PREPARATION if record.plan else PREPARATION[:-1]
    built_in = [step for step in done if step.name in reusable]
    has_new_plan = record.plan not in (None, earlier.plan)
    passed = {proof.check for proof in earlier.proofs if proof.result == "passed"}
    custom = [
        step
        for step in done
        if step.name in passed
        and any(step.state is each.state for each in built_in)
        and not has_new_plan
        and not command_of(record, step.name)  # A `check` must pass on the new work's files.
    ]
    return [step.name for step in built_in + custom]
