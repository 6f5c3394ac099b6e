"""Telling a model service's error from a report about errors."""

import pytest

from classifiers.judgments import is_service_error


@pytest.mark.parametrize(
    "output",
    [
        'API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}',
        "\x1b[31mInvalid API key · Please run /login\x1b[0m\n",
        "You've hit your limit · resets 5pm (UTC)",
        "Error: 429 Too Many Requests\nPlease try again later.",
        '{"type": "result", "is_error": true, "result": "Verdict: APPROVED"}',
        '{"error": {"message": "quota"}}',
        "Traceback (most recent call last):\n  File 'a.py'\nanthropic.RateLimitError: slow down",
    ],
)
def test_an_error_that_is_the_whole_output_is_recognised(output):
    assert is_service_error(output)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Done.",
        "Rate limit exceeded: this is now returned to the caller.",
        "API Error: 429 is retried, see client.py",
        "## Blockers\n\n- Usage limit reached\n\nVerdict: CHANGES_REQUESTED",
        '{"type": "result", "is_error": false, "result": "Done."}',
        '{"error": null}',
        '{"error": ',
    ],
)
def test_a_report_that_mentions_an_error_is_not_one(output):
    assert not is_service_error(output)
