"""How a probe reports. This runs in the project's Python, which may be as old as 3.8.

`WFSM_PROBE` names a folder. Each start of a runner makes a file there, `RUNNER.ANYTHING.jsonl`,
with a line `[file, name, outcome, message]` for each test. The last line, `{"narrowed": BOOL}`,
shows that the runner reached its end. `only.json`, if it is there, lists the absolute paths
of the files whose tests are wanted.
"""

from __future__ import annotations

import json
import os
import tempfile

FOLDER = os.environ.get("WFSM_PROBE", "")


def is_wanted() -> bool:
    return "WFSM_PROBE" in os.environ and os.path.isdir(FOLDER)


def hide_from_tests() -> None:
    """Switch off every probe in what the tests start: those results are not the suite's."""
    os.environ.pop("WFSM_PROBE", None)


def show_again() -> None:
    os.environ["WFSM_PROBE"] = FOLDER


def selection() -> set[str] | None:
    try:
        with open(os.path.join(FOLDER, "only.json")) as file:
            return set(json.load(file))
    except FileNotFoundError:
        return None


class Writer:
    def __init__(self, runner: str) -> None:
        # The file is opened now, since tests may replace `open` or the whole file system.
        descriptor, _ = tempfile.mkstemp(".jsonl", f"{runner}.", FOLDER)
        self._file = os.fdopen(descriptor, "w", buffering=1)

    def add(self, file: str | None, name: str, outcome: str, message: str = "") -> None:
        self._file.write(json.dumps([file, name, outcome, message[:10_000]]) + "\n")

    def finish(self, *, narrowed: bool) -> None:
        with self._file:
            self._file.write(json.dumps({"narrowed": narrowed}) + "\n")
