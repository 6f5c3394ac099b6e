"""Bringing the fields of a released format up to date, in memory. Reading rewrites no file.

A workflow of format 1 goes on with the steps and the checks that it began with: its flow is made
from its route, and is not `deep`.
"""

import os
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from classifiers.scope import Scope
from statemachine import steps
from statemachine.config import BUILT_IN, Settings
from statemachine.flows import FLOWS, build_flow
from statemachine.record import Flow, PauseKind, TestStatus, Verdict
from statemachine.states import COMPLETE, DEBUG, DOCUMENT, IMPLEMENT, TEST, State

Fields = dict[str, Any]

_STEP_OF_ROLE = {role: step for step, role in BUILT_IN.items()}


class _Part(BaseModel):
    """A part of format 1. It names the keys that have changed, and the others pass through."""

    model_config = ConfigDict(extra="allow")

    @property
    def unchanged(self) -> Fields:
        return dict(self.model_extra or {})


class _Task(_Part):
    role: Literal["researcher", "planner", "implementer", "reviewer", "debugger", "documenter"]
    output: str
    reading: list[str] = []


class _Step(_Part):
    tasks: list[_Task] = []
    backup: str | None = None
    test_run: str | None = None
    outcome: str | None = None
    failed: bool = False
    approvals: list[PauseKind] = []


class _Artifact(_Part):
    state: State
    path: str


class _Record(_Part):
    scope: Scope
    route: list[State]
    state: State
    workdir: str
    folder: str
    quick: bool = False
    plan: str | None = None
    given_plan: str | None = None
    marked_phases: list[str] = []
    step: _Step = _Step()
    artifacts: list[_Artifact] = []
    tests: TestStatus = "not-run"
    tested_tree: str | None = None
    review: Verdict | None = None
    findings: str = ""

    @model_validator(mode="after")
    def _has_a_released_route(self) -> Self:
        routes = [build_flow("", FLOWS[self.scope], Settings()).route]
        if self.scope is Scope.FULL_IMPLEMENTATION:
            routes += [[IMPLEMENT, TEST, DEBUG, *end, COMPLETE] for end in ([], [DOCUMENT])]
        if self.route not in routes:
            raise ValueError(f"its route is not a route of {self.scope}")
        return self

    def relative(self, path: str | None) -> str | None:
        return path and path.removeprefix(os.path.join(self.workdir, ""))


def migrate(fields: Fields, version: int) -> Fields:
    """Raises pydantic's ValidationError if `fields` are not those of that format."""
    for upgrade in _UPGRADES[version - 1 :]:
        fields = upgrade(fields)
    return fields


def _from_format_1(fields: Fields) -> Fields:
    old = _Record.model_validate(fields)
    flow = _flow(old)
    step = _current_step(old, flow)
    judge = "test" if old.tests == "failed" or not flow.has("review") else "review"
    has_failure = old.findings and (old.step.failed or step == "debug") and flow.has("test")
    return old.unchanged | {
        **{name: getattr(old, name) for name in ("scope", "state", "workdir", "quick", "review")},
        **{name: old.relative(getattr(old, name)) for name in ("folder", "plan", "given_plan")},
        "flow": flow,
        "size": "small" if old.quick else "large" if old.scope.changes_code else None,
        "phases": dict.fromkeys(old.marked_phases, True),
        "visit": _visit(old, step),
        "done": _done(old, flow, step),
        "artifacts": [
            each.unchanged
            | {
                "step": "review" if each.state is TEST else each.state,
                "path": old.relative(each.path),
            }
            for each in old.artifacts
        ],
        "tests": "not-run" if old.tests == "running" else old.tests,  # They are run again.
        "proofs": _proofs(old, flow),
        "failure": {"step": judge, "brief": old.findings} if has_failure else None,
        "gave_up": _gave_up(old, step),
    }


def _flow(old: _Record) -> Flow:
    on_route = [name for name in FLOWS[old.scope] if name in old.route or name == "test"]
    names = [*on_route, "review"] if TEST in old.route else on_route
    flow = build_flow(old.scope, sorted(names, key=FLOWS[old.scope].index), Settings())
    flow.deep = False
    return flow


def _current_step(old: _Record, flow: Flow) -> str | None:
    if old.state is TEST and flow.has("review") and old.step.tasks:
        return "review"
    if old.state is DEBUG and old.scope is Scope.DEBUG_ONLY and old.step.outcome:
        return "test"  # Format 1 ran the tests as a part of the debug step.
    if old.state is DOCUMENT and old.step.failed:
        return "test"
    return next((step.name for step in flow.steps if step.state is old.state), None)


def _done(old: _Record, flow: Flow, current: str | None) -> dict[str, str | None]:
    step, steps = flow.find(current), flow.steps
    behind = [each for each in steps if each.state.phase < old.state.phase]
    behind += steps[: steps.index(step)] if step else []
    behind += [each for each in steps if each.state is old.state and old.step.outcome]
    done = {each.name: old.tested_tree for each in behind if not each.on_demand}
    if old.step.failed and current:
        done.pop(current, None)
    if old.state is DOCUMENT and old.tests != "passed" and not _gave_up(old, current):
        done.pop("test", None)  # `tested_tree` is that of an earlier pass, not of this result.
    is_unjudged = (step and step.on_demand) or (old.step.failed and old.state is not DOCUMENT)
    passed = {"test"} if current == "review" else set()
    unjudged = {each.name for each in steps if each.judges and is_unjudged} - passed
    return {name: tree for name, tree in done.items() if name not in unjudged}


def _gave_up(old: _Record, step: str | None) -> bool:
    went_on = step == "document" and not old.step.outcome and old.review == "CHANGES_REQUESTED"
    failing = step == "document" and old.tests == "failed" and old.tested_tree is None
    return "rounds" in old.step.approvals or went_on or failing


def _visit(old: _Record, step: str | None) -> Fields:
    def task(each: _Task) -> Fields:
        name = _STEP_OF_ROLE[each.role]
        role = steps.load(name).role
        assert role is not None
        return each.unchanged | {
            "step": name,
            "role": role.name,
            "edits": role.edits,
            "instructions": role.instructions,
            "form": role.form,
            "output": old.relative(each.output),
            "reading": [old.relative(path) for path in each.reading],
            "backup": old.relative(old.step.backup),
        }

    kept = {name: getattr(old.step, name) for name in ("outcome", "failed", "approvals")}
    return old.step.unchanged | kept | {"step": step, "tasks": list(map(task, old.step.tasks))}


def _proofs(old: _Record, flow: Flow) -> list[Fields]:
    def proof(check: str, step: str, outcome: str | None, good: str) -> Fields:
        is_known = outcome not in (None, "not-run", "running")
        result = "not-checked" if not is_known else "passed" if outcome == good else "failed"
        detail = f"{check} {outcome if is_known else 'not run'}".lower().replace("_", " ")
        return {"check": check, "result": result, "detail": detail, "step": step}

    proofs = [proof("tests", "test", old.tests, "passed")]
    if flow.has("review"):
        proofs.append(proof("review", "review", old.review, "APPROVED"))
    needs_all = old.state is COMPLETE and old.scope.changes_code
    return [each for each in proofs if needs_all or each["result"] != "not-checked"]


_UPGRADES: tuple[Callable[[Fields], Fields], ...] = (_from_format_1,)
