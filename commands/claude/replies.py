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


def say_yes(*folders: str) -> Reply:
    """Answer a permission prompt with yes, and add `folders` to the session's working folders."""
    update = {"type": "addDirectories", "directories": list(folders), "destination": "session"}
    decision = {"behavior": "allow", "updatedPermissions": [update] if folders else []}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


OWN_FILE = permission("deny", "wfsm: only wfsm writes this file. Use its commands.")
