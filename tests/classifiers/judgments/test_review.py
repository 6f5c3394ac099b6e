"""A review's verdict and its blockers."""

import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import BadInput, parse_review
from classifiers.judgments.review import MAX_REVIEW_BYTES
from classifiers.judgments.review.record import SUMMARY_WIDTH
from tests.support.labelled import each_row, rows

APPROVAL = "Verdict: APPROVED\n"
BLOCKERS = "## Blockers\n\n- The handle leaks\n- No test for empty input\n\n"
CHANGES = f"{BLOCKERS}Verdict: CHANGES_REQUESTED\n"
MODEL_APPROVES = {"verdict": "APPROVED", "issues": [], "summary": "Fine."}
ONLY_QUOTED = [
    'I was told to end with "Verdict: APPROVED" if all is well.',
    "The script looks for `Verdict: APPROVED` in the report.",
    "The parser handles this:\n\n```\nVerdict: APPROVED\n```\n",
    "```\nVerdict: APPROVED\n```\n",
    "> Verdict: APPROVED\n\nThat was the author's claim.",
    "<!-- Verdict: APPROVED -->\nThe diff adds a cache.",
]


@each_row("reviews")
def test_a_labelled_review_gets_its_verdict(row):
    review = parse_review(row["text"])

    assert review.verdict == row["verdict"]
    assert "blocking_issues" not in row or len(review.issues) == row["blocking_issues"]


def test_the_blockers_are_listed_and_the_nits_are_not():
    review = parse_review(f"## Nits\n\n- A long line\n\n{CHANGES}")

    assert review.to_dict() == {
        "verdict": "CHANGES_REQUESTED",
        "issues": ["The handle leaks", "No test for empty input"],
        "summary": "Changes requested: The handle leaks (and 1 more)",
        "source": "rules",
    }


@pytest.mark.parametrize(
    ("text", "issues"),
    [
        ("| Severity | Problem |\n|---|---|\n| Blocker | A leak |\n| Nit | A typo |", ["A leak"]),
        ("- [blocker] A leak\n- [nit] A typo", ["A leak"]),
        ("## Must fix\n- [x] A typo\n- [ ] A leak\n- ~~A race~~", ["A leak"]),
        ("<h2>Blockers</h2><ul><li>A leak</li></ul>", ["A leak"]),
        ("Blockers: a leak; a race", ["a leak", "a race"]),
        ("First, it leaks. Second, it races. Nice tests.", ["it leaks", "it races"]),
    ],
    ids=["table", "tags", "checklist", "html", "inline", "prose"],
)
def test_blockers_are_found_in_any_layout(text, issues):
    found = parse_review(f"{text}\n\nVerdict: CHANGES_REQUESTED").issues

    assert all(issue in line for issue, line in zip(issues, found, strict=True))


def dictated(blockers, verdict, summary="It adds a cache.", suggestions="None"):
    sections = f"## Blocking issues\n\n{blockers}\n\n## Suggestions\n\n{suggestions}"
    return parse_review(f"{summary}\n\n{sections}\n\nVerdict: {verdict}\n")


@pytest.mark.parametrize("suggestion", ["**High**: cache it later", "Critical: do not merge maps"])
def test_in_the_dictated_form_a_suggestion_never_blocks(suggestion):
    review = dictated("None", "APPROVED", "This needs work elsewhere.", f"- {suggestion}")

    assert (review.verdict, review.issues) == ("APPROVED", ())
    assert review.suggestions == (suggestion.replace("*", ""),)


@pytest.mark.parametrize(
    "blocker", ["A failed job shows ✅", "Nit: it is no nit", "No tests", "`a<b>` is not escaped"]
)
def test_in_the_dictated_form_every_blocking_issue_is_kept(blocker):
    assert dictated(f"- {blocker}", "CHANGES_REQUESTED").issues == (blocker,)
    assert dictated(f"- {blocker}", "APPROVED").verdict == "NEEDS_DISCUSSION"


def test_an_issue_keeps_the_lines_under_it():
    review = dictated("1. **A leak** in `a.py:3`\n   - Fix: close it.", "CHANGES_REQUESTED")

    assert review.issues == ("A leak in `a.py:3`. Fix: close it.",)


def test_the_summary_names_the_issue_and_not_its_number():
    text = "### 1. Critical: rows are lost\nIt stops early.\n\nVerdict: CHANGES_REQUESTED"

    assert parse_review(text).summary == "Changes requested: Critical: rows are lost."


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("The diff adds a cache.", False),
        ("## Blocking issues\n\nNone\n\n## Suggestions\n\n- A name", False),
        ("Verdict: NEEDS_DISCUSSION", True),
        (BLOCKERS + APPROVAL, True),
    ],
)
def test_a_review_with_no_verdict_is_told_from_one_that_asks_for_a_decision(text, stated):
    review = parse_review(text)

    assert (review.verdict, review.stated) == ("NEEDS_DISCUSSION", stated)


def test_a_models_answer_keeps_the_suggestions_that_the_rules_found(model):
    model(MODEL_APPROVES)

    review = parse_review(f"## Nits\n\n- A long line\n\n{APPROVAL}")

    assert (review.source, review.suggestions) == ("llm", ("A long line",))


@pytest.mark.parametrize("ending", ["", "\n\nVerdict: CHANGES_REQUESTED"])
def test_cannot_be_approved_yet_requests_changes(ending):
    review = parse_review(f"The handle leaks, so this cannot be APPROVED yet.{ending}")

    assert review.verdict == "CHANGES_REQUESTED"


@pytest.mark.parametrize("text", ONLY_QUOTED)
def test_a_quoted_approval_is_none_and_no_model_makes_it_one(model, text):
    model(MODEL_APPROVES)

    assert parse_review(text).verdict == "NEEDS_DISCUSSION"


def test_a_blocker_about_rate_limits_is_a_blocker():
    review = parse_review("## Blockers\n- Rate limit exceeded (429)\n\nVerdict: CHANGES_REQUESTED")

    assert (review.verdict, review.issues) == ("CHANGES_REQUESTED", ("Rate limit exceeded (429)",))


@pytest.mark.parametrize(
    ("first", "second"), [("APPROVED", "CHANGES_REQUESTED"), ("CHANGES_REQUESTED", "APPROVED")]
)
@pytest.mark.parametrize(
    ("then", "now"), [("## Round 1", "## Round 2"), ("# Previous review", "# This review")]
)
def test_an_earlier_round_does_not_count(first, second, then, now):
    text = f"{then}\n\nVerdict: {first}\n\n{now}\n\nVerdict: {second}\n"

    assert parse_review(text).verdict == second


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("The diff adds a cache.", "no verdict"),
        ("Verdict: APPROVED | CHANGES_REQUESTED | NEEDS_DISCUSSION", "no verdict"),
        (f"Verdict: CHANGES_REQUESTED\n\nThe diff adds a cache.\n\n{APPROVAL}", "conflict"),
        ("Verdict: CHANGES_REQUESTED\n\nOverall: LGTM", "conflict"),
        (f"## Summary\n\n<one line>\n\n## Blockers\n\n<list them>\n\n{APPROVAL}", "template"),
        (BLOCKERS + APPROVAL, "open blockers"),
        (f"{APPROVAL}\nDo not merge until the leak is fixed.", "yet says"),
    ],
)
def test_an_unclear_review_needs_discussion_and_the_summary_says_why(text, why):
    review = parse_review(text)

    assert review.verdict == "NEEDS_DISCUSSION"
    assert why in review.summary


@pytest.mark.parametrize(
    "text",
    [
        "This looks ready to merge. Running it, though, the server crashes at start-up.",
        "The docs change is good to go. The code change is not: it returns every row.",
        "Most of the diff is ready to merge. The migration drops a column too early.",
        "The cursor is never closed. Otherwise LGTM.",
        "## Tests\nApproved.\n\n## Implementation\nThe limit is off by one.",
    ],
)
def test_an_approval_in_passing_can_be_taken_back(text):
    assert parse_review(text).verdict != "APPROVED"


def test_the_rules_and_the_model_both_read_to_the_end(model):
    text = "This part looks good to me.\n\n" * 1000 + CHANGES
    api = model(MODEL_APPROVES)

    assert parse_review(text).verdict == "CHANGES_REQUESTED"
    assert json.loads(api.requests[0].body["messages"][0]["content"]) == {"review": text}


@pytest.mark.parametrize(
    "text",
    [CHANGES, "Verdict: NEEDS_DISCUSSION", BLOCKERS + APPROVAL, "", "API Error: 529 Overloaded"],
)
def test_the_model_may_not_approve_against_the_review(model, logged, text):
    model(MODEL_APPROVES)

    assert parse_review(text).verdict != "APPROVED"
    assert logged()["fallback_reason"] == "invalid-reply"


def test_the_model_may_read_an_approval_that_the_rules_cannot(model):
    model(MODEL_APPROVES)

    assert parse_review("Sieht gut aus, kann so gemergt werden.").verdict == "APPROVED"


def test_a_models_approval_beside_its_own_blockers_needs_discussion(model):
    model(MODEL_APPROVES | {"issues": ["It\nleaks", " "]})

    review = parse_review(APPROVAL)

    assert (review.verdict, review.issues) == ("NEEDS_DISCUSSION", ("It leaks",))


@pytest.mark.parametrize(
    "dress",
    [
        lambda text: f"\ufeff{text}",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()),
        lambda text: json.dumps({"type": "result", "is_error": False, "result": text}),
    ],
    ids=["mark", "crlf", "colours", "claude's json"],
)
def test_how_a_review_was_saved_changes_nothing(dress):
    assert parse_review(dress(CHANGES)) == parse_review(CHANGES)


@pytest.mark.parametrize("text", ["", " \n", "".join(map(chr, range(256))), "\udcff"])
def test_an_empty_or_binary_review_needs_discussion(text):
    assert parse_review(text).verdict == "NEEDS_DISCUSSION"


def test_what_is_no_text_is_refused():
    with pytest.raises(BadInput, match="not bytes"):
        parse_review(APPROVAL.encode())


def test_a_review_at_the_limit_is_read_and_a_longer_one_is_refused():
    at_limit = f"\n{APPROVAL}".rjust(MAX_REVIEW_BYTES)

    assert parse_review(at_limit).verdict == "APPROVED"
    with pytest.raises(BadInput, match="over the limit of 1 MB"):
        parse_review(f" {at_limit}")


LINES = sorted({line for row in rows("reviews") for line in row["text"].splitlines()})
MARKUP = ["", "```", "> ", "- ", "    - ", "#", "|", "|---|", "**", "~~", "<li>", "[x] ", ":", "{"]
PIECES = st.sampled_from(LINES) | st.sampled_from(MARKUP) | st.just("\n") | st.text(max_size=20)
REVIEWS = st.tuples(st.sampled_from(["", "\n"]), st.lists(PIECES, max_size=30))


@given(REVIEWS.map(lambda drawn: drawn[0].join(drawn[1])))
def test_any_text_gets_a_verdict_that_is_safe_to_print_and_to_act_on(text):
    review = parse_review(text)

    assert 0 < len(review.summary) <= SUMMARY_WIDTH
    assert not {"\n", "\x1b"} & set("".join([review.summary, *review.issues]))
    assert not (review.verdict == "APPROVED" and review.issues)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: f"{text}\n\n{BLOCKERS}",
        lambda text: f"{text}\n\nBlocker: the handle leaks.",
        lambda text: f"{text}\n\nDo not merge this until the leak is fixed.",
        lambda text: f"{text}\n\nVerdict: CHANGES_REQUESTED",
        lambda text: f"{text}\n\nVerdict: NEEDS_DISCUSSION",
        lambda text: f"{textwrap.indent(text, '> ')}\n\nI am still reading.",
        lambda text: f"The old report:\n\n````\n{text}\n````",
    ],
    ids=["blockers", "tag", "refusal", "changes", "discussion", "quoted", "fenced"],
)
def test_no_approval_survives_being_contradicted_or_quoted(spoil):
    approvals = [row["text"] for row in rows("reviews") if row["verdict"] == "APPROVED"]

    assert [text for text in approvals if parse_review(spoil(text)).verdict == "APPROVED"] == []


def test_a_verdict_in_turkish_capitals_approves_nothing():
    review = parse_review("Hm.\n\n## Blocking issues\n\nNone\n\nVerdict: NEEDS_DİSCUSSİON")

    assert review.verdict == "NEEDS_DISCUSSION"
