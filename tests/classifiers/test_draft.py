import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import Alternative, BadInput, Classification, Scope, Topic, WfsmWarning
from classifiers.draft import read_classification
from classifiers.rules.topics import subject_slug, topics_for

REQUEST = "research token refresh"
FIELDS = {"workflow_type": "research-and-plan", "confidence": 0.9, "reasoning": 'A "{plan}".'}
JSON = json.dumps(FIELDS)
OTHER = '{"workflow_type": "debug-only"}'


def read(given):
    return read_classification(given, REQUEST)


def topics(*given, **fields):
    return read(FIELDS | {"research_topics": list(given)} | fields).research_topics


def assert_sound(found):
    slugs = [topic.filename_slug for topic in found.research_topics]
    assert 1 <= found.research_complexity == len(set(slugs)) == len(slugs) <= 4
    assert all(re.fullmatch(r"[a-z0-9_]{1,50}", slug) for slug in slugs)
    assert all(topic.short_name.strip() for topic in found.research_topics)
    assert 0 <= found.confidence <= 1
    json.dumps(found.to_dict(), ensure_ascii=False).encode()


FORMS = {
    "dict": FIELDS,
    "record": Classification(Scope.RESEARCH_AND_PLAN, 0.9, 'A "{plan}".', source="llm"),
    "json": JSON,
    "result-prefix": f"CLASSIFICATION_RESULT: {JSON}",
    "complete-prefix": f"CLASSIFICATION_COMPLETE: {json.dumps(FIELDS, indent=2)}",
    "fence": f"```json\n{JSON}\n```",
    "windows": "\ufeff" + json.dumps(FIELDS, indent=2).replace("\n", "\r\n"),
    "prose": f'It\'s {{tricky}}: "half a quote, {{"a": 1}} and {{"b" oops. {JSON} Done }}',
    "repeated": f"{JSON}\nOnce more: {JSON}",
    "signal-decides": f"Not {OTHER}\nCLASSIFICATION_COMPLETE: {JSON}\nnor {OTHER}",
    "other-key": JSON.replace("workflow_type", "classification"),
    "wrapped": {"id": "x", "classification": FIELDS},
    "capitals": {key.upper(): value for key, value in FIELDS.items()},
    "spelling": FIELDS | {"workflow_type": " Research_And_Plan "},
    "number-as-string": FIELDS | {"confidence": "0.9"},
    "nulls-and-extras": FIELDS | {"research_topics": None, "source": "llm", "classified_at": 1},
    "no-topics": FIELDS | {"research_topics": []},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_classification(form):
    by_rules = topics_for(REQUEST)

    assert read(form) == Classification(
        Scope.RESEARCH_AND_PLAN, 0.9, 'A "{plan}".', len(by_rules), by_rules
    )


@pytest.mark.parametrize("scope", Scope)
def test_any_scope_is_enough_and_is_sure(scope):
    found = read({"workflow_type": str(scope)})

    assert (found.workflow_type, found.confidence) == (scope, 1)


def test_a_whole_classification_survives_as_a_record_and_as_json():
    whole = Classification(
        Scope.DEBUG_ONLY,
        0.8,
        "Why.",
        2,
        (Topic("Login", "How it works", "sign_in"), Topic("Sessions", "How they end", "sessions")),
        (Alternative(Scope.RESEARCH_ONLY, 0.1),),
    )

    assert read(whole) == read(json.dumps(whole.to_dict())) == whole


def test_given_topics_decide_the_complexity():
    found = read(FIELDS | {"research_complexity": "4", "subtopics": ["OAuth 2.0", "Café menus"]})

    assert found.research_complexity == 2
    assert found.research_topics == (
        Topic("OAuth 2.0", "OAuth 2.0", "oauth_2_0"),
        Topic("Café menus", "Café menus", "cafe_menus"),
    )


@pytest.mark.parametrize("complexity", [1, 2, 3, 4])
def test_a_complexity_without_topics_gets_that_many(complexity):
    found = read(FIELDS | {"research_complexity": complexity})

    assert_sound(found)
    assert found.research_complexity == complexity
    assert found.research_topics[0] == topics_for(REQUEST)[0]


def test_numbered_placeholders_are_renamed_for_the_subject():
    named = topics("Topic 1", "Caching", {"short_name": "topic 3", "filename_slug": "topic3"})

    assert named[1].short_name == "Caching"
    assert all("token" in topic.filename_slug for topic in (named[0], named[2]))


def test_a_placeholder_name_gives_way_to_the_topics_own_words():
    assert topics({"short_name": "Topic 1", "detailed_description": "Key rotation"}) == (
        Topic("Key rotation", "Key rotation", "key_rotation"),
    )


def test_a_research_focus_joins_the_description():
    topic = {"short_name": "Keys", "detailed_description": "Rotation.", "research_focus": "When?"}

    assert topics(topic)[0].detailed_description == "Rotation.\nWhen?"


def test_slugs_are_made_safe_and_distinct():
    slugs = ["../../Etc/$(x)", "etc x", "a" * 80, "a" * 90]

    named = topics(*({"short_name": "Name", "filename_slug": slug} for slug in slugs))

    assert [topic.filename_slug for topic in named] == [
        "etc_x",
        "etc_x_2",
        "a" * 50,
        "a" * 48 + "_2",
    ]


def test_a_name_with_no_latin_letters_takes_its_slug_from_the_request():
    assert topics("認証") == (Topic("認証", "認証", subject_slug(REQUEST)),)


def test_topics_past_the_fourth_are_dropped_with_a_warning():
    with pytest.warns(WfsmWarning, match="first 4 of 5 topics"):
        kept = topics(*"abcde")

    assert [topic.short_name for topic in kept] == list("abcd")


BAD = {
    "empty": ("", "no JSON object"),
    "single-quotes": ("{'workflow_type': 'debug-only'}", "no JSON object"),
    "cut-off": (JSON[:-4], "cut off"),
    "whole-part-of-cut-off": (f'{{"examples": [{OTHER}], "workflow_ty', "cut off"),
    "list": (f"[{JSON}]", "no object with a workflow_type"),
    "no-type": ({"confidence": 1}, "workflow_type: Field required"),
    "ambiguous": (f"{JSON} or {OTHER}", "disagree"),
    "misspelt": ({"workflow_type": "debg-only"}, "Did you mean 'debug-only'"),
    "type-is-a-list": ({"workflow_type": ["debug-only"]}, "name of a scope"),
    "none": (None, "NoneType"),
    "nan": ('{"workflow_type": "debug-only", "confidence": NaN}', "confidence"),
    "nan-string": (FIELDS | {"confidence": "nan"}, "confidence"),
    "percent": (FIELDS | {"confidence": 90}, "less than or equal to 1"),
    "negative": (FIELDS | {"confidence": -0.1}, "greater than or equal to 0"),
    "boolean": (FIELDS | {"confidence": True}, "not true or false"),
    "boolean-complexity": (FIELDS | {"research_complexity": True}, "not true or false"),
    "complexity": (FIELDS | {"research_complexity": 5}, "research_complexity"),
    "topic-is-a-number": (FIELDS | {"research_topics": [3]}, "a name or an object"),
    "topics-is-text": (FIELDS | {"research_topics": "auth"}, "valid list"),
    "bad-record": (Classification(Scope.DEBUG_ONLY, confidence=7), "confidence"),
    "half-a-character": (FIELDS | {"reasoning": "\ud800"}, "reasoning"),
    "deep": ('{"a":' * 201 + "1" + "}" * 201, "recursion limit"),
    "very-deep": ('{"a":' * 100_000, "200 levels"),
    "false-starts": ('{""' * 300_000, "broken"),
    "long-number": ('{"workflow_type": ' + "9" * 5000 + "}", "digits"),
    "huge-text": (" " * 1_000_001, "1,000,000 characters"),
    "huge-field": (FIELDS | {"reasoning": "x" * 100_001}, "at most 100000"),
    "huge-list": (FIELDS | {"research_topics": ["a"] * 101}, "at most 100"),
}


@pytest.mark.parametrize(("form", "cause"), BAD.values(), ids=BAD)
def test_a_bad_classification_gets_one_short_line_with_the_cause(form, cause):
    with pytest.raises(BadInput, match=re.escape(cause)) as caught:
        read(form)

    assert caught.value.code == "bad-classification"
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 400


TOPIC_KEYS = st.sampled_from(["short_name", "detailed_description", "filename_slug"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TOPIC_KEYS, inner),
    max_leaves=6,
)
KEYS = st.sampled_from([*FIELDS, "research_complexity", "subtopics", "alternatives"])


@given(st.dictionaries(KEYS, VALUES, max_size=2), st.text(), st.text())
def test_anything_gives_a_sound_classification_or_bad_input(changes, before, after):
    with suppress(BadInput):
        assert_sound(read(before + json.dumps(FIELDS | changes) + after))


@given(st.lists(st.text() | st.dictionaries(TOPIC_KEYS, st.text()), max_size=4))
def test_any_topics_are_made_sound(given_topics):
    assert_sound(read(FIELDS | {"research_topics": given_topics}))
