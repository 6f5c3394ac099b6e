"""What the proof needs travels with the work, and what is private does not."""

import shlex
import subprocess
import sys
from pathlib import Path

TEST = """import unittest

import app


class Value(unittest.TestCase):
    def test_{}(self):
        self.assertEqual(app.VALUE, {})
"""
OLD_TESTS, NEW_TEST = TEST.format("broken", 0), TEST.format("doubled", 2)


def test_a_proof_is_finished_on_other_machines_and_no_secret_reaches_the_remote(fleet, work, on):
    settings = (
        f'test_command = "{shlex.quote(sys.executable)} -m unittest"\ncopy_files = [".env"]\n'
        'setup_command = "pwd > generated.txt"\nskip = ["research", "plan"]'
    )
    fleet.begin(settings, {"test_old.py": OLD_TESTS, ".gitignore": "*.tmp\nspecs/\n"})
    change = {"app.py": "VALUE = 2\n", "test_new.py": NEW_TEST}
    secrets = {"scratch.tmp": "hush 1", "server.pem": "hush 2", ".env.local": "hush 3"}
    fleet.script({"implementer": [{"files": change | secrets}]})
    request = on(fleet.laptop, "add", "fix the value", "--scope", "full-implementation")["id"]
    first, second = fleet.clone("a"), fleet.clone("b")
    (first / ".env").write_text("hush a")
    (second / ".env").write_text("hush b")

    work(first, "--max-calls=1", code=3)
    work(second, "--max-calls=1", code=3)
    ended = work(first)[request]
    on(fleet.laptop, "land")

    proof = {each["check"]: each["result"] for each in ended["proof"]}
    assert (ended["verified"], proof["fail-to-pass"], proof["tests-kept"]) == (
        True,
        "passed",
        "passed",
    )
    assert [call["role"] for call in fleet.calls] == ["implementer", "reviewer", "documenter"]
    assert fleet.git("diff", "--name-only", "main^", "main").split() == sorted(change)
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=fleet.remote
    )
    assert b"hush" not in objects
    assert any("server.pem" in notice for notice in on(fleet.laptop, "status")["notices"])


def test_an_uncommitted_plan_goes_with_its_request(fleet, work, on):
    fleet.begin()
    (fleet.laptop / "plan.md").write_text("# Plan\n\n### Phase 1: Paint it\n- [ ] blue\n")
    request = on(fleet.laptop, "add", "do it", "--scope", "implement-only", "--plan", "plan.md")[
        "id"
    ]

    work(fleet.clone("a"), code=3)

    assert "Paint it" in fleet.calls[0]["prompt"]
    assert "[x] blue" in Path(on(fleet.laptop, "status", "--id", request)["plan"]).read_text()
    assert "[ ] blue" in (fleet.laptop / "plan.md").read_text()
