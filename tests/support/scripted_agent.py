"""An agent for tests: `python scripted_agent.py FOLDER`. It works well, unless told not to.

FOLDER/script.json maps a role or a task id to a list of acts, one for each call; the last repeats.
An act may have: `files` to write, `output` (null for none), `say`, `exit`, `hang`, `await` (a count
of calls to wait for) and `shell`. A plain act of an editing role changes work.txt. Every
call is appended to FOLDER/calls.jsonl.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PLAN = "# Plan\n\n### Phase 1: First\n- [ ] one\n\n### Phase 2: Second\n- [ ] two\n"


def good_output(role, output):
    if role == "planner":
        return output.read_text() + "\nRevised.\n" if output.exists() else PLAN
    return "Fine.\n\nVerdict: APPROVED\n" if role == "reviewer" else f"The {role}'s work.\n"


def edit(role, task, workdir):
    """Change the project, as a role that is there to do so would."""
    if role in ("implementer", "debugger"):
        Path(workdir, "work.txt").write_text(f"{task} of {os.urandom(4).hex()}\n")


def calls_in(folder):
    log = folder / "calls.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def main(folder):
    role, task = os.environ["WFSM_ROLE"], os.environ["WFSM_TASK"]
    script = json.loads((folder / "script.json").read_text())
    key = task if task in script else role
    acts = script.get(key, [{}])
    earlier = sum(key in (call["task"], call["role"]) for call in calls_in(folder))
    act = acts[min(earlier, len(acts) - 1)]
    child = subprocess.Popen(["sleep", "600"]) if act.get("hang") else None
    output = Path(os.environ["WFSM_OUTPUT"])
    if not {"files", "shell", "exit", "hang"} & act.keys():
        edit(role, task, ".")
    for name, content in act.get("files", {}).items():
        Path(name).write_text(content)
    if (text := act.get("output", good_output(role, output))) is not None:
        output.write_text(text)
    call = {
        "task": task,
        "role": role,
        "prompt": sys.stdin.read(),
        "cwd": os.getcwd(),
        "pids": [os.getpid(), *([child.pid] if child else [])],
        "env": {name: value for name, value in os.environ.items() if name.startswith("WFSM_")},
    }
    with (folder / "calls.jsonl").open("a") as log:
        log.write(json.dumps(call) + "\n")
    print(act.get("say", ""), flush=True)
    subprocess.run(act.get("shell", "true"), shell=True)
    while len(calls_in(folder)) < act.get("await", 0):
        time.sleep(0.02)
    if child:
        child.wait()
    return act.get("exit", 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
