"""Codex, by `codex exec`. Its sandbox limits what commands can touch, and not which ones run."""

from pathlib import Path

from classifiers.llm.agents.codex import CodexReport, command_line, quoted
from classifiers.llm.agents.invocation import Invocation
from classifiers.llm.agents.report import Report, Usage
from commands.agents.protocol import Agent, Job

_PROTECTED = {".git", ".agents", ".codex"}  # The sandbox keeps these read-only.
_EDITING = (
    "You may run any shell command. A sandbox lets it write only to the project and the temporary "
    "folder, and not to .git, so rename files with mv."
)
_READING = "You may run any shell command. A sandbox lets it write only to your output and $TMPDIR."
_NO_NETWORK = "It has no network, so tests that open a port fail here; wfsm runs those itself."


class Codex(Agent):
    name = "codex"
    reports_cost = False

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        access = job.access.with_tools_applied()
        settings = ["allow_login_shell=false"]  # A login shell drops a virtual environment.
        if not access.web:
            settings.append('web_search="disabled"')
        if access.edits:
            settings.append("sandbox_workspace_write.network_access=false")
            sandbox = ["--sandbox", "workspace-write", "--add-dir", str(scratch)]
        else:
            files = f'":root"="read",{quoted(str(scratch))}="write"'
            settings += ['default_permissions="wfsm"', f"permissions.wfsm.filesystem={{{files}}}"]
            sandbox = []
        resume = ["resume", job.session.id] if job.session else []
        return Invocation(
            [*command_line(job.model, *settings), *sandbox, *resume, "-"],
            f"{job.prompt.rstrip()}\n\n{_EDITING if access.edits else _READING} {_NO_NETWORK}\n",
            {} if access.edits else {"TMPDIR": str(scratch)},
        )

    def new_report(self) -> Report:
        return CodexReport()

    def needs_draft(self, job: Job) -> bool:
        """The sandbox opens whole folders, so a role that only reads gets one of its own."""
        in_reach = job.output.is_relative_to(job.workdir) and not _PROTECTED & {*job.output.parts}
        return not (in_reach and job.access.with_tools_applied().edits)

    def own_share(self, reported: Usage, earlier: Usage) -> Usage:
        """Codex reports the tokens of the whole session."""
        return Usage(
            max(reported.input_tokens - earlier.input_tokens, 0),
            max(reported.output_tokens - earlier.output_tokens, 0),
        )
