"""How time and memory grow with the input."""

import json
import time
from collections.abc import Iterator
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

from classifiers.base.text import MAX_REQUEST_BYTES
from classifiers.judgments.review.rules import read_review
from classifiers.rules import classify_by_rules
from commands.cli.rows import read_rows
from harness.project import Project
from harness.results import MEGABYTE, Results, Setup, Target
from harness.timing import Job, Sample, expect, interleave

# What ten times the input may cost. Linear work takes 10 times as long, and quadratic work 100.
LINEAR = 15
FLAT = 1.1

BATCH_ROWS = 100_000
USUAL_WORKFLOWS = 1_000
LOG_MEGABYTES = 50

# Each is repeated to the length wanted. The last four are what makes a careless pattern quadratic.
_SHAPES = {
    "sentences": "The upload fails after a retry. Find out why, but don't change the API.\n",
    "one endless clause": "plan to add the new retry test for a slow upload ",
    "one endless word": "a",
    "unclosed quotes": "fix (\"the [`retry 'of ",
    "one endless path": "specs/plans/v1.2-",
}


def batch(setup: Setup) -> Results:
    project = Project(setup.scratch / "batch")
    requests = [row.request() for row in read_rows(str(setup.data / "requests_test.jsonl"))]
    jobs = {
        f"`classify --batch`, {rows:,} rows": _batch_job(project, requests, rows)
        for rows in (BATCH_ROWS // 10, BATCH_ROWS)
    }

    timings = interleave(jobs, setup.rounds, warm_up=False)

    (_, few), (name, many) = timings.items()
    targets = [
        Target(f"{name}: time for each", many.median / BATCH_ROWS * 1000, 1, " ms"),
        Target(f"{name}: memory against a tenth as many", many.peak_bytes / few.peak_bytes, FLAT),
    ]
    return Results(targets, timings)


def reports(setup: Setup) -> Results:
    sizes = (1, USUAL_WORKFLOWS, 10 * USUAL_WORKFLOWS)
    projects = {size: Project(setup.scratch / str(size)) for size in sizes}
    for size, project in projects.items():
        project.fill(size)
        expect("The number of workflows listed", len(project.ask("list")["workflows"]), size)
    names = {
        (command, size): f"`{command}`, a store of {size:,}"
        for command in ("list", "stats")
        for size in sizes
    }
    jobs = {name: partial(projects[size].wfsm, command) for (command, size), name in names.items()}

    timings = interleave(jobs, setup.rounds)

    def growth(command: str) -> Target:
        start_up, usual, large = (timings[names[command, size]].median for size in sizes)
        subject = f"`{command}` on {sizes[2]:,} workflows against {sizes[1]:,}, less start-up"
        return Target(subject, (large - start_up) / (usual - start_up), LINEAR)

    return Results([growth("list"), growth("stats")], timings)


def failure(setup: Setup) -> Results:
    project = Project(setup.scratch / "failure")
    jobs = {
        f"`judge failure`, a {size} MB log": partial(_judge, project, _write_log(project, size))
        for size in (LOG_MEGABYTES // 10, LOG_MEGABYTES)
    }

    timings = interleave(jobs, setup.rounds)

    (_, small), (name, large) = timings.items()
    targets = [
        Target(f"{name}: time", large.median, 1, " s"),
        Target(f"{name}: memory against a tenth of it", large.peak_bytes / small.peak_bytes, FLAT),
    ]
    return Results(targets, timings)


def rules(setup: Setup) -> Results:
    sizes = (MAX_REQUEST_BYTES // 10, MAX_REQUEST_BYTES)
    names = {
        (shape, size): f"The rules on {size // 1000} kB of {shape}"
        for shape in _SHAPES
        for size in sizes
    }
    jobs = {name: _rules_job(_SHAPES[shape], size) for (shape, size), name in names.items()}

    timings = interleave(jobs, setup.rounds)

    def growth(shape: str) -> Target:
        short, long = (timings[names[shape, size]].median for size in sizes)
        return Target(f"{names[shape, sizes[1]]}, against a tenth of it", long / short, LINEAR)

    return Results([growth(shape) for shape in _SHAPES], timings)


def review(setup: Setup) -> Results:
    jobs = {f"A review of {size} kB on one line": _review_job(size * 1000) for size in (20, 200)}

    timings = interleave(jobs, setup.rounds)

    (_, short), (name, long) = timings.items()
    growth = Target(f"{name}, against a tenth of it", long.median / short.median, LINEAR)
    return Results([growth], timings)


def _review_job(size: int) -> Job:
    sentence = "The loop reads each row, and it should not merge them when the key is the same. "
    text = f"{sentence * (size // len(sentence))}\n\nVerdict: APPROVED"

    def job() -> Sample:
        start = time.perf_counter()
        verdict = read_review(text).verdict
        seconds = time.perf_counter() - start
        expect("The verdict of a long review", verdict, "APPROVED")
        return Sample(seconds)

    return job


def _batch_job(project: Project, requests: list[str], rows: int) -> Job:
    path = project.folder / f"{rows}.jsonl"
    with path.open("w") as file:
        for number, text in enumerate(islice(cycle(requests), rows)):
            # No two rows are alike, so no cache can answer for the rules.
            print(json.dumps({"id": number, "text": f"{text} (#{number})"}), file=file)

    def job() -> Sample:
        sample = project.wfsm("classify", "--batch", path)
        ids = [json.loads(line)["id"] for line in sample.output.splitlines()]
        expect("Whether every row was answered, in order", ids == list(range(rows)), True)
        return sample

    return job


def _write_log(project: Project, megabytes: int) -> Path:
    path = project.folder / f"{megabytes}.log"
    lines: Iterator[str] = (f"tests/test_upload.py::test_case_{n} PASSED\n" for n in count())
    with path.open("wb") as file:
        while file.tell() < megabytes * MEGABYTE:
            file.write("".join(islice(lines, 1000)).encode())
        file.write(b"OSError: [Errno 28] No space left on device\n")
    return path


def _judge(project: Project, log: Path) -> Sample:
    sample = project.wfsm("judge", "failure", log, "--exit-code", "1", "--json")
    expect("The category of a full disk", json.loads(sample.output)["category"], "environment")
    return sample


def _rules_job(unit: str, size: int) -> Job:
    serials = count()

    def job() -> Sample:
        text = f"{next(serials)} {unit * (size // len(unit))}"[:size]  # New to any cache.
        started = time.perf_counter()
        classify_by_rules(text)
        return Sample(time.perf_counter() - started)

    return job
