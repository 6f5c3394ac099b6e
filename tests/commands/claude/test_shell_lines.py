import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands.claude.shell_lines import (
    DECISIONS,
    DECISIVE_FLAGS,
    OTHERS,
    PLAIN,
    call_in,
    decisions_in,
)
from commands.cli.main import COMMANDS, load


@pytest.mark.parametrize(
    "line",
    [
        "wfsm approve",
        "wfsm --json approve --id x",
        "cd app&&wfsm\tapprove;ls",
        "wfsm status\nwfsm approve",
        "wfsm \\\n  approve",
        "WFSM_ID=x env -i '/my venv/bin/wfsm' approve 2>&1 | tail",
        "uv run wfsm approve",
        "python3 -P -m commands approve",
        "bash -c \"eval 'wfsm approve'\"",
        "echo $(wfsm approve) `true`",
        "w\"fs\"m $'app'ro\\ve",
        "$(which wfsm) approve",
        'W=wfsm; "$W" approve',
        "${W:-wfsm} approve",
        "c=approve; wfsm $c",
        "for c in status approve; do wfsm $c; done",
        "echo approve | xargs wfsm",
        "wfsm >log approve",
        "wfsm approve>log",
        "sh <<EOF\nwfsm approve\nEOF",
        "python -c \"import subprocess; subprocess.run(['wfsm', 'approve'])\"",
        "python -c 'from statemachine import sm_load; sm_load(\"x\").approve()'",
    ],
)
def test_an_approval_is_found_however_it_is_spelt(line):
    assert decisions_in(line) == ["approve"]


@pytest.mark.parametrize(
    ("line", "decisions"),
    [
        ("wfsm transition test && wfsm abandon", ["transition", "abandon"]),
        ("wfsm answer yes; wfsm land --unverified", ["answer", "land"]),
        ("wfsm verify --accept tests-kept", ["verify --accept"]),
        ("wfsm init x --skip test", ["init --skip"]),
        ("wfsm continue x --may-change-tests '*'", ["continue --may-change-tests"]),
        ("wfsm run x --agent=sh --test-command true", ["run --test-command", "run --agent"]),
        ("wfsm correct debug-only", ["correct"]),
        ("wfsm rewind plan --reason 'do not approve'", ["rewind"]),
        ("wfsm resume x --max-rounds=9", ["resume --max-rounds"]),
        ("wfsm resume --max-cost 50 --yes", ["resume --max-cost", "resume --yes"]),
        ("F='--test-command true'; wfsm resume $F", ["resume --test-command"]),
        ("python -c 'sm_load(x).resume(max_rounds=9)'", ["resume --max-rounds"]),
    ],
)
def test_each_decision_is_named(line, decisions):
    assert decisions_in(line) == decisions


@pytest.mark.parametrize(
    "line",
    [
        "wfsm advance --from test --wait 90",
        "wfsm resume 20261225-transition-4f2a --plan correct.md --driver caller",
        "wfsm init 'approve the transition' --max-rounds 5",
        "wfsm verify --base main",
        "wfsm init - <<'EOF'\ncorrect the docs\nEOF",
        "gh pr review --approve && git commit -m 'correct a transition'",
        "grep approve wfsm.toml .wfsm/log.jsonl src/wfsm/a.py",
        "wfsm status | grep approve",
        "",
    ],
)
def test_other_lines_pass(line):
    assert decisions_in(line) == []


def test_every_command_and_flag_is_accounted_for():
    assert set(COMMANDS) <= {*DECISIONS, *DECISIVE_FLAGS, *PLAIN, *OTHERS}
    for command in COMMANDS:
        flags = [*PLAIN.get(command, ()), *(f"--{f}" for f in DECISIVE_FLAGS.get(command, ()))]

        assert all(flag in load(command)[1].format_help() for flag in flags)


@given(st.lists(st.text(), min_size=1))
def test_a_quoted_call_is_read_back_exactly(arguments):
    assert call_in(shlex.join(["wfsm", *arguments])) == arguments


@given(st.text("a- '\"\\$`;\n#").map("wfsm {}".format))
def test_whatever_is_read_as_a_call_is_read_as_a_shell_would(line):
    assert (call := call_in(line)) is None or ["wfsm", *call] == shlex.split(line)


@given(st.text(), st.sampled_from(DECISIONS), st.text())
def test_nothing_around_a_call_hides_it(before, decision, after):
    assert decision in decisions_in(f"{before} \nwfsm {decision} {after}")
