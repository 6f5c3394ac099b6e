"""What both back ends share: the choice between them, the cache and the rate limit."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from classifiers.llm import cache, rate_limit
from classifiers.llm.ask import Answer, ask
from classifiers.llm.backends import NESTED_MARKER, backend_name
from classifiers.llm.question import Fault, Question, Reply
from tests.support.mock_api import fault, text
from tests.support.models import install_claude

QUESTION = Question("Count.", {"text": "one"}, {"type": "object"})


def number(reply):
    return reply["n"]


@pytest.fixture
def counter(serve, monkeypatch):
    """A model that answers with how often it has been asked."""
    monkeypatch.setattr(rate_limit, "_own_calls", [])
    return serve(*(text(f'{{"n": {n}}}') for n in range(1, 10)))


@pytest.mark.parametrize(
    ("backend", "variables", "has_claude", "expected"),
    [
        ("auto", {}, False, None),
        ("auto", {}, True, "cli"),
        ("auto", {"ANTHROPIC_API_KEY": " "}, False, None),
        ("auto", {"ANTHROPIC_API_KEY": "dummy"}, True, "api"),
        ("auto", {"ANTHROPIC_AUTH_TOKEN": "dummy"}, False, "api"),
        ("api", {}, True, "api"),
        ("cli", {"ANTHROPIC_API_KEY": "dummy"}, True, "cli"),
        ("cli", {"ANTHROPIC_API_KEY": "dummy"}, False, None),
        ("api", {"ANTHROPIC_API_KEY": "dummy", NESTED_MARKER: "1"}, True, None),
    ],
)
def test_the_back_end_follows_the_setting_and_what_is_there(
    settings, tmp_path, monkeypatch, backend, variables, has_claude, expected
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if has_claude:
        install_claude("true", tmp_path, monkeypatch)

    assert backend_name(replace(settings, backend=backend)) == expected


def test_with_no_back_end_nothing_is_asked_or_written(settings):
    assert ask(QUESTION, number, settings) == Answer(None, "no-backend")
    assert not settings.home.exists()


def test_a_repeated_question_is_answered_from_the_cache_for_nothing(counter, settings):
    ask(QUESTION, number, settings)

    again = ask(QUESTION, number, settings)

    assert (again.value, again.log_fields["cached"], again.log_fields["cost_usd"]) == (1, True, 0)


def test_the_cache_tells_texts_prompts_schemas_and_models_apart(counter, settings):
    changes = [{}, {"data": {"text": "two"}}, {"system": "Count again."}, {"schema": {}}]

    values = [ask(replace(QUESTION, **change), number, settings).value for change in changes]

    assert values == [1, 2, 3, 4]
    assert ask(QUESTION, number, replace(settings, model="other")).value == 5


@pytest.mark.parametrize("damage", [b"", b'{"n": ', b"\xff\xfe"])
def test_a_damaged_entry_is_a_miss_and_is_replaced(counter, settings, damage):
    ask(QUESTION, number, settings)
    cache.entry_for(settings.home, QUESTION, settings.model).write_bytes(damage)

    assert [ask(QUESTION, number, settings).value for _ in range(2)] == [2, 2]


def test_a_full_cache_drops_the_entry_that_was_used_longest_ago(settings, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 2)
    first, second, third = (cache.entry_for(settings.home, QUESTION, model) for model in "abc")
    for age, entry in enumerate([first, second]):
        cache.remember(entry, "reply")
        os.utime(entry, (age, age))

    cache.recall(first)
    cache.remember(third, "reply")

    assert set(first.parent.iterdir()) == {first, third}


def test_with_no_home_nothing_touches_the_disk(counter, settings, project):
    values = [ask(QUESTION, number, replace(settings, home=None)).value for _ in range(2)]

    assert values == [1, 2]
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("home", ["usable", "blocked", None])
def test_a_call_over_the_limit_is_not_sent(counter, settings, project, monkeypatch, home):
    monkeypatch.setattr(rate_limit, "CALLS_PER_WINDOW", 2)
    (project / "blocked").write_text("a file, where a folder should be")
    limited = replace(settings, home=home and project / home)

    answers = [ask(replace(QUESTION, data={"text": n}), number, limited) for n in range(3)]

    assert [answer.failure for answer in answers] == [None, None, "rate-limited"]
    assert len(counter.requests) == 2


def test_a_retry_counts_as_a_call(serve, settings, monkeypatch):
    monkeypatch.setattr(rate_limit, "CALLS_PER_WINDOW", 1)
    api = serve(fault(500, retry_after=0))

    assert ask(QUESTION, number, settings).failure == "rate-limited"
    assert len(api.requests) == 1


@pytest.fixture
def clock(monkeypatch):
    """A wall clock that only sleeping moves."""
    now = [1_000_000.0]
    monkeypatch.setattr(time, "time", lambda: now[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: now.append(now.pop() + seconds))
    monkeypatch.setattr(rate_limit, "CALLS_PER_WINDOW", 1)


def test_a_waiting_call_starts_a_minute_after_an_earlier_one_ended(settings, clock):
    with rate_limit.turn(settings.home, wait=False):
        time.sleep(5)
    ended = time.time()

    with rate_limit.turn(settings.home, wait=True) as queued:
        assert time.time() - ended == queued == 60


def test_a_clock_that_was_set_back_does_not_block_calls(settings, clock):
    with rate_limit.turn(settings.home, wait=False):
        pass
    with pytest.raises(Fault), rate_limit.turn(settings.home, wait=False):
        pass

    time.sleep(-3600)

    with rate_limit.turn(settings.home, wait=False):
        pass


TAKE_TURNS = """
import sys
from contextlib import suppress
from pathlib import Path
from classifiers.llm import rate_limit

rate_limit.WINDOW = rate_limit._LOCK_WAIT = 3600
for _ in range(40):
    with suppress(rate_limit.Fault), rate_limit.turn(Path(sys.argv[1]), wait=False):
        print("called")
"""


def test_processes_share_one_hundred_calls(settings):
    argv = [sys.executable, "-c", TAKE_TURNS, settings.home]
    processes = [subprocess.Popen(argv, stdout=subprocess.PIPE) for _ in range(4)]

    assert sum(process.communicate()[0].count(b"called") for process in processes) == 100


def test_a_retry_waits_for_the_limit_too_and_outside_the_timeout(settings, clock, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setattr(time, "monotonic", time.time)
    seconds_left = []

    def fails_once(question, model, deadline):
        seconds_left.append(deadline - time.monotonic())
        if len(seconds_left) == 1:
            raise Fault("unavailable", "overloaded", retry_after=1)
        return Reply('{"n": 1}')

    monkeypatch.setattr("classifiers.llm.api.call_api", fails_once)

    answer = ask(QUESTION, number, replace(settings, timeout=10), wait_for_limit=True)

    assert (answer.value, answer.queued, seconds_left) == (1, 60, [10, 9])
