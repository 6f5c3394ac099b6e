"""Which of a workflow's tool calls go without a prompt, and which are put to the user.

An interactive session forgets a command's `allowed-tools` whenever its turn ends, which is each
time that it waits for subagents. So a hook grants the plain steps, in a conversation whose user
has brought wfsm in. Claude Code's own `deny` and `ask` rules outrank the grant.
"""

from pathlib import Path

from commands.claude import edits
from commands.claude.replies import Event, Reply, permission, say_yes
from commands.claude.sessions import take_typed
from commands.claude.shell_lines import call_in, decisions_in, is_plain
from statemachine.record import Record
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


def before_prompt(event: Event, record: Record, store: Store, cwd: str) -> Reply | None:
    """Spare a prompt whose only cause is that wfsm keeps a file outside the session's folder."""
    reads = event["tool_name"] in edits.READING_TOOLS
    # A prompt that one of the user's rules calls for comes with no suggestion for avoiding it.
    if not event.get("permission_suggestions"):
        return None
    files, worktree = edits.files_in(event["tool_input"], cwd), edits.worktree_of(record)
    if reads and _lie_in(store.run_folder(record.id).resolve(), files):
        return say_yes()
    is_accepted = reads or event.get("permission_mode") == "acceptEdits"
    return say_yes(str(worktree)) if is_accepted and worktree and _lie_in(worktree, files) else None


def _lie_in(folder: Path, files: list[Path]) -> bool:
    """Hidden files are left to Claude Code, which guards several of them in any folder."""
    return all(
        file.is_relative_to(folder)
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        for file in files
    )


def _may_be_granted(event: Event) -> bool:
    """Steps are the coordinator's to take, not a subagent's, and plan mode and a sandbox hold."""
    return not (
        event.get("agent_id")
        or event.get("permission_mode") == "plan"
        or event["tool_input"].get("dangerouslyDisableSandbox")
    )
