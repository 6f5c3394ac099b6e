"""Any sequence of commands does what the model in model.py says."""

import json
from contextlib import ExitStack
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.durability.journey import APPROVED, LONG, call, done, new_project
from tests.durability.model import REFUSED, ROUTES, TABLE, Model, Plan
from tests.support.scripted_agent import good_output
from tests.support.work import CHANGES, DISCUSS, PLAN

REVIEWS = {"APPROVED": APPROVED, "CHANGES_REQUESTED": CHANGES, "NEEDS_DISCUSSION": DISCUSS}

states = st.sampled_from(list(TABLE))
scopes = st.sampled_from(list(ROUTES))
# The scopes with a loop have the most to go wrong, so they come up more often.
kinds = st.sampled_from(["full-implementation", "quick", "test-and-debug", "debug-only"]) | scopes
requests = st.fixed_dictionaries(
    {
        "kind": kinds,
        "topics": st.integers(1, 2),
        "plan": st.booleans(),
        "has_tests": st.booleans(),
        "max_rounds": st.integers(1, 3),
        "ask_before": st.lists(states, max_size=2),
        "unsure": st.booleans(),
        "diagnosis": st.booleans(),
        "yes": st.booleans(),
    }
)
efforts = st.tuples(st.booleans(), st.sampled_from(list(REVIEWS)))


class Commands(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.cleanup.enter_context(new_project())
        self.models, self.outputs = {}, {}

    def teardown(self):
        self.cleanup.close()

    @initialize(request=requests)
    def first_init(self, request):
        self.start(**request)

    @precondition(lambda self: self.model.status in ("complete", "abandoned"))
    @rule(request=requests)
    def init(self, request):
        self.start(**request)

    def start(self, kind, plan, **wishes):
        quick = kind == "quick"
        scope = "full-implementation" if quick else kind
        named = quick or scope in ("implement-only", "test-and-debug")
        wishes["unsure"] &= not named
        self.model = model = Model(scope, quick=quick, given=Plan() if plan else None, **wishes)
        classification = {
            "workflow_type": "research-only" if named else scope,
            "confidence": 0.5 if model.unsure else 0.9,
            "research_topics": ["Sessions", "Tokens"][: model.topics],
        }
        flags = [f"--ask-before={state}" for state in model.ask_before]
        flags += ["--quick"] if quick else [f"--scope={scope}"] * named
        flags += ["--yes"] * model.yes + ["--test-command=test ! -e broken"] * model.has_tests
        flags += [f"--plan={self.new_plan()}"] if plan else []
        flags += [
            f"--max-rounds={model.max_rounds}",
            "--classification",
            json.dumps(classification),
        ]
        text = "why does login fail?" if model.diagnosis else "fix the login crash"
        self.id = done("init", text, *flags)["id"]
        self.models[self.id] = model

    def new_plan(self):
        path = Path(f"plan{len(list(Path().glob('plan*.md')))}.md")
        path.write_text(PLAN)
        return path

    def expect(self, code, *arguments):
        checkpoint = Path(".wfsm/checkpoints", f"{self.id}.json")
        before = checkpoint.read_bytes()

        reply = call(*arguments, "--id", self.id)

        assert reply.code == code, reply.data
        assert (reply.error is not None) == (code == REFUSED)
        assert code != REFUSED or checkpoint.read_bytes() == before
        self.agrees_with_the_model()

    @rule(efforts=st.lists(efforts, min_size=1, max_size=8), approving=st.booleans())
    def work_and_advance(self, efforts, approving):
        for tests_pass, verdict in efforts:
            if approving and self.model.pause:
                self.approve()
            Path("broken").touch()
            if tests_pass:
                Path("broken").unlink()
            for task in done("next", "--id", self.id)["tasks"]:
                output, role = Path(task["output"]), task["role"]
                output.write_text(
                    REVIEWS[verdict] if role == "reviewer" else good_output(role, output)
                )
            code = self.model.advance(worked=True, tests_pass=tests_pass, verdict=verdict)
            self.expect(code, "advance")

    @rule()
    def advance_without_working(self):
        passing = not Path("broken").exists()
        self.expect(self.model.advance(worked=False, tests_pass=passing, verdict=None), "advance")

    @precondition(lambda self: self.model.moves and not self.model.abandoned)
    @rule()
    def repeat_the_last_advance(self):
        source, target = self.model.moves[-1]
        if source != target:
            self.expect(3 if self.model.pause else 0, "advance", "--from", source)

    @rule(state=states)
    def transition(self, state):
        self.expect(self.model.transition(state), "transition", state)

    @precondition(lambda self: TABLE[self.model.state])
    @rule(data=st.data())
    def transition_by_the_table(self, data):
        self.transition(data.draw(st.sampled_from(TABLE[self.model.state])))

    @rule(times=st.integers(1, 3))
    def fail(self, times):
        for _ in range(times):
            naming = [f"--task={task['id']}" for task in done("next", "--id", self.id)["tasks"]]
            self.expect(self.model.fail(), "fail", *naming[:1])

    @rule()
    def pause(self):
        self.expect(self.model.hold(), "pause")

    @rule()
    def approve(self):
        self.expect(self.model.approve(), "approve")

    @precondition(lambda self: len(self.model.moves) > 3 or self.model.pause)
    @rule()
    def abandon(self):
        self.expect(self.model.abandon(), "abandon")

    @rule(scope=scopes)
    def correct(self, scope):
        self.expect(self.model.correct(scope), "correct", scope)

    @rule(max_rounds=st.none() | st.integers(1, 5), with_plan=st.booleans())
    def resume(self, max_rounds, with_plan):
        plan = Plan() if with_plan and self.model.pause == "needs-plan" else None
        flags = [f"--plan={self.new_plan()}"] if plan else []
        flags += [f"--max-rounds={max_rounds}"] if max_rounds else []
        self.expect(self.model.resume(max_rounds=max_rounds, plan=plan), "resume", *flags)

    @rule(state=states)
    def rewind(self, state):
        self.expect(self.model.rewind(state), "rewind", state, "--reason", "not like that")

    @rule()
    def read(self):
        listed = {each["id"]: each["status"] for each in done("list")["workflows"]}
        history = done("history", "--id", self.id)["history"]

        assert listed == {name: model.status for name, model in self.models.items()}
        assert [(move["from"], move["to"]) for move in history] == self.model.moves
        if self.model.status in ("active", "paused"):
            assert done("status")["id"] == self.id

    @invariant()
    def agrees_with_the_model(self):
        model, shown = self.model, done("next", "--id", self.id)
        names = ("scope", "route", "state", "status", "tests", "review", "rounds", "verified")

        assert {name: shown[name] for name in names} == {n: getattr(model, n) for n in names}
        assert shown["pause_kind"] == model.pause
        assert shown["completed_states"] == model.entered
        assert shown["next_states"] == TABLE[model.state]
        assert [task["role"] for task in shown["tasks"]] == model.roles
        for task in shown["tasks"]:
            # Only a plan under revision is the output of more than one task.
            owner = self.outputs.setdefault(task["output"], task["id"])
            assert owner == task["id"] or task["role"] == "planner"


def test_every_command_does_what_the_model_says():
    effort = settings(max_examples=1500 if LONG else 60, stateful_step_count=25)

    run_state_machine_as_test(Commands, settings=effort)
