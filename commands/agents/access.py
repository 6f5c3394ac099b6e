"""What a role may do, in terms that each driver turns into its agent's own permissions.

A command is a pattern in which `*` stands for any text. One that ends in ` *` also covers the
command with no arguments.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

# `--output` makes a git command that reads write a file.
NEVER = ("git push *", "git -* push*", "git * --output*")

_LOOKING = ("git status *", "git diff *", "git log *", "git show *", "git blame *", "ls *")
_MOVING = ("mv *", "cp *", "mkdir *", "git mv *", "git rm *")
_PYTEST = ("pytest *", "python -m pytest *", "python3 -m pytest *")
_PART = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^;&|\n])+""")
_TEST_TOOL = re.compile(r"(?<![^\s/])(?:pytest|unittest|jest|vitest|rspec|(?:--)?test)(?!\S)")
_BASH_TOOL = re.compile(r"Bash(?:\((.+)\))?", re.DOTALL)
_WEB_TOOLS = ("WebSearch", "WebFetch")


@dataclass(frozen=True)
class Access:
    """Every role may also read and search files, and write its own output."""

    edits: bool = False
    web: bool = False
    checks: tuple[str, ...] = ()  # Shell lines that it may run, such as the test command.
    allowed_commands: tuple[str, ...] = ()  # Patterns.
    allowed_tools: tuple[str, ...] | None = None  # The user's list, in Claude Code's notation.
    readable: tuple[Path, ...] = ()  # Folders outside the project that hold its reading.

    @property
    def commands(self) -> tuple[str, ...]:
        """The patterns of all that the role may run."""
        own = _LOOKING + _MOVING if self.edits else _LOOKING
        return tuple(dict.fromkeys((*_spellings(self.checks), *self.allowed_commands, *own)))

    def with_tools_applied(self) -> "Access":
        """Give the meaning of `allowed_tools` to an agent that does not know their notation."""
        if self.allowed_tools is None:
            return self
        shell = filter(None, map(_BASH_TOOL.fullmatch, self.allowed_tools))
        patterns = (re.sub(r":\*$", " *", tool[1] or "*") for tool in shell)
        return replace(
            self,
            edits=self.edits or not {"Edit", "Write"}.isdisjoint(self.allowed_tools),
            web=any(tool.startswith(_WEB_TOOLS) for tool in self.allowed_tools),
            allowed_commands=(*self.allowed_commands, *patterns),
            allowed_tools=None,
        )


def with_commands(prompt: str, commands: Iterable[str], *notes: str) -> str:
    """Add to a prompt what may be run, so that the agent spends no turns on finding out."""
    opening = "You may run these shell commands, where * stands for any arguments:"
    listed = (f"- {command}" for command in commands)
    closing = "Nobody is there to approve any other command. Never push."
    return "\n".join((prompt.rstrip(), "", opening, *listed, closing, *notes, ""))


def _spellings(lines: Iterable[str]) -> Iterator[str]:
    """Cover each part of each line, and a test tool with other arguments than the line gives it."""
    for line in lines:
        parts = [part.strip() for part in _PART.findall(line) if part.strip()]
        if parts[1:]:
            yield line.strip()
        for part in parts:
            tool = _TEST_TOOL.search(part)
            yield f"{part[: tool.end()] if tool else part} *"
            if tool and tool[0] == "pytest":
                yield from _PYTEST
