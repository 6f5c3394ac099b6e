"""Whatever people type and agents do, wfsm's promises hold.

There is no model of the engine here. The test watches the files, runs the project's commands
itself, and compares what it saw with what wfsm says.
"""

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
from tests.support.work import PLAN

MOST_ADVANCES = 80  # To the end from anywhere, however badly the agents do.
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
        self.owners = {}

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
        flags += [f"--plan={self.new_plan()}"] if has["with_plan"] else []
        self.checks = ["tests", *["lint"] * with_checks]
        self.watch(done("init", "rename the setting", *flags))

    def watch(self, workflow):
        self.shown, self.history = done("next", "--id", workflow["id"]), []
        self.first_code, self.approved, self.jumped = team.code(), {}, False

    def new_plan(self):
        path = Path("specs", f"plan{len(list(Path().glob('specs/plan*.md')))}.md")
        path.parent.mkdir(exist_ok=True)
        path.write_text(PLAN)
        return path

    def run(self, *arguments):
        """Run a command, and check every promise that holds after any command."""
        before, selection = self.shown, ("--id", self.shown["id"])
        stored, files = self.stored(), team.code()

        reply = call(*arguments, *selection)

        self.shown = after = done("next", *selection)
        history = done("history", *selection)["history"]
        assert team.code() == files
        assert history[: len(self.history)] == self.history
        assert [move["from"] for move in history] == ["initialize", *(m["to"] for m in history)][
            :-1
        ]
        assert after["rounds"] <= max(before["rounds"], after["max_rounds"])
        assert (after["status"] == "paused") == bool(after["pause_reason"])
        assert after["status"] == "active" or not after["tasks"]
        assert after["status"] == "complete" or not after["verified"]
        self.history = history
        if reply.error:
            assert reply.error["message"]
            assert reply.error["hint"]
            assert self.stored() == stored
        for task in after["tasks"]:
            # Only a plan under revision is the output of more than one task.
            owner = self.owners.setdefault(task["output"], task["id"])
            assert owner == task["id"] or task["role"] == "planner"
        if after["verified"] and not before["verified"]:
            self.proof_holds()
        return reply

    def stored(self):
        paths = [Path(self.shown["checkpoint"]), *Path("specs").rglob("*.md")]
        return {path: path.read_bytes() for path in paths}

    def proof_holds(self):
        results = {proof["check"]: proof["result"] for proof in self.shown["proof"]}
        assert "failed" not in results.values()
        for name in team.COMMANDS.keys() & results.keys():
            assert results[name] == "passed"
            assert team.passes(name), name
        for step in {"review", "security"} & {*self.shown["steps"]}:
            assert self.approved.get(step) == team.code(), step
        if team.code() != self.first_code and not self.jumped:
            assert results.keys() >= {*self.checks}
        if "changed" in results and not self.jumped:
            assert team.code() != self.first_code or not team.passes("changelog")

    def act(self, act):
        for task in self.shown["tasks"]:
            seen = team.code()
            team.do_task(task, act)
            self.approved[task["step"]] = None if act in team.VERDICTS else seen
        return self.run("advance")

    @rule(efforts=st.lists(acts, min_size=1, max_size=6))
    def work(self, efforts):
        for act in efforts:
            if self.shown["status"] == "active":
                self.act(act)

    @precondition(lambda self: self.shown["status"] in ("active", "paused"))
    @rule(act=acts.filter(lambda act: act != "ask"))
    def go_to_the_end(self, act):
        """Every loop ends, and each pause has a way on, even if every agent always does `act`."""
        for _ in range(MOST_ADVANCES):
            if self.shown["status"] == "complete":
                return
            if self.shown["status"] == "paused":
                self.say_yes()
            elif self.shown["next_command"].startswith("wfsm rewind"):
                assert not self.run(*self.shown["next_command"].split()[1:3]).error
            else:
                assert not self.act(act).error
        pytest.fail("the workflow never ended")

    @precondition(lambda self: self.shown["status"] == "paused")
    @rule()
    def say_yes(self):
        kind = self.shown["pause_kind"]
        if kind == "question":
            reply = self.run("answer", "Postgres.")
        elif kind == "needs-plan":
            reply = self.run("resume", f"--plan={self.new_plan()}")
        else:
            reply = self.run("resume" if kind in ("held", "task-failed") else "approve")
        assert not reply.error, reply.error

    @rule(name=st.sampled_from(["advance", "pause", "approve", "resume"]))
    def type_without_working(self, name):
        self.run(name)

    @precondition(lambda self: self.shown["tasks"])
    @rule(times=st.integers(1, 3))
    def fail(self, times):
        task = self.shown["tasks"][0]["id"]
        for _ in range(times):
            self.run("fail", "--task", task)

    @precondition(lambda self: self.shown["tasks"])
    @rule()
    def repeat_an_advance(self):
        task = self.shown["tasks"][0]["id"]
        self.act("well")
        stored = self.stored()

        if task not in [each["id"] for each in self.shown["tasks"]]:
            self.run("advance", "--from", task)
            assert self.stored() == stored

    @rule(fault=st.sampled_from(list(team.FAULTS.values())))
    def break_a_file_by_hand(self, fault):
        if self.history:  # Before its first step, a workflow has no work of its own.
            Path(fault).write_text("A fault.\n")
            self.jumped |= not self.shown["tasks"]

    @rule(state=st.sampled_from(STATES))
    def transition(self, state):
        allowed = self.shown["status"] == "active" and state in self.shown["next_states"]
        self.run("transition", state)
        self.jumped |= allowed
        assert not allowed or (self.shown["state"] == state and not self.shown["verified"])

    @rule(scope=st.sampled_from(SCOPES))
    def correct(self, scope):
        was_verified = self.shown["verified"]
        self.run("correct", scope)
        assert self.shown["verified"] == was_verified

    @rule(place=st.sampled_from(PLACES))
    def rewind(self, place):
        self.run("rewind", place, "--reason", "not like that")

    @rule(max_rounds=st.integers(1, 4))
    def change_the_limit(self, max_rounds):
        self.run("resume", f"--max-rounds={max_rounds}")

    @precondition(lambda self: self.shown["status"] == "complete")
    @rule(way=st.sampled_from([way for way in WAYS if "workflow" not in way]))
    def follow_up(self, way):
        earlier, stored = self.shown["id"], self.stored()

        reply = call("continue", "now rename it again", way, "--id", earlier)

        assert stored.items() <= self.stored().items()
        if not reply.error:
            self.watch(reply.data)
            assert (self.shown["continues"], self.shown["proof"]) == (earlier, [])

    @precondition(lambda self: len(self.history) > 6)
    @rule()
    def abandon(self):
        was_complete = self.shown["status"] == "complete"
        self.run("abandon")
        assert self.shown["status"] == ("complete" if was_complete else "abandoned")


@pytest.mark.usefixtures("jobs_in_process")
def test_every_promise_holds_after_any_commands():
    effort = settings(max_examples=500 if LONG else 10, stateful_step_count=12)

    run_state_machine_as_test(Commands, settings=effort)
