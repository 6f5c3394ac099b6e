"""The type of a change, and the name of its branch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import BadInput, classify_branch_type
from tests.support.programs import git


@pytest.mark.parametrize(
    ("request_text", "branch"),
    [
        ("Optimize database query for 1M records", "perf/optimize-database-query"),
        ("Fix the login crash when the token is empty", "fix/login-crash-when-token-empty"),
        ("Please add a CSV export, with tests and docs", "feature/add-csv-export"),
        ("Add tests for the parser", "test/add-tests-parser"),
        ("Document the retry settings", "docs/document-retry-settings"),
        ("Extract the mailer into its own module", "refactor/extract-mailer-own-module"),
        ("Bump httpx to 0.28", "chore/bump-httpx-0-28"),
        ("implement specs/001-rate-limits/tasks.md", "feature/implement-rate-limits"),
        ("do phase 2 of `docs/plans/refactor-parser.md`", "refactor/implement-refactor-parser"),
        ("do a spell check of README.md", "docs/do-spell-check-readme-md"),
        ("fix https://github.com/acme/shop/issues/313", "fix/issue-313"),
        ("Résumé upload crashes", "fix/resume-upload-crashes"),
        ("\x1b[1mfeat(api)!:\x1b[0m drop v1", "feature/drop-v1"),
    ],
)
def test_a_request_gets_its_type_and_a_name_from_its_own_words(request_text, branch):
    choice = classify_branch_type(request_text)

    assert (choice.type, choice.branch) == (branch.partition("/")[0], branch)


@pytest.mark.parametrize(
    ("request_text", "kind"),
    [
        ("Fix a typo in the README", "docs"),
        ("Fix the flaky upload test", "test"),
        ("Fix the slow dashboard", "perf"),
        ("Fix the CI", "chore"),
        ("Add a button to test the connection", "feature"),
        ("Add a performance dashboard", "feature"),
    ],
)
def test_the_purpose_decides_and_not_one_word(request_text, kind):
    assert classify_branch_type(request_text).type == kind


@pytest.mark.parametrize(
    ("request_text", "kind"),
    [
        ("Add type hints to the parser", "refactor"),
        ("Introduce a base class for the exporters", "refactor"),
        ("Add a shared helper for the retries", "refactor"),
        ("Put the settings behind one object. No behaviour change.", "refactor"),
        ("parser: simplify the loop", "refactor"),
        ("♻️ refactor(api): one client", "refactor"),
        ("CLN: one client", "refactor"),
        ("Stop using pkg_resources", "refactor"),
        ("fix(ci): cache the wheels", "chore"),
        ("Fix the new lints", "chore"),
        ("Add a comment explaining the lock", "docs"),
        ("fix(parser): keep the last row", "fix"),
        ("split('a,b') gives one item", "fix"),
        ("The export drops the last row", "fix"),
        ("Add a tax function that returns the gross price", "feature"),
        ("Add private rooms", "feature"),
    ],
)
def test_a_change_of_behaviour_is_told_from_one_that_no_test_could_see(request_text, kind):
    assert classify_branch_type(request_text).type == kind


BUG_REPORT = """\
<!-- Please search the open issues first. -->
### What did you do?
I exported a list.

### What did you expect to see?
All the rows.

### What did you see instead?
The last row is missing.
"""


@pytest.mark.parametrize(
    ("request_text", "branch"),
    [
        (BUG_REPORT, "fix/last-row-missing"),
        (BUG_REPORT.replace("\n", "\r\n"), "fix/last-row-missing"),
        (BUG_REPORT.replace("### ", ""), "fix/last-row-missing"),
        (f"Export is short\n\n{BUG_REPORT}", "fix/export-short"),
        (f"# Export is short\n\n{BUG_REPORT}", "fix/export-short"),
        ("**Describe the bug**\nLogin loops.\n\n**To Reproduce**\nLog in.", "fix/login-loops"),
        ("**Describe the solution you'd like**\nA dark theme.", "feature/dark-theme"),
        ("size(999999) returns '1000.0 kB'", "fix/size-999999-returns-1000-0"),
    ],
)
def test_a_report_is_named_for_its_subject_and_not_for_its_template(request_text, branch):
    assert classify_branch_type(request_text).branch == branch


def test_a_conventional_prefix_is_sure_and_a_text_with_no_cue_is_not():
    prefixed, vague = classify_branch_type("docs: fix the crash"), classify_branch_type("the thing")

    assert prefixed.type == "docs"
    assert prefixed.confidence > 0.9 > 0.3 > vague.confidence


def test_texts_with_no_latin_letters_get_names_that_differ():
    assert classify_branch_type("修复登录").branch != classify_branch_type("添加导出").branch


def test_the_name_follows_the_models_type_and_never_its_words(model):
    model({"type": "perf", "branch": "../--force"})

    assert classify_branch_type("rework the search index").branch == "perf/rework-search-index"


@pytest.mark.parametrize("request_text", ["", " \n", "a\0b", "\udcff", "a" * 100_001, None])
def test_what_is_no_request_is_refused(request_text):
    with pytest.raises(BadInput):
        classify_branch_type(request_text)


HOSTILE = ["..", "@{", ".lock", "-", "/", "\\", "~^:?*[", " ", "\n", "fix:", "HEAD", "x" * 300, "é"]


@given(st.lists(st.sampled_from(HOSTILE) | st.text()).map("".join))
def test_any_text_gets_a_name_that_git_accepts_or_a_clear_error(request_text):
    try:
        choice = classify_branch_type(request_text)
    except BadInput:
        assert "\0" in request_text or not request_text.replace("\ufeff", "").strip()
        return

    assert git("check-ref-format", "--branch", choice.branch) == choice.branch
    assert choice.branch.startswith(f"{choice.type}/")
    assert len(choice.branch) <= 60


@pytest.mark.parametrize("request_text", ["FİX: login crash", "fıx(auth): login crash"])
def test_a_prefix_in_turkish_letters_is_read_as_any_other_word(request_text):
    """A pattern that ignores case takes both Turkish letters for i, and `str.lower` does not."""
    assert classify_branch_type(request_text).type == "fix"
