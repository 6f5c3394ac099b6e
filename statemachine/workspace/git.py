"""Calling git on a folder that is named, never on the one that the environment points to."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from classifiers.base.errors import WfsmError
from classifiers.base.text import one_line

# Git sets these for its hooks, and they would aim every call at the hook's repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        "DIR",
        "COMMON_DIR",
        "WORK_TREE",
        "INDEX_FILE",
        "PREFIX",
        "OBJECT_DIRECTORY",
        "ALTERNATE_OBJECT_DIRECTORIES",
    )
)


class GitError(WfsmError):
    """Git refused, or could not be started."""

    code = "git"


@dataclass(frozen=True)
class Git:
    """Git, as it is run in `folder` with some variables and settings of its own."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    config: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *arguments: str, stdin: bytes = b"", tolerated: int = 0) -> bytes:
        """Return what git prints. Raise GitError unless it exits with 0 or `tolerated`."""
        try:
            done = subprocess.run(
                self.argv(*arguments),
                cwd=self.folder,
                env=self.environment(),
                input=stdin,
                capture_output=True,
            )
        except OSError as error:
            raise self.error(str(error)) from error
        if -done.returncode in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Ctrl-C reaches git too, but only one of our threads. The others must record nothing.
            raise KeyboardInterrupt
        if done.returncode not in (0, tolerated):
            raise self.error(os.fsdecode(done.stderr))
        return done.stdout

    def text(self, *arguments: str, stdin: bytes = b"", tolerated: int = 0) -> str:
        return os.fsdecode(self(*arguments, stdin=stdin, tolerated=tolerated)).rstrip("\n")

    def fields(self, *arguments: str, stdin: bytes = b"", tolerated: int = 0) -> list[str]:
        """Split the output of a command that was given `-z`."""
        output = os.fsdecode(self(*arguments, stdin=stdin, tolerated=tolerated))
        return output.split("\0")[:-1]

    def resolve(self, name: str) -> str | None:
        """Return the id that `name` stands for, or None if there is no such thing."""
        found = self.text("rev-parse", "--verify", "--quiet", "--end-of-options", name, tolerated=1)
        return found or None

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.text("merge-base", older, newer, tolerated=1) == older

    def ignored(self) -> list[str]:
        """List the ignored files that are there. A folder may stand for all that is in it."""
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        return self.fields("ls-files", "-z", *options)

    def ignored_among(self, names: Sequence[str], *options: str) -> list[str]:
        if not names:
            return []
        asked = ("check-ignore", *options, "-z", "--stdin")
        return self.fields(*asked, stdin=terminated(names), tolerated=1)

    def having(self, **variables: str) -> "Git":
        return Git(self.folder, {**self.variables, **variables}, self.config)

    def argv(self, *arguments: str) -> list[str]:
        options = [word for pair in self.config.items() for word in ("-c", "=".join(pair))]
        return ["git", *options, *arguments]

    def environment(self) -> dict[str, str]:
        return {**without_repository(os.environ), "GIT_OPTIONAL_LOCKS": "0", **self.variables}

    def error(self, said: str) -> GitError:
        return GitError(
            f"git failed in {self.folder}: {one_line(said, 300)}", "Fix that and try again."
        )


def without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in environment.items() if key not in _REPOSITORY_VARIABLES}


def terminated(fields: Iterable[str]) -> bytes:
    """Make the input of a command that was given `-z`."""
    return os.fsencode("".join(f"{each}\0" for each in fields))
