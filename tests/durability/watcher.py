"""A workflow under watch: after each command, wfsm's promises are checked against the files.

There is no model of the engine here. The watcher runs the project's commands itself, and
compares what it sees with what wfsm says.
"""

from pathlib import Path

from tests.durability import team
from tests.durability.journey import call, done
from tests.support.work import PLAN

MOST_ADVANCES = 80  # To the end from anywhere, however badly the agents do.


def new_plan():
    path = Path("specs", f"plan{len(list(Path().glob('specs/plan*.md')))}.md")
    path.parent.mkdir(exist_ok=True)
    path.write_text(PLAN)
    return path


class Watched:
    def __init__(self, workflow):
        self.shown, self.history = done("next", "--id", workflow["id"]), []
        self.owners, self.approved = {}, {}
        self.first_code = team.code()
        self.edited = False  # A task that is there to change code has done so.
        self.jumped = False  # `transition` has moved it, so wfsm may not know how things stood.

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
        if self.edited and team.code() != self.first_code and not self.jumped:
            assert "tests" in results
            assert "lint" in results or team.CHECKS not in Path("wfsm.toml").read_text()

    def act(self, act):
        for task in self.shown["tasks"]:
            seen = team.code()
            team.do_task(task, act)
            self.approved[task["step"]] = None if act in team.VERDICTS else seen
            self.edited |= task["role"] in team.AUTHORS and team.code() != seen
        return self.run("advance")

    def go_to_the_end(self, choose):
        """Every loop ends, and each pause has a way on. `choose` gives the act for the tasks."""
        for _ in range(MOST_ADVANCES):
            if self.shown["status"] == "complete":
                return
            if self.shown["status"] == "paused":
                reply = self.say_yes()
            elif self.shown["next_command"].startswith("wfsm rewind"):
                reply = self.run(*self.shown["next_command"].split()[1:3])
            else:
                reply = self.act(choose([task["id"] for task in self.shown["tasks"]]))
            assert not reply.error, reply.error
        raise AssertionError("the workflow never ended")

    def say_yes(self):
        kind = self.shown["pause_kind"]
        if kind == "question":
            return self.run("answer", "Postgres.")
        if kind == "needs-plan":
            return self.run("resume", f"--plan={new_plan()}")
        return self.run("resume" if kind in ("held", "task-failed") else "approve")
