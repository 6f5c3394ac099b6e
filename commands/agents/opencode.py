"""opencode, by `opencode run`.

Of the rules that match a call, the last one wins. No rule may be left at "ask": that ends the run.
"""

from pathlib import Path

from classifiers.llm.agents.invocation import Invocation, option
from classifiers.llm.agents.opencode import OpencodeReport, invocation
from classifiers.llm.agents.report import Report
from commands.agents.access import NEVER, with_commands
from commands.agents.protocol import Agent, Job


class Opencode(Agent):
    name = "opencode"
    reports_cost = True

    def invocation(self, job: Job, scratch: Path) -> Invocation:
        access = job.access.with_tools_applied()
        web = "allow" if access.web else "deny"
        # A pattern such as `ls *` would also let a role that only reads run `ls > file`.
        denied = NEVER if access.edits else (*NEVER, "*>*")
        # Edits are allowed by default. Saying so again would overrule the user's own denials.
        no_edits = "../*" if access.edits else "*"
        outside = (f"{folder}/*" for folder in (*access.readable, scratch))
        permissions = {
            "edit": {no_edits: "deny", _output_pattern(job): "allow"},
            "bash": {"*": "deny"}
            | dict.fromkeys(access.commands, "allow")
            | dict.fromkeys(denied, "deny"),
            "external_directory": {"*": "deny"} | dict.fromkeys(outside, "allow"),
            "read": {"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
            "webfetch": web,
            "websearch": web,
            "doom_loop": "deny",
        }
        resume = option("--session", job.session.id if job.session else None)
        prompt = with_commands(job.prompt, access.commands)
        return invocation(prompt, job.model, permissions, job.workdir, *resume)

    def new_report(self) -> Report:
        return OpencodeReport()

    def needs_draft(self, job: Job) -> bool:
        return not job.output.is_relative_to(job.workdir)


def _output_pattern(job: Job) -> str:
    """Match the output by its end: a rule's paths start at the repository's root, or else at /."""
    inside = job.output.is_relative_to(job.workdir)
    return f"*{job.output.relative_to(job.workdir if inside else job.output.parents[2])}"
