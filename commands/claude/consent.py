"""Which calls of wfsm run without a prompt, and which are put to the user.

An interactive session forgets a command's `allowed-tools` whenever its turn ends, which is each
time that it waits for subagents. So this hook grants the plain steps, in a conversation whose user
has brought wfsm in. Claude Code's own `deny` and `ask` rules outrank the grant.
"""

from pathlib import Path

from commands.claude.replies import Event, Reply, permission
from commands.claude.sessions import take_typed
from commands.claude.shell_lines import call_in, decisions_in, is_plain
from statemachine.storage.store import Store


def before_shell_line(
    event: Event, home: str, session: str, workflow_id: str | None
) -> Reply | None:
    line = event["tool_input"]["command"]
    if _may_be_granted(event) and (call := call_in(line)):
        if take_typed(call, home, session):
            return permission("allow", "wfsm: the user asked for exactly this.")
        if is_plain(call):
            return permission("allow", "wfsm: a plain step of the workflow.")
    if not (decisions := decisions_in(line)):
        return None
    named = " and ".join(f"`wfsm {decision}`" for decision in decisions)
    pause = Store(Path(home)).load(workflow_id).pause if workflow_id else None
    reason = f" {pause.reason}" if pause else ""
    return permission("ask", f"wfsm: it is for the user to decide on {named}.{reason}")


def _may_be_granted(event: Event) -> bool:
    """Steps are the coordinator's to take, not a subagent's, and plan mode and a sandbox hold."""
    return not (
        event.get("agent_id")
        or event.get("permission_mode") == "plan"
        or event["tool_input"].get("dangerouslyDisableSandbox")
    )
