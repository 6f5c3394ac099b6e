"""What a path or a link in a request says about its subject."""

import re

_TICKET_IN_LINK = re.compile(r"/(?:issues?|pull)/(\d+)")
_PATH_NOISE = re.compile(
    r"\d+|.|plans?|specs?|docs?|src|lib|reports?|phase|index|main|output|tasks|todos?"
)


def name_in_path(path: str) -> str:
    """Return the last part that says something: "auth" for specs/042_auth/plans/001_plan.md."""
    if ticket := _TICKET_IN_LINK.search(path):
        return f"issue {ticket[1]}"
    stem = re.sub(r"\.\w{1,5}$", "", path[-200:].strip("`\"'"))
    for part in reversed(stem.split("/")):
        words = [w for w in re.findall(r"[^\W_]+", part) if not _PATH_NOISE.fullmatch(w.lower())]
        if words:
            return " ".join(words[:5])
    return ""
