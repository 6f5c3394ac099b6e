"""The commands that run at every step or tool call, whose time is nearly all start-up."""

import json
import sys
from functools import partial
from pathlib import Path

from commands.claude.install import write_plugin
from commands.claude.plugin import LAUNCHER
from harness.contenders import PEERS, Peer, Wfsm
from harness.project import WFSM, Project
from harness.results import MEGABYTE, Results, Setup, Target
from harness.timing import Sample, execute, expect, interleave

CROWD = 10_000
_BARE_PYTHON = "`python -c pass`"


def step(setup: Setup) -> Results:
    crowded, parked = Project(setup.scratch / "crowded"), Project(setup.scratch / "parked")
    crowded.fill(CROWD)
    parked.start("research")
    expect("Whether `next` has tasks to show", bool(parked.ask("next")["tasks"]), True)
    alone = Wfsm("`transition`", Project(setup.scratch / "empty"))
    among_many = Wfsm(f"`transition` among {CROWD:,} finished workflows", crowded)
    peers = [Peer(name, setup.scratch) for name in PEERS]
    contenders = [alone, among_many, *peers]
    readers = {f"`{name}`": partial(parked.wfsm, name) for name in ("status", "next")}

    timings = interleave({each.name: each.step for each in contenders} | readers, setup.rounds)
    for contender in contenders:
        contender.end_walk()

    ours = timings[alone.name].median
    peak = max(timings[each.name].peak_bytes for each in (alone, among_many))
    targets = [
        Target("`transition` against Burr's step", ours / timings["Burr"].median, 0.5),
        *(
            Target(f"{name} against `transition`", timings[name].median / ours, 1)
            for name in readers
        ),
        Target(f"{among_many.name}, against none", timings[among_many.name].median / ours, 1.2),
        Target("Peak memory of a step", peak / MEGABYTE, 30, " MB"),
    ]
    return Results(targets, timings)


def hook(setup: Setup) -> Results:
    unused, in_use = Project(setup.scratch / "unused"), Project(setup.scratch / "in-use")
    in_use.start("research")
    marketplace = setup.scratch / "marketplace"
    write_plugin(marketplace)
    hooks = {
        "`hook` with no workflow": partial(_idle_hook, WFSM, unused),
        "`hook` beside another's workflow": partial(_idle_hook, WFSM, in_use),
        "`hook` through the plugin's launcher": partial(_idle_hook, marketplace / LAUNCHER, in_use),
    }
    bare = partial(execute, sys.executable, "-c", "pass", cwd=setup.scratch)

    timings = interleave({_BARE_PYTHON: bare, **hooks}, setup.rounds)

    floor = timings[_BARE_PYTHON].median
    targets = [
        Target(f"{name}, against {_BARE_PYTHON}", timings[name].median / floor, 2.5)
        for name in hooks
    ]
    return Results(targets, timings)


def _idle_hook(program: Path, project: Project) -> Sample:
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "5b1f0c52-7c1e-4d0a-9a53-2f6d8e4b7a10",
        "cwd": str(project.folder),
        "tool_name": "Write",
        "tool_input": {"file_path": str(project.folder / "upload.py"), "content": "RETRIES = 3\n"},
    }
    sample = execute(program, "hook", cwd=project.folder, stdin=json.dumps(event))
    expect("An idle hook's output", sample.output, "")
    return sample
