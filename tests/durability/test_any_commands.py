"""Whatever people type and agents do, the promises in watcher.py hold."""

import itertools
import json
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from statemachine import Scope, State
from statemachine.workspace.snapshots import Snapshots
from tests.durability import team
from tests.durability.journey import LONG, call, done, new_project
from tests.durability.watcher import Watched, new_plan

pytestmark = pytest.mark.usefixtures("jobs_in_process")

STATES = [state.value for state in State]
SCOPES = [scope.value for scope in Scope]
PLACES = [*STATES, "review", "changelog", "security"]
# The ways to start that have a loop have the most to go wrong, so they come up more often.
WAYS = [
    *("--size=small", "--quick", "--workflow=careful", "--size=large", "--scope=debug-only"),
    *(f"--scope={scope}" for scope in SCOPES),
]

acts = st.just("well") | st.sampled_from(team.ACTS)
now_and_then = st.sampled_from([False, False, False, True])
requests = st.fixed_dictionaries(
    {
        "way": st.sampled_from(WAYS),
        "max_rounds": st.integers(1, 3),
        "ask_before": st.lists(st.sampled_from(STATES), max_size=1),
        "skip": st.sampled_from([None, None, None, "test", "review", "debug", "document"]),
        "with_steps": st.booleans(),
        "with_checks": st.booleans(),
        "with_plan": now_and_then,
        "unsure": now_and_then,
        "untested": now_and_then,
        "blind": now_and_then,
    }
)


class Commands(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.cleanup.enter_context(new_project())

    def teardown(self):
        self.cleanup.close()

    @initialize(request=requests, efforts=st.lists(acts, max_size=8))
    def init(self, request, efforts):
        self.start(**request)
        self.work(efforts)

    def start(self, way, max_rounds, ask_before, skip, with_steps, with_checks, **has):
        with_steps |= "workflow" in way
        Path("wfsm.toml").write_text(team.CHECKS * with_checks + team.STEPS * with_steps)
        if has["blind"]:
            self.cleanup.enter_context(mock.patch.object(Snapshots, "take", return_value=None))
        guess = {"workflow_type": "full-implementation", "confidence": 0.9 - has["unsure"] / 2}
        flags = [way, f"--max-rounds={max_rounds}", "--classification", json.dumps(guess)]
        flags += [f"--ask-before={state}" for state in ask_before]
        flags += [f"--skip={skip}"] * bool(skip)
        flags += [f"--test-command={team.COMMANDS['tests']}"] * (not has["untested"])
        flags += [f"--plan={new_plan()}"] if has["with_plan"] else []
        self.watched = Watched(done("init", "rename the setting", *flags))

    @property
    def shown(self):
        return self.watched.shown

    @rule(efforts=st.lists(acts, min_size=1, max_size=6))
    def work(self, efforts):
        for act in efforts:
            if self.shown["status"] == "active":
                self.watched.act(act)

    @precondition(lambda self: self.shown["status"] in ("active", "paused"))
    @rule(act=acts.filter(lambda act: act != "ask"))
    def go_to_the_end(self, act):
        self.watched.go_to_the_end(lambda _: act)

    @precondition(lambda self: self.shown["status"] == "paused")
    @rule()
    def say_yes(self):
        assert not self.watched.say_yes().error

    @rule(name=st.sampled_from(["advance", "pause", "approve", "resume"]))
    def type_without_working(self, name):
        self.watched.run(name)

    @precondition(lambda self: self.shown["tasks"])
    @rule(times=st.integers(1, 3))
    def fail(self, times):
        task = self.shown["tasks"][0]["id"]
        for _ in range(times):
            self.watched.run("fail", "--task", task)

    @precondition(lambda self: self.shown["tasks"])
    @rule()
    def repeat_an_advance(self):
        task = self.shown["tasks"][0]["id"]
        self.watched.act("well")
        stored = self.watched.stored()

        if task not in [each["id"] for each in self.shown["tasks"]]:
            self.watched.run("advance", "--from", task)
            assert self.watched.stored() == stored

    @rule(fault=st.sampled_from(list(team.FAULTS.values())))
    def break_a_file_by_hand(self, fault):
        Path(fault).write_text("A fault.\n")

    @rule(state=st.sampled_from(STATES))
    def transition(self, state):
        allowed = self.shown["status"] == "active" and state in self.shown["next_states"]
        self.watched.run("transition", state)
        self.watched.jumped |= allowed
        assert not allowed or (self.shown["state"] == state and not self.shown["verified"])

    @rule(scope=st.sampled_from(SCOPES))
    def correct(self, scope):
        was_verified = self.shown["verified"]
        self.watched.run("correct", scope)
        assert self.shown["verified"] == was_verified

    @rule(place=st.sampled_from(PLACES))
    def rewind(self, place):
        self.watched.run("rewind", place, "--reason", "not like that")

    @rule(max_rounds=st.integers(1, 4))
    def change_the_limit(self, max_rounds):
        self.watched.run("resume", f"--max-rounds={max_rounds}")

    @precondition(lambda self: self.shown["status"] == "complete")
    @rule(way=st.sampled_from([way for way in WAYS if "workflow" not in way]))
    def follow_up(self, way):
        earlier, stored = self.shown["id"], self.watched.stored()

        reply = call("continue", "now rename it again", way, "--id", earlier)

        assert stored.items() <= self.watched.stored().items()
        if not reply.error:
            self.watched = Watched(reply.data)
            assert self.shown["continues"] == earlier
            # Only the review of a plan that is taken over can still hold.
            assert {proof["check"] for proof in self.shown["proof"]} <= {"critique"}

    @precondition(lambda self: len(self.watched.history) > 6)
    @rule()
    def abandon(self):
        was_complete = self.shown["status"] == "complete"
        self.watched.run("abandon")
        assert self.shown["status"] == ("complete" if was_complete else "abandoned")


def test_every_promise_holds_after_any_commands():
    effort = settings(max_examples=500 if LONG else 10, stateful_step_count=12)

    run_state_machine_as_test(Commands, settings=effort)


# Random work seldom ends verified, which is when the proof is put to the test.
TASKS = ["implementer", "changelog", "reviewer", "security", "audit", "documenter"]
SLIPS = [
    *(("implementer", "ask"), ("reviewer", "meddle"), ("documenter", "tests")),
    *(("audit", "lint"), ("documenter", "changelog")),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("role", "act"), list(itertools.product(TASKS, team.ACTS)) if LONG else SLIPS
)
def test_one_slip_by_any_role_is_put_right_before_the_work_is_verified(role, act):
    Path("wfsm.toml").write_text(team.CHECKS + team.STEPS)
    flags = ("--workflow=careful", "--max-rounds=5", f"--test-command={team.COMMANDS['tests']}")
    watched = Watched(done("init", "rename the setting", *flags))

    watched.go_to_the_end(lambda tasks: act if f"{role}-1" in tasks else "well")

    assert watched.shown["verified"] or act in ("discuss", "no-change")
