"""`wfsm hook`: Claude Code's event comes on stdin, and the answer, if any, goes to stdout.

This runs before every shell line and edit of every conversation, and nearly always has nothing to
do. So it finds that out with `json` and `os` alone, and imports a handler only when it needs one.
"""

import json
import os
import sys

from commands.claude import places

TYPE_CHECKING = False  # Type checkers take this as typing's, which a hook cannot afford to import.
if TYPE_CHECKING:
    from commands.claude.replies import Event, Reply


def main() -> int:
    """Always return 0: Claude Code reads 2 as a veto, and no fault of ours may stop the user."""
    try:
        if reply := _answer(json.load(sys.stdin.buffer)):
            print(json.dumps(reply), flush=True)
    except Exception:
        pass
    return 0


def _answer(event: "Event") -> "Reply | None":
    session = places.hooked_session(event["session_id"])
    if session is None:
        return None
    name, cwd = event["hook_event_name"], event.get("cwd") or os.getcwd()
    if name in ("UserPromptExpansion", "SubagentStop"):
        if not (event.get("command_name") or event.get("agent_type", "")).startswith("wfsm:"):
            return None
        from commands.claude import handover

        return handover.answer(event, session, cwd)

    given = event.get("tool_input", {})
    if name == "PreToolUse" and places.is_session_file(given.get("file_path", ""), session, cwd):
        from commands.claude.replies import OWN_FILE

        return OWN_FILE

    home, workflow_id = places.find_session(session, cwd)
    if home is None:
        return None
    if event.get("tool_name") == "Bash":
        from commands.claude.shell_lines import call_in, decisions_in

        if not (call_in(given["command"]) or decisions_in(given["command"])):
            return None
        from commands.claude import consent

        return consent.before_shell_line(event, home, session, workflow_id)
    if name == "UserPromptSubmit":
        from commands.claude.sessions import note_prompt

        note_prompt(event["prompt"], home, session)
    if workflow_id is None or not places.is_unfinished(home, workflow_id):
        return None
    from commands.claude import guards

    return guards.answer(event, home, session, cwd)
