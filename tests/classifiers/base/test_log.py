import io
import json
import subprocess
import sys

import pytest
import structlog

from classifiers import WfsmWarning
from classifiers.base import log
from classifiers.base.log import log_event, read_log
from classifiers.settings import ClassifierSettings


@pytest.fixture
def settings(project):
    return ClassifierSettings(home=project / ".wfsm")


def test_any_text_stays_on_one_line_in_a_folder_that_git_ignores(settings):
    text = 'two\nlines \u2028 "é" \ud800'

    log_event(settings, "noted", text=text)

    (line,) = (settings.home / "log.jsonl").read_text().splitlines()
    assert json.loads(line)["text"] == text
    assert (settings.home / ".gitignore").read_text() == "*\n"


def test_the_log_is_bounded_and_keeps_the_newest_lines_in_order(settings, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOG_BYTES", 1000)

    for number in range(100):
        log_event(settings, "noted", number=number)

    kept = [line["number"] for line in read_log(settings.home)]
    assert kept == list(range(100 - len(kept), 100))
    assert 1000 < sum(path.stat().st_size for path in settings.home.glob("log.jsonl*")) <= 2000


def test_damaged_lines_are_skipped_and_a_torn_one_does_not_spoil_the_next(settings):
    settings.home.mkdir()
    damage = b"\xff\n[1]\n\n" + b"[" * 100_000 + b'\n{"event": "first"}\r\n{"event": "tor'
    (settings.home / "log.jsonl").write_bytes(damage)

    log_event(settings, "second")

    assert [line["event"] for line in read_log(settings.home)] == ["first", "second"]


def test_no_log_reads_as_empty(settings):
    assert list(read_log(settings.home)) == []


WRITER = """
import sys
from pathlib import Path
from classifiers.base import log
from classifiers.settings import ClassifierSettings

log.MAX_LOG_BYTES, log._LOCK_WAIT = 1_500_000, 3600
for number in range(50):
    settings = ClassifierSettings(home=Path(sys.argv[1]))
    log.log_event(settings, "noted", id=f"{sys.argv[2]}-{number}", text="x" * 10_000)
"""


def test_concurrent_writers_lose_nothing_even_as_the_log_turns_over(settings):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, settings.home, n]) for n in "abcd"]

    assert [writer.wait() for writer in writers] == [0] * 4
    assert len({line["id"] for line in read_log(settings.home)}) == 200
    assert (settings.home / "log.jsonl.1").exists()


def test_an_unwritable_log_warns_once(settings):
    (settings.home / "log.jsonl").mkdir(parents=True)

    with pytest.warns(WfsmWarning, match="Cannot write the log") as warned:  # noqa: PT031
        log_event(settings, "first")
        log_event(settings, "second")

    assert len(warned) == 1


def test_the_hosts_structlog_is_neither_configured_nor_used(settings):
    log_event(settings, "first")
    assert not structlog.is_configured()

    with structlog.testing.capture_logs() as captured:
        log_event(settings, "second")
    structlog.reset_defaults()

    assert captured == []
    assert [line["event"] for line in read_log(settings.home)] == ["first", "second"]


def test_debug_also_logs_to_stderr_and_no_home_means_no_file(project, capsys):
    log_event(ClassifierSettings(debug=True), "noted")

    assert json.loads(capsys.readouterr().err)["event"] == "noted"
    assert list(project.iterdir()) == []


def test_keys_are_hidden_in_every_field(settings, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "dummy-token-123")

    log_event(settings, "noted", text="try sk-ant-api03-aB_c-9 now", inner=["dummy-token-123"])

    (line,) = read_log(settings.home)
    assert (line["text"], line["inner"]) == ("try [key hidden] now", ["[key hidden]"])


class FullDisk(io.StringIO):
    def write(self, text):
        raise OSError("No space left on device")


@pytest.mark.parametrize("stderr", [None, FullDisk()], ids=["closed", "full"])
def test_debug_with_no_usable_stderr_still_logs_and_prints_nothing(
    settings, capsys, monkeypatch, stderr
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        log_event(ClassifierSettings(debug=True, home=settings.home), "noted")

    assert capsys.readouterr().out == ""
    assert len(list(read_log(settings.home))) == 1
