"""Values of the original's shell variables that several calls produce."""

import json
import os
import re

_PLAN_FOLDER = re.compile(r"/specs/[0-9]+_[^/]+/plans/")


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def plan_path_in(description: str) -> str:
    """Return the path of the plan that `description` names in a specs folder, or nothing."""
    for word in description.split():
        stem, suffix, _ = word.lstrip("\"'`(<[@").rpartition(".md")
        path = os.path.expanduser(stem) if stem.startswith("~/") else stem
        if _PLAN_FOLDER.search(f"/{path}"):
            if os.path.isfile(path + suffix):
                return os.path.abspath(path + suffix)
            # As in the original, a path that leads nowhere is taken from its first slash.
            return path[path.index("/") :] + suffix if _PLAN_FOLDER.search(path) else ""
    return ""
