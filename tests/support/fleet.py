"""Several machines on one host: a Temporal server on loopback, a bare remote, and its clones."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support import scripted_agent

PASSING = 'test_command = "true"\nno_test_needed = ["*"]\n'
SHORT_ROUTE = ("--scope=full-implementation", "--size=small", "--skip=review")
HEARTBEAT = 10  # For tests that wait for it to run out. A live worker keeps it under heavy load.

_REPO = Path(__file__).parents[2]


def free_ports(count):
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


class TemporalServer:
    """The development server. It keeps its database across a restart."""

    def __init__(self, program, folder):
        port, http, metrics = free_ports(3)
        self.address, self._program, self._folder = f"127.0.0.1:{port}", program, folder
        self._options = [
            *("--headless", "--ip=127.0.0.1", f"--port={port}", f"--http-port={http}"),
            *(f"--metrics-port={metrics}", f"--db-filename={folder}/temporal.db"),
            *("--sqlite-pragma=synchronous=OFF", "--log-level=error"),
            "--dynamic-config-value=frontend.enableServerVersionCheck=false",
        ]
        self._environment = {"HOME": str(folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self._folder / "server.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [self._program, "server", "start-dev", *self._options],
                env=self._environment,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 60
        while (
            self.address not in log.read_text().replace("localhost", "127.0.0.1")
            or self._is_starting()
        ):
            assert self._process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def ask(self, *arguments):
        argv = [self._program, *arguments, f"--address={self.address}", "--output=json"]
        return subprocess.run(argv, env=self._environment, capture_output=True, text=True)

    def _is_starting(self):
        return self.ask("operator", "namespace", "describe", "--namespace=default").returncode


class Fleet:
    """A remote with a small project, whose agent is the scripted one."""

    def __init__(self, folder, address):
        self.folder, self.remote, self._started = folder, folder / "remote.git", []
        self.address = address
        self.script({})
        agent = shlex.join([sys.executable, "-I", scripted_agent.__file__, str(folder)])
        self._settings = f"agent = {json.dumps(agent)}\n"
        self.git("init", "--quiet", "--bare", "--initial-branch=main", str(self.remote), cwd=folder)
        self.laptop = self.clone("laptop")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()

    def begin(self, settings="", files=None, heartbeat=30):
        """Push the project's first commit."""
        config = (
            f'{self._settings}{settings}\n[classifier]\nmode = "regex-only"\n'
            f'[temporal]\naddress = "{self.address}"\nheartbeat_timeout = {heartbeat}\n'
        )
        for name, content in {
            "wfsm.toml": config,
            "app.py": "VALUE = 1\n",
            **(files or {}),
        }.items():
            (self.laptop / name).write_text(content)
        self.git("add", ".", cwd=self.laptop)
        self.git("commit", "--quiet", "--message=Start", cwd=self.laptop)
        self.git("push", "--quiet", "origin", "HEAD:main", cwd=self.laptop)

    def clone(self, name):
        self.git("clone", "--quiet", str(self.remote), name, cwd=self.folder)
        return self.folder / name

    def script(self, acts):
        (self.folder / "script.json").write_text(json.dumps(acts))

    @property
    def calls(self):
        return scripted_agent.calls_in(self.folder)

    def git(self, *arguments, cwd=None):
        argv = ["git", *arguments]
        done = subprocess.run(
            argv, cwd=cwd or self.remote, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def start(self, clone, *arguments):
        """Start a command in a process of its own. `finish` gives its result."""
        log = self.folder / f"{len(self._started)}.err"
        with log.open("w") as errors, log.with_suffix(".out").open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "commands", *arguments, "--json"],
                cwd=clone,
                env={**os.environ, "PYTHONPATH": str(_REPO)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
        process.log = log
        self._started.append(process)
        return process

    def finish(self, process, code=0, patience=300):
        """Wait for a command that must exit with `code`, and return its JSON."""
        try:
            process.wait(patience)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGKILL)
        printed = process.log.with_suffix(".out").read_text()
        assert process.returncode == code, process.log.read_text() + printed
        return json.loads(printed)
