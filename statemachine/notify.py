"""Running the user's `notify` command. Whatever becomes of it, the workflow goes on."""

import json
import os
import tempfile
from pathlib import Path

from classifiers.base.errors import warn
from classifiers.base.process import NEEDS_TERMINAL, NEEDS_TERMINAL_CAUSE, TIMED_OUT, run_group
from classifiers.base.text import one_line
from statemachine.view import WorkflowView, record_of

TIME_LIMIT = 10.0


def notify(workflow: WorkflowView) -> None:
    """Give the workflow's JSON to its `notify` command, if it has one."""
    record = record_of(workflow)
    if not (command := record.settings.notify):
        return
    # A script that the command names must be the user's, and not a worktree's copy of it.
    folder = Path(record.worktree.origin if record.worktree else record.workdir)
    try:
        with tempfile.TemporaryFile() as output:
            code = run_group(
                ["/bin/sh", "-c", command],
                stdin=f"{json.dumps(workflow.to_dict())}\n".encode(),
                stdout=output,
                timeout=TIME_LIMIT,
                cwd=folder,
                env={**os.environ, "WFSM_ID": record.id},
            )
            output.seek(0)
            said = one_line(output.read(1000).decode(errors="replace"), 200)
    except OSError as error:
        warn(f"The notify command could not start: {error}.")
        return
    causes = {TIMED_OUT: f"did not end in {TIME_LIMIT:g} s", NEEDS_TERMINAL: NEEDS_TERMINAL_CAUSE}
    if code:
        warn(f"The notify command {causes.get(code, f'exited {code}')}. {said}".rstrip())
