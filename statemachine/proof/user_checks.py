"""The user's own `[checks]`, such as a linter or a formatter."""

import re
from collections import Counter
from pathlib import Path

from statemachine.proof.bench import Bench
from statemachine.proof.run import Run
from statemachine.proof.terms import Claim, Finding, Ground
from statemachine.proof.words import digest, paragraphs

_ADVICE = (
    "Put right what it reports, and change nothing else. If the tool can mend that itself, let it. "
    "Do not switch its rules off."
)


def results_file(ground: Ground, results: str, check: str) -> Path:
    """Name the file, beside the baseline's `results`, that holds a check's run."""
    return Path(ground.logs, results).with_suffix(f".{digest(check)[:6]}.json")


def check_command(ground: Ground, claim: Claim, name: str, tree: str | None) -> Finding:
    bench = Bench(ground, name)
    after = bench.run(tree)
    if after.succeeded:
        return Finding(name, "passed", f"{name} passed")
    before = _before(ground, claim, name, bench)
    key = digest(name, sorted(_complaints(after)))
    if not (before and not before.succeeded):
        brief = paragraphs(f"The check `{name}` fails. {_ADVICE}", after.output)
        return Finding(name, "failed", f"{name} failed: {after.ending}", "debug", brief, key)
    if not (before.got_going or after.got_going):
        brief = paragraphs(
            f"The check `{name}` could not run before the work either.", after.output
        )
        return Finding(name, "failed", f"{name} cannot run: {after.ending}", "setup", brief, key)
    is_owed = claim.owns_old_failures or ground.settings.old_failures == "block"
    if not (is_owed or _complaints(after) - _complaints(before)):
        return Finding(name, "noted", f"{name} fails, as it already did before the work")
    scope = "" if is_owed else " It now reports more: only what the work added is yours to mend."
    opening = f"The check `{name}` fails, and already failed before the work.{scope} {_ADVICE}"
    detail = f"{name} failed, and already failed before the work"
    return Finding(name, "failed", detail, "debug", paragraphs(opening, after.output), key)


def _before(ground: Ground, claim: Claim, name: str, bench: Bench) -> Run | None:
    if (baseline := claim.baseline) is None:
        return None
    stored = baseline.results and Run.load(results_file(ground, baseline.results, name))
    if stored and stored.command == bench.command:
        return stored
    if baseline.results and not stored and name not in baseline.failing:
        return None
    return bench.recall(baseline.tree) or bench.run_copy(baseline.tree)


def _complaints(run: Run) -> Counter[str]:
    """Count the lines of output, less what shifts with any edit: numbers, and the folder."""
    lines = (re.sub(r"\d+|(?<!\w)/\S*/|\W+", "", line) for line in run.tail.splitlines())
    return Counter(filter(None, lines))
