"""The text that Rust's test harness prints. Stable Rust has no report for programs to read."""

import os
import re
from pathlib import Path

from statemachine.suites.probes import wfsm_report

_TEST = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ignored)?")
_DOC_TEST = re.compile(r"(.+?) - (.*?) ?\(line \d+\)")


class Harness:
    """Reads the output of one test binary, or with no source, of a crate's documentation tests."""

    def __init__(self, root: Path, source: str | None, writer: wfsm_report.Writer) -> None:
        self.root, self.source, self.writer = root, source, writer
        self.running = False
        self.outcomes: dict[str, str] = {}
        self.messages: dict[str, list[str]] = {}
        self.message: list[str] | None = None  # None until the list of failures begins.

    def read(self, line: str) -> None:
        line = line.replace("\r\n", "\n")  # As it ends under Wine or a terminal.
        if not self.running:
            self.running = bool(re.fullmatch(r"running \d+ tests?\n", line))
            self.outcomes, self.messages, self.message = {}, {}, None
        elif line.startswith("test result: "):
            self.running = False
            for name, outcome in self.outcomes.items():
                self.writer.add(*self._locate(name), outcome, "".join(self.messages.get(name, ())))
        elif line == "failures:\n":
            self.message = []
        elif self.message is None:
            # What a test prints may follow its name, so failures are taken from their own list.
            if test := _TEST.search(line[:2000]):
                self.outcomes[test[1]] = "skipped" if test[2] else "passed"
        elif heading := re.fullmatch(r"---- (.+) stdout ----\n", line):
            self.message = self.messages.setdefault(heading[1], [])
        elif line.startswith("    ") and line.strip() in self.outcomes:
            self.outcomes[line.strip()] = "failed"
        elif len(self.message) < 20:
            self.message.append(line)

    def _locate(self, name: str) -> tuple[str | None, str]:
        """Find a test's file by its module's path, and give it a name that holds no line number."""
        if documented := _DOC_TEST.fullmatch(name):
            return str(self.root / documented[1]), f"{documented[2]} (doc)".lstrip()
        if self.source:
            modules = name.split("::")[:-1]
            for end in range(len(modules), 0, -1):
                stem = Path(self.source).parent.joinpath(*modules[:end])
                for file in (f"{stem}.rs", f"{stem}/mod.rs"):
                    if os.path.isfile(file):
                        return file, name
        return self.source, name
