"""The report: the targets, the timings behind them, and the machine that they come from."""

import os
import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from harness.contenders import PEERS
from harness.markdown import table
from harness.results import MEGABYTE, Results, Target
from harness.timing import Timing


def render(parts: Sequence[Results], load: float) -> str:
    """`load` is the machine's load average from before the run."""
    targets = [_target_row(target) for part in parts for target in part.targets]
    timings = [_timing_row(*item) for part in parts for item in part.timings.items()]
    return "\n\n".join(
        [
            table(("Measure", "Target", "Measured", "Result"), targets),
            table(("Job", "Median, ms", "Range, ms", "Rounds", "Peak, MB"), timings),
            f"{_hardware()}; load {load:.1f} at the start.\n{_versions()}.",
        ]
    )


def _target_row(target: Target) -> tuple[str, ...]:
    return (
        target.subject,
        f"at most {target.limit:g}{target.unit}",
        f"{target.measured:.2f}{target.unit}",
        "met" if target.met else "**missed**",
    )


def _timing_row(name: str, timing: Timing) -> tuple[object, ...]:
    return (
        name,
        f"{timing.median * 1000:,.1f}",
        f"{min(timing.seconds) * 1000:,.1f} to {max(timing.seconds) * 1000:,.1f}",
        len(timing.seconds),
        f"{timing.peak_bytes / MEGABYTE:.1f}" if timing.peak_bytes else "",
    )


def _hardware() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    system = f"{platform.system()} {platform.release()} on {platform.machine()}"
    return f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GB; {system}"


def _processor() -> str:
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return named[1]
    return platform.processor() or "An unnamed processor"


def _versions() -> str:
    python = f"{platform.python_implementation()} {platform.python_version()}"
    ours = (f"{name} {version(name)}" for name in ("wfsm", "transitions", "pydantic", "structlog"))
    theirs = (pin.replace("==", " ") for pins in PEERS.values() for pin in pins)
    return f"{python}; {', '.join(ours)}; {', '.join(theirs)}"
