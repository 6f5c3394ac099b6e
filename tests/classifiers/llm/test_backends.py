import json
from pathlib import Path

import pytest

from classifiers.llm.backends import backend_name, model_for, with_agent
from classifiers.settings import ClassifierSettings
from classifiers.stage import classify
from tests.support.mock_api import MockAPI, tool
from tests.support.models import ANSWER, install_program

AUTO = ClassifierSettings()


@pytest.fixture
def install(tmp_path, monkeypatch):
    return lambda name: install_program(name, "", tmp_path, monkeypatch)


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")


def save_env(file, **env):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"env": env}), encoding="utf-8-sig")


def test_only_the_runs_own_named_agent_stands_in_for_a_missing_back_end(install):
    """Being on PATH is not enough, and a shell command is never asked."""
    install("codex")

    chosen = [backend_name(with_agent(AUTO, it)) for it in (None, "codex", "codex exec -")]

    assert chosen == [None, "codex", None]


def test_an_anthropic_back_end_comes_before_the_runs_agent(install):
    """`auto` means what it did before there were other back ends."""
    install("codex")
    install("claude")

    assert backend_name(with_agent(AUTO, "codex")) == "cli"


@pytest.mark.usefixtures("key")
@pytest.mark.parametrize("cloud", ["BEDROCK", "VERTEX", "FOUNDRY"])
@pytest.mark.parametrize("place", ["environment", "user", "project"])
def test_a_cloud_users_key_is_never_used_on_anthropics_api(install, monkeypatch, cloud, place):
    """With no `claude` to follow the setting, no model is asked."""
    variable = f"CLAUDE_CODE_USE_{cloud}"
    if place == "environment":
        monkeypatch.setenv(variable, "1")
    else:
        folder = Path.home() if place == "user" else Path()
        save_env(folder / ".claude/settings.json", **{variable: "1"})

    assert backend_name(AUTO) is None
    install("claude")
    assert backend_name(AUTO) == "cli"


@pytest.mark.usefixtures("key")
@pytest.mark.parametrize(
    "text", ["", "[]", '{"env": 3}', '{"env": {"CLAUDE_CODE_USE_VERTEX": "0"}}']
)
def test_settings_that_name_no_other_way_leave_the_sdk_in_use(text):
    """Settings that cannot be read are for `claude` to complain of."""
    Path(".claude").mkdir()
    Path(".claude/settings.local.json").write_text(text)

    assert backend_name(AUTO) == "api"


@pytest.mark.usefixtures("claude")
def test_a_gateway_in_claudes_settings_gets_the_request(settings, use_api):
    """The SDK, which does not read those settings, would go elsewhere."""
    with MockAPI([tool("StructuredOutput", **ANSWER)]) as api:
        use_api(api)
        save_env(Path.home() / ".claude/settings.json", ANTHROPIC_BASE_URL=f"{api.url}/gateway")

        assert classify("the export crashes", settings=settings).source == "llm"

    assert [request.path.split("/")[1] for request in api.requests] == ["gateway"]


@pytest.mark.parametrize(
    ("backend", "model", "pinned", "sent"),
    [
        ("api", "haiku", "", AUTO.model),
        ("api", "haiku", "our-haiku", "our-haiku"),
        ("api", AUTO.model, "our-haiku", "our-haiku"),
        ("cli", AUTO.model, "our-haiku", "our-haiku"),
        ("api", "claude-haiku-5-5", "our-haiku", "claude-haiku-5-5"),
        ("codex", AUTO.model, "our-haiku", ""),
        ("opencode", "anthropic/claude-haiku-4-5", "", "anthropic/claude-haiku-4-5"),
    ],
)
def test_a_model_is_sent_by_a_name_that_its_back_end_knows(
    monkeypatch, backend, model, pinned, sent
):
    """Aliases and pinned models mean what they do in Claude Code."""
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", pinned)

    assert model_for(backend, model) == sent


@pytest.mark.usefixtures("key")
def test_the_settings_that_count_are_those_of_the_workflows_own_project(tmp_path):
    """A Python caller may open a workflow from any folder."""
    other = tmp_path / "other"
    other.mkdir()
    save_env(other / ".claude/settings.json", CLAUDE_CODE_USE_BEDROCK="1")

    assert backend_name(ClassifierSettings(home=other / ".wfsm")) is None
    assert backend_name(AUTO) == "api"


@pytest.mark.usefixtures("claude")
def test_a_projects_gateway_gets_a_request_from_a_subfolder(settings, use_api, repo, monkeypatch):
    """`claude` reads the project's settings only if it is started in the project's root."""
    (repo / "web").mkdir()
    monkeypatch.chdir(repo / "web")
    with MockAPI([tool("StructuredOutput", **ANSWER)]) as api:
        use_api(api)
        save_env(repo / ".claude/settings.json", ANTHROPIC_BASE_URL=f"{api.url}/gateway")

        assert classify("the export crashes", settings=settings).source == "llm"

    assert [request.path.split("/")[1] for request in api.requests] == ["gateway"]
