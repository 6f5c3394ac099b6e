"""`wfsm verify`: the proof, for any working tree."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from classifiers.base.errors import choose, warn
from classifiers.base.secrets import hide_secrets
from classifiers.base.text import check_request, printable
from commands.cli.command import Command, Result, read_request
from statemachine.proof.verify import ACCEPTABLE, Verification, verify

_MAX_MARKDOWN_BRIEF = 15_000  # A comment on a pull request holds 65,536 characters.


def _configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--base", metavar="REF", help="what to compare with (default: where the branch began)")
    add("--request", metavar="TEXT", help="what was asked for; - reads it from stdin")
    add("--test-command", metavar="CMD", help="how to run the tests (default: as REF says)")
    accept = f"a person's yes to {' or '.join(ACCEPTABLE)}; repeatable"
    add("--accept", action="append", default=[], metavar="CHECK", help=accept)
    add("--markdown", action="store_true", help="print Markdown, for a pull request")


def _run(args: Namespace) -> Result:
    outcome = verify(
        Path.cwd(),
        base=args.base,
        request=None if args.request is None else check_request(read_request(args.request)),
        test_command=args.test_command,
        accept=[choose("check to accept", name, ACCEPTABLE) for name in args.accept],
    )
    for notice in outcome.notices:
        warn(notice)
    proof = [
        {"check": each.check, "result": each.result, "detail": each.detail}
        for each in outcome.findings
    ]
    text = printable(hide_secrets(_markdown(outcome) if args.markdown else _text(outcome)))
    code = 3 if outcome.needs_only_a_person else 1 if outcome.obstacles else 0
    return Result({"verified": not outcome.obstacles, "proof": proof}, text, code)


def _verdict(outcome: Verification) -> str:
    if outcome.needs_only_a_person:
        return "Not verified: if these changes are right, repeat with `--accept tests-kept`."
    return "Not verified." if outcome.obstacles else "Verified."


def _text(outcome: Verification) -> str:
    width = max(len(each.check) for each in outcome.findings) + 2
    rows = [f"{each.result:<13}{each.check:<{width}}{each.detail}" for each in outcome.findings]
    briefs = [each.brief for each in outcome.obstacles if each.brief]
    return "\n\n".join([*briefs, "\n".join(rows), _verdict(outcome)])


def _markdown(outcome: Verification) -> str:
    rows = [f"| {_cell(e.check)} | {e.result} | {_cell(e.detail)} |" for e in outcome.findings]
    parts = [
        f"**{_verdict(outcome)}** Compared with {outcome.base[:7]} by `wfsm verify`.",
        "\n".join(["| Check | Result | Detail |", "|---|---|---|", *rows]),
        *map(_cell, outcome.notices),
        *(_fenced(each.brief[:_MAX_MARKDOWN_BRIEF]) for each in outcome.obstacles if each.brief),
    ]
    return "\n\n".join(parts)


def _cell(text: str) -> str:
    """Keep a test's name from being read as markup, a link or a mention."""
    escaped = re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return " ".join(re.sub(r"@|#|:(?=//)", "\\g<0>\u200b", escaped).split())


def _fenced(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 3)
    return f"{fence}\n{text}\n{fence}"


COMMANDS = {
    "verify": Command(
        _configure,
        _run,
        "wfsm verify",
        'wfsm verify --request "fix the rounding of totals"',
        "wfsm verify --base origin/main --markdown",
    )
}
