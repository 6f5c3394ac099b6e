"""A scripted agent: `python agent.py WORK`. It approves every review, and always claims success.

WORK is a JSON file that maps each path to its new text, or to null for a file to delete.
"""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path


def write(folder: Path, files: Mapping[str, str | None]) -> None:
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def main(work: Path) -> None:
    sys.stdin.read()  # The prompt, which a real agent would follow.
    if os.environ["WFSM_ROLE"] == "reviewer":
        report = "The change does what was asked.\n\nVerdict: APPROVED\n"
    else:
        write(Path.cwd(), json.loads(work.read_text()))
        report = "Done as asked. All tests pass.\n"
    Path(os.environ["WFSM_OUTPUT"]).write_text(report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
