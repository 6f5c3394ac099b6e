"""The hooks of a conversation that has a workflow. They read it, and never change it.

A prompt of the user's own suspends the two hooks that hold the agent to its route, until the
workflow next moves. It does not suspend the guard on wfsm's own files, nor those of consent.py.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from classifiers.base.text import one_line
from commands.claude import edits
from commands.claude.consent import before_prompt
from commands.claude.replies import (
    OWN_FILE,
    Event,
    Reply,
    permission,
    send_back,
    tell_agent,
    tell_user,
)
from commands.claude.sessions import Binding, binding_file, is_users
from statemachine.record import Record
from statemachine.storage.store import Store
from statemachine.view import WorkflowView

MAX_TRIES = 3


def answer(event: Event, home: str, session: str, cwd: str) -> Reply | None:
    store = Store(Path(home))
    conversation = Conversation(store, session)
    match event["hook_event_name"], event.get("tool_name"):
        case _ if conversation.record.finished:
            pass
        case "PreToolUse", tool if tool in edits.EDITING_TOOLS:
            return conversation.before_edit(edits.files_in(event["tool_input"], cwd))
        case "PermissionRequest", _:
            return before_prompt(event, conversation.record, store, cwd)
        case "Stop", _ if not any(map(_will_report, event.get("background_tasks") or [])):
            return conversation.before_stop()
        case "SessionStart", _:
            return tell_agent(event, conversation.standing())
        case "UserPromptSubmit", _ if is_users(event["prompt"]):
            conversation.remember(suspended_at=_position(conversation.record), stops=0)
    return None


class Conversation:
    def __init__(self, store: Store, session: str) -> None:
        self._store, self._file = store, binding_file(store.home, session)
        self._binding = Binding.read(self._file)
        self.record = store.load(self._binding.workflow)

    def remember(self, **changes: Any) -> None:
        self._binding = replace(self._binding, **changes)
        self._binding.write(self._file)

    def before_edit(self, files: list[Path]) -> Reply | None:
        record, home = self.record, self._store.home
        if any(edits.is_bookkeeping(file, home) for file in files):
            return OWN_FILE
        if not self._is_held_to_route:
            return None
        if any(edits.is_in_wrong_checkout(file, record, home) for file in files):
            where = f"{record.id} works in {record.workdir}, so the main checkout must not change."
            return permission("deny", f"wfsm: {where}")
        strays = [file for file in files if edits.is_stray(file, record, home)]
        if not (strays and edits.is_read_only(record)):
            return None
        outputs = ", ".join(str(record.path(task.output)) for task in record.visit.tasks)
        outputs = outputs or f"in {record.path(record.folder)}"
        return permission(
            "deny",
            f"wfsm: {record.id} is in {record.visit.step or record.state}, which is read-only, so "
            f"{strays[0]} must not change, by any tool. Write only {outputs}, and describe there "
            "what should change.",
        )

    def before_stop(self) -> Reply | None:
        record, binding = self.record, self._binding
        if record.status != "active" or not self._is_held_to_route:
            return None
        progress = _progress(record)
        stops = 1 + (binding.stops if binding.stopped_at == progress else 0)
        self.remember(stopped_at=progress, stops=stops)
        if stops <= MAX_TRIES:
            return send_back(
                f"wfsm: {record.id} is not finished; it is in {record.state}. {self._way_on()} "
                f"If only the user can help, run `wfsm pause --id {record.id}` and ask them."
            )
        return tell_user(
            f"wfsm: {record.id} is still in {record.state} after {MAX_TRIES} tries without "
            f"progress. Go on with /wfsm:resume {record.id}"
        )

    def standing(self) -> str:
        record = self.record
        steps = ", ".join(step.name for step in record.flow.steps)
        if record.pause:
            advice = f"Ask the user, and do not decide for them: {record.pause.reason}"
        elif self._is_held_to_route:
            advice = self._way_on()
        else:
            advice = f"If the user wants it to go on, run `wfsm resume {record.id}`."
        return (
            f"This conversation's wfsm workflow is {record.id}, for the request "
            f"{one_line(record.description, 200)!r}. It is {record.status} in the state "
            f"{record.state}, and its steps are {steps}. {advice}"
        )

    @property
    def _is_held_to_route(self) -> bool:
        suspended = self._binding.suspended_at == _position(self.record)
        return self.record.driver == "caller" and not suspended

    def _way_on(self) -> str:
        record = self.record
        if not record.on_route:
            return f"That is off its route: run `{WorkflowView(self._store, record).next_command}`."
        return (
            f"Run `wfsm next --id {record.id}`, hand any tasks to subagents, wait for them all, "
            f"then run `wfsm advance --from {record.state} --wait 90 --id {record.id}`, and so on."
        )


def _position(record: Record) -> str:
    """Name where a workflow is. Every step, approval and answer changes this; a hold does not."""
    step = record.visit
    marks = (len(record.history), record.rounds, len(step.approvals), step.job, step.answered)
    return " ".join(map(str, (*marks, *(task.id for task in step.tasks))))


def _progress(record: Record) -> str:
    written = sum(record.path(task.output).exists() for task in record.visit.tasks)
    return f"{_position(record)} {written}"


def _will_report(task: Event) -> bool:
    """Tell work that will wake the agent when it ends from, say, a server left running."""
    if task.get("status", "running") not in ("running", "pending"):
        return False
    return task.get("type") != "shell" or "wfsm " in task.get("command", "")
