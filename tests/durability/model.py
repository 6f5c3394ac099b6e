"""What a workflow must do, as plainly as it can be said: no files, and nothing from wfsm.

Each command is a method that returns its exit code.
"""

from dataclasses import dataclass, field

DONE, REFUSED, PAUSED = 0, 1, 3
PHASES = 2  # In every plan of these tests.

TABLE = {
    "initialize": ["research", "implement"],
    "research": ["plan", "complete"],
    "plan": ["implement", "complete", "debug"],
    "implement": ["test", "complete"],
    "test": ["debug", "document", "complete"],
    "debug": ["test", "document", "complete"],
    "document": ["complete"],
    "complete": [],
}
ROUTES = {
    "research-only": ["research"],
    "research-and-plan": ["research", "plan"],
    "research-and-revise": ["research", "plan"],
    "full-implementation": ["research", "plan", "implement", "test", "debug", "document"],
    "debug-only": ["research", "plan", "debug"],
    "implement-only": ["implement"],
    "test-and-debug": ["implement", "test", "debug"],
}
EDITING = ("implement", "debug", "document")
phase = list(TABLE).index


@dataclass
class Plan:
    exists: bool = True
    done: int = 0


@dataclass
class Visit:
    """One entry to a state."""

    begun: bool = False
    roles: list = field(default_factory=list)
    result: str | None = None  # "good" or "bad", once its evidence is in.
    approved: list = field(default_factory=list)
    failures: int = 0  # Of its first task.


@dataclass
class Model:
    scope: str
    topics: int
    quick: bool
    given: Plan | None
    has_tests: bool
    max_rounds: int
    ask_before: list
    unsure: bool
    diagnosis: bool
    yes: bool

    state: str = "initialize"
    pause: str | None = None
    abandoned: bool = False
    visit: Visit = field(default_factory=Visit)
    entered: list = field(default_factory=list)
    moves: list = field(default_factory=list)
    skipped: set = field(default_factory=set)
    researched: bool = False
    tests: str = "not-run"
    review: str | None = None
    rounds: int = 0

    def __post_init__(self):
        self.plan = self.given
        self._choose_route()

    @property
    def status(self):
        if self.abandoned or self.state == "complete":
            return "abandoned" if self.abandoned else "complete"
        return "paused" if self.pause else "active"

    @property
    def roles(self):
        return self.visit.roles if self.status == "active" and not self.visit.result else []

    @property
    def verified(self):
        reviewed = self.review == "APPROVED" or "test" not in self.route
        checked = self.scope.startswith("research") or (self.tests == "passed" and reviewed)
        return self.status == "complete" and not self.skipped and checked

    def transition(self, target):
        if self.abandoned or self.pause:
            return REFUSED if self.abandoned else PAUSED
        if target == self.state:
            return DONE
        if target not in TABLE[self.state]:
            return REFUSED
        self.skipped.add(self.state)
        self._go(target)
        if self._on_route and not self._lacks_plan(target):
            self._begin()
        return DONE

    def advance(self, *, worked, tests_pass, verdict):
        if self.status != "active":
            return self._exit_code()
        if not self._on_route or (self.roles and not worked):
            return REFUSED
        if not self.visit.begun:
            self._begin()
        elif not self.visit.result:
            self._judge(tests_pass, verdict)
        while self.status == "active" and (self.visit.result or self.state == "initialize"):
            self._leave()
        return self._exit_code()

    def fail(self):
        if self.status != "active" or not self.roles:
            return PAUSED if self.status == "paused" else REFUSED
        self.visit.failures += 1
        if self.visit.failures > 2:
            self.pause = "task-failed"
        return self._exit_code()

    def hold(self):
        if self.status in ("complete", "abandoned"):
            return REFUSED
        self.pause = self.pause or "held"
        return DONE

    def approve(self):
        if self.pause not in ("unsure", "diagnosis", "asked", "review", "rounds"):
            return REFUSED
        if self.pause == "rounds":
            self.visit.result = "good"
        self.visit.approved.append(self.pause)
        self.pause = None
        return DONE

    def abandon(self):
        if self.status == "complete":
            return REFUSED
        self.abandoned, self.pause = True, None
        return DONE

    def resume(self, *, max_rounds, plan):
        if self.status in ("complete", "abandoned"):
            return self._exit_code()
        self.max_rounds = max_rounds or self.max_rounds
        if plan:
            self.plan = self.given = plan
            if self.state == "initialize":
                self._choose_route()
        if self.pause == "task-failed":
            self.visit.failures = 0
        answered = {"needs-plan": self.plan, "rounds": self.rounds < self.max_rounds}
        if self.pause in ("held", "task-failed") or answered.get(self.pause):
            self.pause = None
            if self._on_route and not self.visit.begun:
                self._begin()
        return self._exit_code()

    def rewind(self, target):
        behind = target in ("research", *self.entered) and phase(target) <= phase(self.state)
        visited = target in self.route[:-1] and (
            behind or (self.state, target) == ("test", "debug")
        )
        if self.abandoned or not (visited or target == "initialize"):
            return REFUSED
        if self.plan and phase(target) <= phase("implement"):
            self.plan.done = 0
        self._forget(target)
        self._go(target)
        self._begin()
        return self._exit_code()

    def correct(self, scope):
        if self.abandoned:
            return REFUSED
        was, self.scope, self.unsure, self.pause = self.scope, scope, False, None
        if scope != was:
            other_work, self.quick = self.quick or scope == "test-and-debug", False
            self._choose_route()
            if not self._on_route:
                self._forget("plan")
                self.entered = []
                self._go("initialize")
            elif self.state == "plan" and "research-and-revise" in (was, scope):
                self.visit, self.plan = Visit(), self.given
            elif self.state == "implement" and (not self.visit.roles or other_work):
                self.visit = Visit()
            elif self.state == "debug":
                self.visit.result = None
            self.visit.approved = [k for k in self.visit.approved if k in ("review", "rounds")]
            passed = {state for state in self.route if phase(state) < phase(self.state)}
            self.skipped |= (
                passed - {*self.entered} - ({"debug"} if "test" in self.route else set())
            )
        if self._on_route and not self.visit.begun:
            self._begin()
        return self._exit_code()

    @property
    def _on_route(self):
        return self.state in ("initialize", *self.route)

    @property
    def _follows_plan(self):
        return not self.quick and self.scope != "test-and-debug"

    def _exit_code(self):
        return {"paused": PAUSED, "abandoned": REFUSED}.get(self.status, DONE)

    def _choose_route(self):
        route = ROUTES["test-and-debug" if self.quick else self.scope]
        planned = self.scope == "full-implementation" and self.given and not self.quick
        self.route = [*route[2 if planned else 0 :], "complete"]

    def _lacks_plan(self, state):
        revising = self.scope == "research-and-revise" and state in ("research", "plan")
        needed = revising or (state == "implement" and self._follows_plan)
        return needed and not (self.plan and self.plan.exists)

    def _go(self, target):
        self.moves.append((self.state, target))
        self.state, self.visit, self.pause = target, Visit(), None
        if target not in ("initialize", *self.entered):
            self.entered.append(target)
        if target == "test":
            self.tests, self.review = "not-run", None

    def _begin(self):
        if self._lacks_plan(self.state):
            self.plan, self.pause = None, "needs-plan"
            return
        if self.state == "plan" and self.scope != "research-and-revise":
            self.plan = Plan(exists=False)
        has_code_to_write = self.quick or (self._follows_plan and self._phases_left())
        self.visit.begun = True
        self.visit.roles = {
            "research": [] if self.researched else ["researcher"] * self.topics,
            "plan": ["planner"],
            "implement": ["implementer"] if has_code_to_write else [],
            "debug": ["debugger"],
            "document": ["documenter"],
        }.get(self.state, [])
        if not self.visit.roles and self.state != "test":
            self.visit.result = "good"

    def _phases_left(self):
        return self.plan is not None and self.plan.done < PHASES

    def _judge(self, tests_pass, verdict):
        visit = self.visit
        test_result = ("passed" if tests_pass else "failed") if self.has_tests else "not-run"
        visit.result, visit.failures = "good", 0
        if self.state == "research":
            self.researched = True
        elif self.state == "plan":
            self.plan.exists = True
        elif self.state == "implement" and self._follows_plan:
            self.plan.done += 1
            visit.result = None if self._phases_left() else "good"
            visit.roles = ["implementer"] if self._phases_left() else []
        elif self.state == "test" and visit.roles:
            self.review = verdict
            self._end_round(verdict != "CHANGES_REQUESTED")
        elif self.state == "test":
            self.tests, visit.roles, visit.result = test_result, ["reviewer"], None
            if test_result == "failed":
                self._end_round(False)
        elif self.state == "debug" and "test" not in self.route and self.has_tests:
            self.tests = test_result
            self._end_round(tests_pass)
        elif self.state == "document" and self.tests == "not-run" and self.has_tests:
            self.tests = test_result
            if not tests_pass:
                self._end_round(False)

    def _end_round(self, good):
        self.rounds += 1
        self.visit.result = "good" if good else "bad"

    def _target(self):
        bad = self.visit.result == "bad"
        if self.state == "debug" and "test" in self.route:
            return "test"
        if bad:
            return "document" if self.state == "document" else "debug"
        route = ["initialize", *self.route]
        return route[route.index("debug" if self.state == "test" else self.state) + 1]

    def _leave(self):
        target = self._target()
        first_edit = target == next((s for s in self.route if s in EDITING), None) != self.state
        gates = {
            "rounds": self.visit.result == "bad" and self.rounds >= self.max_rounds,
            "review": self.state == "test" and self.review == "NEEDS_DISCUSSION",
            "unsure": first_edit and self.unsure and not self.yes,
            "diagnosis": first_edit and target == "debug" and self.diagnosis and not self.yes,
            "asked": target in self.ask_before,
        }
        shut = [kind for kind, due in gates.items() if due and kind not in self.visit.approved]
        if self._lacks_plan(target):
            self.plan, self.pause = None, "needs-plan"
        elif shut:
            self.pause = shut[0]
        else:
            if target == self.state:
                self.visit = Visit()
            else:
                self._go(target)
            self._begin()

    def _forget(self, first):
        self.entered = [state for state in self.entered if phase(state) < phase(first)]
        self.skipped = {state for state in self.skipped if phase(state) < phase(first)}
        if phase(first) <= phase("research"):
            self.researched = False
        if phase(first) <= phase("plan"):
            self.plan = self.given
        if phase(first) <= phase("implement"):
            self.rounds = 0
        if phase(first) <= phase("debug"):
            self.tests, self.review = "not-run", None
