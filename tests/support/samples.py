"""Writes samples of the current checkpoint format: `python -m tests.support.samples FOLDER`.

Run it once for each new format. The samples of a released format are never written again.
"""

import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

from statemachine import sm_init
from statemachine.storage.checkpoint import decode, encode
from tests.support.programs import git
from tests.support.work import DISCUSS, drive

FULL = {"scope": "full-implementation", "test_command": "true"}
QUICK = {"quick": True, "test_command": "true"}
STEP = {"security": {"kind": "review", "prompt": "Look for injection.", "after": "review"}}
UNSURE = {"classification": {"workflow_type": "full-implementation", "confidence": 0.4}}
UNITTEST = "python -m unittest"


def rewrite_the_test(workflow):
    drive(workflow, until="implementer")
    Path("app.py").write_text("VALUE = 2\n")
    Path("test_app.py").write_text(Path("test_app.py").read_text().replace("1)", "2)"))
    drive(workflow)


def until(where):
    return lambda workflow: drive(workflow, until=where)


def answering(**outputs):
    return lambda workflow: drive(workflow, **outputs)


CASES = {
    **{state: (FULL, until(state)) for state in ("initialize", "research", "plan", "implement")},
    **{state: (FULL, until(state)) for state in ("test", "document", "complete")},
    "debug": ({"scope": "debug-only", "test_command": "true"}, until("debug")),
    "custom_step": ({**QUICK, "steps": STEP, "checks": {"lint": "true"}}, until("security")),
    "abandoned": (FULL, lambda workflow: workflow.abandon()),
    "paused_held": (FULL, lambda workflow: workflow.pause()),
    "paused_unsure": (UNSURE, drive),
    "paused_asked": ({**FULL, "ask_before": ["implement"]}, drive),
    "paused_needs_plan": ({"scope": "implement-only"}, drive),
    "paused_review": (QUICK, answering(reviewer=DISCUSS)),
    "paused_rounds": ({**QUICK, "test_command": "false", "max_rounds": 1}, drive),
    "paused_question": (QUICK, answering(implementer="Status: BLOCKED\nWhich port?")),
    "paused_setup": ({**QUICK, "test_command": "no-such-runner"}, drive),
    "paused_tests_changed": ({**QUICK, "test_command": UNITTEST}, rewrite_the_test),
}


def sample(options, act):
    """Return a checkpoint and its fields, both as though the project were in /project."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("app.py").write_text("VALUE = 1\n")
        Path("test_app.py").write_text(
            "import unittest, app\nclass T(unittest.TestCase):\n"
            "    def test_value(self): self.assertEqual(app.VALUE, 1)\n"
        )
        git("init", "--quiet")
        workflow = sm_init("add rate limiting to the upload route", mode="regex-only", **options)
        act(workflow)
        tasks = [{"id": t.id, "role": t.role, "output": str(t.output)} for t in workflow.next()]
        fields = json.dumps(workflow.to_dict() | {"history": workflow.history(), "tasks": tasks})
        stored = workflow.checkpoint.read_text().replace(os.getcwd(), "/project")
        resealed = encode(decode(stored.encode(), workflow.checkpoint))
        return resealed, json.loads(fields.replace(os.getcwd(), "/project"))


def main(target):
    warnings.simplefilter("ignore")
    target.mkdir(parents=True, exist_ok=True)
    expected = {}
    for name, case in CASES.items():
        checkpoint, expected[name] = sample(*case)
        (target / f"{name}.json").write_bytes(checkpoint)
    (target / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
