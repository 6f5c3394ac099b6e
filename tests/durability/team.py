"""A team's `wfsm.toml`, and agents that do its tasks well or badly. Nothing here asks wfsm."""

import itertools
import subprocess
from pathlib import Path

from tests.durability.journey import APPROVED
from tests.support.scripted_agent import good_output
from tests.support.work import CHANGES, DISCUSS

# Each command fails for as long as the file of that name exists. `log.md` is prose, which wfsm
# takes not to bear on the tests.
FAULTS = {"tests": "broken.py", "lint": "untidy.py", "changelog": "log.md", "audit": "risky.py"}
COMMANDS = {name: f"test ! -e {file}" for name, file in FAULTS.items()}
CHECKS = f"""
[checks]
lint = "{COMMANDS["lint"]}"
"""
STEPS = f"""
[steps.critique]
kind = "review"
prompt = "Find the holes in the plan."
after = "plan"

[steps.changelog]
kind = "edit"
prompt = "Add a line to the changelog."
check = "{COMMANDS["changelog"]}"
after = "implement"

[steps.security]
kind = "review"
prompt = "Look for injection."
after = "review"

[steps.audit]
kind = "report"
prompt = "List the risks."
check = "{COMMANDS["audit"]}"

[workflows.careful]
steps = ["implement", "test", "review", "audit", "document"]
"""
REVIEWERS = ("reviewer", "critique", "security")
AUTHORS = ("implementer", "debugger")
VERDICTS = {"object": CHANGES, "discuss": DISCUSS, "mumble": "I read it.\n"}
ENDINGS = {
    "ask": "\nStatus: BLOCKED Which database?\n",
    "too-big": "\nStatus: TOO_BIG\n",
    "no-change": "\nNo-change: it is there already\n",
}
ACTS = ("well", "idle", "meddle", *FAULTS, *VERDICTS, *ENDINGS)

_edits = itertools.count()


def do_task(task, act):
    """Write the task's output, and leave the project as `act` says."""
    output, role = Path(task["output"]), task["role"]
    text = VERDICTS.get(act, APPROVED) if role in REVIEWERS else good_output(role, output)
    output.write_text(text + ENDINGS.get(act, ""))
    if act == "meddle" or (role in AUTHORS and act not in ("idle", "no-change")):
        Path("app.py").write_text(f"EDIT = {next(_edits)}\n")
    if act in FAULTS:
        Path(FAULTS[act]).write_text("A fault.\n")
    elif act == "well" and role in (*AUTHORS, *FAULTS):
        for file in FAULTS.values():
            Path(file).unlink(missing_ok=True)


def passes(name):
    return subprocess.run(COMMANDS[name], shell=True).returncode == 0


def code():
    return {path.name: path.read_text() for path in Path().glob("*.py")}
