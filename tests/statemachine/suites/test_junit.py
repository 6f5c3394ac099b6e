"""Results from JUnit files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.base.errors import BadInput
from statemachine.suites import Case, Ending, Outcome
from statemachine.suites.junit import read_junit

REPORT = """<?xml version="1.0"?>
<testsuite name="shop.CartTest">
  <testcase classname="shop.CartTest" name="adds"/>
  <testcase classname="shop.CartTest" name="rows(int)[1]"><failure message="no total"/></testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
</testsuite>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_report_that_the_command_writes_is_read(project, run, outcomes, encoding):
    (project / "made").write_text(REPORT, encoding=encoding, newline="\r\n")

    result = run("mkdir out && cp made out/a.xml", report="out/*.xml")

    assert outcomes(result) == {
        "shop.CartTest::adds": "passed",
        "shop.CartTest::rows(int)[1]": "failed",
        "shop.CartTest::later": "skipped",
    }


def test_a_report_from_an_earlier_run_is_never_read(write, run):
    write({"a.xml": REPORT})

    assert run("true", report="a.xml").cases is None


def test_mavens_reports_are_found_without_a_setting(write, run):
    source = "core/src/test/java/shop/CartTest.java"
    write({"core/pom.xml": "", source: "", "made": REPORT})
    folder = "core/target/surefire-reports"

    result = run(f"mkdir -p {folder} && cp made {folder}/TEST-shop.CartTest.xml")

    assert result.failures == [Case(source, "rows(int)[1]", Outcome.FAILED, "no total")]


@pytest.mark.parametrize("text", ["<testsuite", "<coverage/>"])
def test_a_file_that_is_no_report_leaves_the_exit_code_and_a_line_in_the_log(run, log, text):
    result = run(f"echo '{text}' > a.xml", report="a.xml")

    assert (result.exit_code, result.cases, result.ending) == (0, None, Ending.RAN)
    assert "a.xml" in log.read_text()


@given(at=st.integers(0, len(REPORT)), noise=st.binary(max_size=8) | st.just(b"../" * 2000))
def test_a_damaged_report_gives_cases_or_a_clear_error(project, at, noise):
    (project / "a.xml").write_bytes(REPORT[:at].encode() + noise + REPORT[at:].encode())

    try:
        said = [case.id for case in read_junit(project / "a.xml", project).cases]
    except BadInput as error:
        said = [error.message]

    assert all(said)
