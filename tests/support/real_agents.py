"""The four real agents, each set up to talk to a stand-in for its service and to nothing else.

A `Rig` gives tests one vocabulary for all of them:

    with rig.serving([rig.run("ls"), rig.say("Done.")], home, monkeypatch) as api: ...
"""

import json
import os
import shlex
from contextlib import contextmanager

from tests.support import mock_api
from tests.support.mock_agents import Call, MockGemini, MockOpenAI, Refuse, Say
from tests.support.programs import require

DUMMY_KEY = "dummy-key-for-tests"


class Rig:
    say = staticmethod(Say)

    def refuse(self, status):
        return Refuse(status=status)

    def prompt(self, request):
        """All that the user has said, which includes what the agent adds to it."""
        return "\n".join(text for role, text in self.turns(request) if role == "user")

    def read(self, path):
        return self.run(f"cat {shlex.quote(str(path))}")

    @contextmanager
    def serving(self, script, home, monkeypatch):
        """Put the agent on PATH, and serve it `script`."""
        folder = home / f"{self.name}-bin"
        folder.mkdir(exist_ok=True)
        if not (folder / self.name).exists():
            (folder / self.name).symlink_to(os.path.realpath(require(self.name)))
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        with self.service(script) as api:
            # Whatever else an agent may fetch, such as packages, is refused by the stand-in.
            fence = {"https_proxy": api.url, "HTTPS_PROXY": api.url, "npm_config_registry": api.url}
            fence["no_proxy"] = fence["NO_PROXY"] = "127.0.0.1"
            for name, value in (fence | self.configure(api.url, home)).items():
                monkeypatch.setenv(name, value)
            yield api


class _OnAnthropic(Rig):
    service = mock_api.MockAPI
    say, refuse = staticmethod(mock_api.text), staticmethod(mock_api.fault)

    def turns(self, request):
        return [(turn["role"], _texts(turn["content"])) for turn in request.body["messages"]]


class Claude(_OnAnthropic):
    name = "claude"

    def configure(self, url, home):
        keys = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": DUMMY_KEY}
        return keys | {"CLAUDE_CODE_MAX_RETRIES": "0"}

    def write(self, path, content):
        return mock_api.tool("Write", file_path=str(path), content=content)

    def run(self, command):
        return mock_api.tool("Bash", command=command)

    def read(self, path):
        return mock_api.tool("Read", file_path=str(path))


class Opencode(_OnAnthropic):
    name = "opencode"

    def configure(self, url, home):
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY}}}
        config = {"share": "disabled", "model": "anthropic/claude-sonnet-4-5", "provider": provider}
        (home / "opencode.json").write_text(json.dumps(config))
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        quiet = {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches}
        return quiet | {"OPENCODE_CONFIG": str(home / "opencode.json")}

    def refuse(self, status):
        return mock_api.fault(status, retry_after=0.01)  # Or its own retries take minutes.

    def write(self, path, content):
        return mock_api.tool("write", filePath=str(path), content=content)

    def run(self, command):
        return mock_api.tool("bash", command=command, description="Run it")

    def read(self, path):
        return mock_api.tool("read", filePath=str(path))


class Codex(Rig):
    name, service = "codex", MockOpenAI

    def configure(self, url, home):
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(
            f"""
            model_provider = "stand_in"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features = {{ plugins = false, apps = false }}

            [model_providers.stand_in]
            name = "stand-in"
            base_url = "{url}/v1"
            env_key = "STAND_IN_KEY"
            stream_max_retries = 0
            """
        )
        return {"STAND_IN_KEY": DUMMY_KEY}

    def write(self, path, content):
        return self.run(f"printf %s {shlex.quote(content)} > {shlex.quote(str(path))}")

    def run(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def turns(self, request):
        return [
            (item.get("role", "assistant"), _texts(item.get("content") or []))
            for item in request.body["input"]
            if item["type"] in ("message", "function_call")
        ]


class Gemini(Rig):
    name, service = "gemini", MockGemini

    def configure(self, url, home):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
        }
        settings["general"]["maxAttempts"] = 1
        (home / ".gemini").mkdir(exist_ok=True)
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        keys = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": DUMMY_KEY}
        return keys | {"GEMINI_CLI_NO_RELAUNCH": "true"}

    def write(self, path, content):
        return Call("write_file", {"file_path": str(path), "content": content})

    def run(self, command):
        return Call("run_shell_command", {"command": command})

    def turns(self, request):
        roles = {"model": "assistant", "user": "user"}
        return [(roles[turn["role"]], _texts(turn["parts"])) for turn in request.body["contents"]]


RIGS = {rig.name: rig for rig in (Claude(), Codex(), Gemini(), Opencode())}


def _texts(content):
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)
