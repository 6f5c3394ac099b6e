"""Timing fresh processes, in turns, so that a busy moment falls on every contender alike."""

import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

_METER = (sys.executable, "-I", "-S", Path(__file__).with_name("meter.py"))


class Invalid(Exception):
    """The work that was timed went wrong, so its time means nothing."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int = 0  # Unknown for work done in this process.
    output: str = ""


@dataclass(frozen=True)
class Timing:
    """One job's samples over all the rounds."""

    seconds: list[float]
    peak_bytes: int

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


Job = Callable[[], Sample]


def execute(*command: str | Path, cwd: Path, stdin: str = "") -> Sample:
    """Run `command` with none of the caller's settings or keys, so that it can ask no model."""
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(cwd),
        "LANG": "C.UTF-8",
        "WORKFLOW_CLASSIFICATION_MODE": "regex-only",
    }
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        meter = subprocess.run(
            [*_METER, output.name, *command],
            cwd=cwd,
            env=environment,
            input=stdin,
            capture_output=True,
            text=True,
        )
        match meter.stdout.split():
            case ["0", seconds, peak_bytes]:
                return Sample(float(seconds), int(peak_bytes), output.read())
        said = meter.stderr or output.read(1000)
    raise Invalid(f"`{shlex.join(map(str, command))}` failed:\n{said}")


def interleave(jobs: Mapping[str, Job], rounds: int, *, warm_up: bool = True) -> dict[str, Timing]:
    """Run each job once a round, in a new order each time. The warm-up round does not count."""
    os.sync()  # Or the first syncs would also pay for writing the fixtures.
    if warm_up:
        for job in jobs.values():
            job()
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    peaks = dict.fromkeys(jobs, 0)
    for _ in range(rounds):
        for name in random.sample(list(jobs), len(jobs)):
            sample = jobs[name]()
            seconds[name].append(sample.seconds)
            peaks[name] = max(peaks[name], sample.peak_bytes)
    return {name: Timing(seconds[name], peaks[name]) for name in jobs}


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Invalid(f"{what} should be {wanted!r}, but is {found!r}.")
