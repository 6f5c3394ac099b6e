"""Any shell command as an agent. It gets the prompt on stdin, and no permissions are managed."""

from pathlib import Path

from classifiers.judgments import is_service_error
from classifiers.judgments.failure.excerpt import excerpt_of
from classifiers.llm.agents.claude import ClaudeReport
from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.agents.report import Report
from commands.agents.protocol import Agent, Job


class Shell(Agent):
    reports_cost = False

    def __init__(self, command: str) -> None:
        self.name = command

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        return Invocation(["/bin/sh", "-c", self.name], job.prompt)

    def new_report(self) -> Report:
        return ShellReport()

    def needs_draft(self, job: Job) -> bool:
        return False


class ShellReport(ClaudeReport):
    """A command may print Claude Code's events. Otherwise its output is all there is to go by."""

    def read(self, line: str) -> None:
        super().read(line)
        self.session = None  # There is no telling how to resume it.
        if line.strip() and not line.startswith("{"):
            self.doing = line

    def close(self, exit_code: int, ending: str) -> None:
        super().close(exit_code, ending)
        if not self.ended:
            self.message = excerpt_of(ending)
        if self.error is None and is_service_error(self.message):
            self.error = self.message
