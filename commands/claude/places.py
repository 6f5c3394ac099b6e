"""Where the store keeps what it knows of a conversation. Every hook imports this: keep it lean.

sessions/SESSION/binding.json         the workflow that it started or resumed
sessions/SESSION/request.txt          the request of its last slash command, as typed
sessions/SESSION/classification.txt   what the classifier subagent made of that
sessions/SESSION/typed.json           the call of wfsm that the user last asked for, until it is run
"""

import json
import os

from classifiers.base.project import git_root, project_root, wfsm_home

SESSIONS = "sessions"
BINDING = "binding.json"


def hooked_session(session: str) -> str | None:
    """Return a conversation's id, unless it cannot name a folder or belongs to a runner's agent."""
    plain = session.replace("-", "").replace("_", "").isalnum()
    return session if plain and not os.environ.get("WFSM_TASK") else None


def session_folder(home: str, session: str) -> str:
    return os.path.join(home, SESSIONS, session)


def shell_root(cwd: str) -> str:
    """Return the project's root as the agent's shell finds it, which has no CLAUDE_PROJECT_DIR."""
    folder = os.path.realpath(cwd)
    return git_root(folder) or folder


def find_session(session: str, cwd: str) -> tuple[str | None, str | None]:
    """Return the home of the store that knows the conversation, and its workflow's id."""
    opened_in, known = project_root(cwd), None
    # The shell may have left the folder in which Claude Code was opened, or the repository.
    for root in dict.fromkeys((shell_root(cwd), opened_in, shell_root(opened_in))):
        home = wfsm_home(root)
        if os.path.isdir(folder := session_folder(home, session)):
            try:
                with open(os.path.join(folder, BINDING), "rb") as file:
                    return home, json.load(file)["workflow"]
            except FileNotFoundError:
                known = known or home
    return known, None


def is_session_file(path: str, session: str, cwd: str) -> bool:
    """Tell whether `path` is one of the files by which the hooks grant a conversation anything."""
    if session not in path:
        return False
    folder = os.path.realpath(session_folder(wfsm_home(shell_root(cwd)), session))
    return os.path.dirname(os.path.realpath(os.path.join(cwd, path))) == folder


def is_unfinished(home: str, workflow_id: str) -> bool:
    """Go by the store's marker, which may outlast a workflow but is never missing before."""
    return os.path.exists(os.path.join(home, "active", workflow_id))
