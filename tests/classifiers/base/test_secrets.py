"""Secrets that people paste into a request."""

import json

import pytest

from classifiers import analyze_failure, parse_review, select_relevant_context
from classifiers.base.secrets import hide_secrets
from classifiers.settings import load_classifier_settings
from classifiers.stage import classify_follow_up
from tests.support.models import install_claude

BODY = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7"
PREFIXES = ("sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_11_", "glpat-", "xoxb-1-", "npm_")
SECRETS = [
    *(prefix + BODY for prefix in PREFIXES),
    "AKIA" + BODY[:16].upper(),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    "postgres://admin:Zq7@Zq7!@db.example.com/shop",
    "redis://:Zq7Zq7@localhost",
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}==\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_hidden_and_the_words_around_it_stay(secret):
    hidden = hide_secrets(f"use TOKEN={secret} to log in")

    assert "zq7" not in hidden.lower()
    assert hidden.startswith("use TOKEN=")
    assert hidden.endswith(" to log in")


@pytest.mark.parametrize(
    "text",
    [
        "the task-ant-colony module, sk-learn, npm_config_cache and hf_hub_download",
        "http://localhost:8080/@me and ssh://git@example.com:22/shop",
        '{"url":"http://localhost:8080","owner":"ann@example.com"}',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert hide_secrets(text) == text


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_reaches_no_name_topic_or_log(wfsm, project, secret):
    request = f"fix \x1b[31m{secret}\x1b[0m in the login"

    started = wfsm("init", request, "--json").json
    branch = wfsm("judge", "branch", request).out

    log = (project / ".wfsm/log.jsonl").read_text()
    shown = [started["id"], started["classification"], branch, log, *project.rglob("*")]
    assert "zq7" not in str(shown).lower()
    assert "31m" not in str(shown)


@pytest.mark.parametrize("asker", ["follow-up", "eval", "review", "failure", "context"])
def test_a_secret_reaches_no_model(wfsm, tmp_path, monkeypatch, asker):
    install_claude(f"cat > {tmp_path}/sent", tmp_path, monkeypatch)
    text, settings = f"deploy with ghp_{BODY}", load_classifier_settings()
    askers = {
        "follow-up": lambda: classify_follow_up("now plan that", text, settings=settings),
        "eval": lambda: wfsm("eval", "-", stdin=json.dumps({"text": text, "label": "debug-only"})),
        "review": lambda: parse_review(text),
        "failure": lambda: analyze_failure(text, 1),
        "context": lambda: select_relevant_context("debug", text, {"notes": text}),
    }

    askers[asker]()

    sent = (tmp_path / "sent").read_text()
    assert ("[key hidden]" in sent, "Zq7" in sent) == (True, False)


@pytest.mark.parametrize("opening", ["fatal: Authentication failed", "It went like this"])
def test_a_failures_summary_holds_no_part_of_a_secret(opening):
    """The summary is cut to a line, and the log would not recognise the half that is left."""
    outputs = (f"{opening} {'x' * length} ghp_{BODY}" for length in range(90, 150, 10))

    assert not any("Zq7" in analyze_failure(output, 1).summary for output in outputs)
