"""Secrets that people paste into a request."""

import pytest

from classifiers.base.secrets import hide_secrets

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
