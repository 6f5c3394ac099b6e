"""A scripted agent. It is no model: it plays one fixed story, so a run can be watched with no key.

The implementer claims success with a bug in its code. wfsm runs the tests itself, sees them fail,
and calls in the debugger.
"""

import os
import sys
import time
from pathlib import Path

PLAN = """# Plan: slugify

### Phase 1: Add slugify to text.py
dependencies: []

- [ ] Lower-case the title and join its words with hyphens
"""
BUGGY = 'def slugify(title):\n    return title.lower().replace(" ", "-")\n'
FIXED = 'def slugify(title):\n    return "-".join(title.lower().split())\n'
README = "`slugify(title)` turns a title into a part of a URL.\n"

# For each role: the files it changes in the project, and its report.
STORY: dict[str, tuple[dict[str, str], str]] = {
    "researcher": ({}, "text.py is empty, and test_text.py says what slugify must do.\n"),
    "planner": ({}, PLAN),
    "implementer": ({"text.py": BUGGY}, "Added slugify. All tests pass!\n"),
    "debugger": ({"text.py": FIXED}, "Runs of spaces gave runs of hyphens. Now it splits.\n"),
    "reviewer": ({}, "Small and covered by a test.\n\nVerdict: APPROVED\n"),
    "documenter": ({"README.md": README}, "Described slugify in the README.\n"),
}


def main() -> None:
    sys.stdin.read()  # The prompt, which a real agent would follow.
    time.sleep(0.5)
    changes, report = STORY[os.environ["WFSM_ROLE"]]
    for name, content in changes.items():
        Path(name).write_text(content)
    Path(os.environ["WFSM_OUTPUT"]).write_text(report)


if __name__ == "__main__":
    main()
