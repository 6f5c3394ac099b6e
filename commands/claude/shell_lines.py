"""Finding, in a shell line, the calls of wfsm that make a decision which is the user's.

A shell line cannot be understood without running it, so this errs towards asking. A call that
spells out its command is taken at its word. Where wfsm is named in any other way (in a variable,
after `xargs`, in Python), every word of the line is a suspect.
"""

import re

DECISIONS = ("approve", "correct", "transition", "abandon", "rewind")
# The flags by which `resume` lifts a limit, or changes what is checked, asked or run.
DECISIVE_FLAGS = (
    "max-rounds",
    "max-cost",
    "test-command",
    "test-timeout",
    "task-timeout",
    "ask-before",
    "agent",
    "yes",
)
HARMLESS = (
    *("run", "init", "next", "advance", "fail", "status", "list", "history", "graph", "pause"),
    *("classify", "judge", "eval", "stats", "log", "install", "doctor"),
)

_QUOTING = r"""\\\n|\$?["']|\\"""
_CALL = (
    r"(?:(?<![\w.])wfsm|-m[ \t]*commands|\bsm_load)(?![\w./-])"
    r"(?:[ \t]+--json)*(?:[ \t]+([a-z]+)(?![^\s;&|)`]))?"
)


def decisions_in(line: str) -> list[str]:
    """List the decisions that `line` may make, such as `approve` or `resume --max-rounds`."""
    bare = re.sub(_QUOTING, "", line)
    commands = set(re.findall(_CALL, bare)) - set(HARMLESS)
    if not commands:
        return []
    words = set(re.findall("[a-z-]+", bare.replace("_", "-")))  # Python spells flags with `_`.
    suspects = commands if commands <= {*DECISIONS, "resume"} else words
    flags = [flag for flag in DECISIVE_FLAGS if "resume" in suspects and _has(words, flag)]
    return [
        *(decision for decision in DECISIONS if decision in suspects | commands),
        *(f"resume --{flag}" for flag in flags),
    ]


def _has(words: set[str], flag: str) -> bool:
    """Without its dashes a flag counts only if it is no ordinary word, as `yes` is."""
    return f"--{flag}" in words or ("-" in flag and flag in words)
