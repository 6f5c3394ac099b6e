"""The readers of probes' reports and of go's and cargo's output, given what no runner prints."""

import json
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from statemachine.suites import Outcome
from statemachine.suites.reports import MAX_LINE_BYTES, read_reports
from statemachine.suites.runners.cargo import Run
from statemachine.suites.runners.go import Events
from statemachine.suites.runners.libtest import Harness

FEW = settings(max_examples=max(settings().max_examples // 4, 25))
NESTED = b"[" * 100_000
WORDS = st.sampled_from(["run", "pass", "fail", "passed", "error", "a/b"]) | st.text(max_size=5)
VALUES = WORDS | st.none() | st.integers() | st.lists(WORDS, max_size=1)
ROW = json.dumps(["test_a.py", "test_a", "failed", ""]).encode()
END = b'{"narrowed": false}'


def as_lines(values):
    return st.lists(values.map(lambda each: json.dumps(each).encode()) | st.binary(), max_size=6)


class Rows(list):
    """Takes the place of a probe's writer."""

    def add(self, *row):
        self.append(row)


def read(project, lines):
    (project / "pytest.1.jsonl").write_bytes(b"\n".join(lines))
    return read_reports(project, project)[0]


@FEW
@given(lines=as_lines(st.lists(VALUES, min_size=4, max_size=4)))
@example(lines=[NESTED])
def test_a_damaged_report_keeps_its_earlier_rows_and_is_not_whole(project, lines):
    report = read(project, [ROW, *lines])

    assert (report.cases[0].outcome, report.whole) == (Outcome.FAILED, False)


def test_a_row_over_the_limit_cuts_the_report_short(project):
    """Passing over it could hide a failure."""
    long = ROW.replace(b'"test_a"', b'"%s"' % (b"a" * MAX_LINE_BYTES))

    assert read(project, [ROW, END]).whole
    assert not read(project, [long, END]).whole


@FEW
@given(
    lines=as_lines(
        st.fixed_dictionaries(
            {"Action": VALUES},
            optional=dict.fromkeys(("Package", "Test", "Output", "FailedBuild"), VALUES),
        )
    )
)
@example(lines=[NESTED, b"FAIL \xff [build failed]", b'{"Action": []}'])
@example(lines=[b'{"Action": "fail", "Package": "a", "Test": 1}'])
def test_no_line_of_go_loses_a_failure(project, lines):
    events, rows = Events(as_json=False, verbose=False), Rows()
    for line in (b'{"Action": "fail", "Package": "the/shop", "Test": "TestTotal"}', *lines):
        events.read(line)
    for package in list(events.outcomes):
        events.report(package, project, rows)

    assert rows[0][1:3] == ("TestTotal", "failed")


@FEW
@given(
    lines=as_lines(
        st.fixed_dictionaries(
            {
                "message": st.fixed_dictionaries({"rendered": VALUES, "level": VALUES}),
                "target": st.fixed_dictionaries({"src_path": VALUES}),
            }
        )
    )
)
@example(
    lines=[NESTED, b'{"message": {"rendered": "", "level": "error"}, "target": {"src_path": []}}']
)
def test_no_message_of_cargo_names_a_broken_file_that_is_no_path(lines):
    run = Run([], Path(), [], Rows())
    for line in lines:
        run.read_build(line.decode(errors="replace"), {})

    assert all(isinstance(file, str) for file in run.broken)


@FEW
@given(
    noise=st.lists(st.text() | st.text().map("test {} ... ok".format), max_size=6),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_nothing_that_rust_tests_print_hides_a_listed_failure(project, noise, line_end):
    rows = Rows()
    harness = Harness(project, str(project / "lib.rs"), rows)
    ending = ["failures:", *noise, "failures:", "    cart::total", "test result: FAILED."]
    for line in ("running 1 test", "test cart::total ... FAILED", *noise, *ending):
        harness.read(line + line_end)

    assert rows[0][1:3] == ("cart::total", "failed")
