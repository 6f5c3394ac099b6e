"""What a hook can say to Claude Code."""

from typing import Any, Literal

Event = dict[str, Any]
Reply = dict[str, object]


def tell_agent(event: Event, text: str) -> Reply:
    specifics = {"hookEventName": event["hook_event_name"], "additionalContext": text}
    return {"hookSpecificOutput": specifics}


def tell_user(text: str) -> Reply:
    return {"systemMessage": text}


def send_back(reason: str) -> Reply:
    return {"decision": "block", "reason": reason}


def permission(decision: Literal["allow", "ask", "deny"], reason: str) -> Reply:
    specifics = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": specifics}


def open_folder(folder: str) -> Reply:
    """Answer a permission prompt with yes, and add `folder` to the session's working folders."""
    update = {"type": "addDirectories", "directories": [folder], "destination": "session"}
    decision = {"behavior": "allow", "updatedPermissions": [update]}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


OWN_FILE = permission("deny", "wfsm: only wfsm writes this file. Use its commands.")
