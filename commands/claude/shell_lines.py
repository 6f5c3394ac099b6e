"""Reading a shell line: is it one plain step of wfsm, or does it make a decision of the user's?

A shell line cannot be understood without running it, so both answers err towards asking. A line is
plain only if a shell would do nothing to it but take off quotes. For decisions, a call that spells
out its command is taken at its word. Where wfsm is named in any other way (in a variable, after
`xargs`, in Python), every word of the line is a suspect.
"""

import re

DECISIONS = ("approve", "answer", "correct", "transition", "abandon", "rewind", "land", "clean")
# The flags that name a command to run, or excuse work from a check.
_OVERRULING = ("test-command", "skip", "may-change-tests")
# The commands that decide something only with one of these flags.
DECISIVE_FLAGS = {
    "init": _OVERRULING,
    **dict.fromkeys(("run", "continue", "add"), (*_OVERRULING, "agent")),
    "resume": (
        *("max-rounds", "max-cost", "test-timeout", "task-timeout", "ask-before", "yes"),
        *("test-command", "agent", "may-change-tests"),
    ),
    "verify": ("test-command", "accept"),
    "work": ("land",),
}
# The steps that need nobody's leave, each with the flags that it may have beside --id and --json.
PLAIN = {
    **dict.fromkeys(("next", "status", "list", "history", "graph", "pause"), ()),
    "init": ("--command", "--scope", "--quick", "--default-size"),
    "advance": ("--from", "--wait"),
    "fail": ("--task", "--exit-code"),
    "diff": ("--stat",),
}
# These are left to Claude Code's own rules.
OTHERS = ("classify", "judge", "eval", "stats", "log", "install", "doctor")

_PIECE = r"""[A-Za-z0-9_@%+=:,./-]++|'[^']*+'|"[^"$`\\!]*+\""""
_WORD = rf"(?:{_PIECE})++"
_QUOTING = r"""\\\n|\$?["']|\\"""
_CALL = (
    r"(?:(?<![\w.])wfsm|-m[ \t]*commands|\bsm_load)(?![\w./-])"
    r"(?:[ \t]+--json)*(?:[ \t]+([a-z]+)(?![^\s;&|)`]))?"
)


def call_in(line: str) -> list[str] | None:
    """Return wfsm's arguments if `line` is one call of it, with nothing for a shell to expand."""
    call = re.fullmatch(rf"wfsm((?: ++{_WORD})++)", line.strip(" \n").removesuffix(" 2>&1"))
    if call is None:
        return None
    words = (re.findall(_PIECE, word) for word in re.findall(_WORD, call[1]))
    return ["".join(each[1:-1] if each[0] in "'\"" else each for each in word) for word in words]


def is_plain(call: list[str]) -> bool:
    command, *arguments = call
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    return command in PLAIN and flags <= {*PLAIN[command], "--id", "--json"}


def decisions_in(line: str) -> list[str]:
    """List the decisions that `line` may make, such as `approve` or `resume --max-rounds`."""
    bare = re.sub(_QUOTING, "", line)
    commands = set(re.findall(_CALL, bare))
    if not commands:
        return []
    words = set(re.findall("[a-z-]+", bare.replace("_", "-")))  # Python spells flags with `_`.
    is_spelt_out = commands <= {*DECISIONS, *DECISIVE_FLAGS, *PLAIN, *OTHERS}
    suspects = commands if is_spelt_out else commands | words
    return [
        *(decision for decision in DECISIONS if decision in suspects),
        *(
            f"{command} --{flag}"
            for command, flags in DECISIVE_FLAGS.items()
            for flag in flags
            if command in suspects and _has(words, flag)
        ),
    ]


def _has(words: set[str], flag: str) -> bool:
    """Without its dashes a flag counts only if it is no ordinary word, as `yes` is."""
    return f"--{flag}" in words or ("-" in flag and flag in words)
