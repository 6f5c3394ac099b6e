"""The dashboard as Chromium shows it. A page beside it frames it and reports what it sees."""

import html
import json
import os
import re
import subprocess
from datetime import UTC, datetime

import pytest

from classifiers.scope import Scope
from commands.insight.dashboard import render_dashboard
from commands.insight.events import Classified, Corrected
from commands.insight.usage import summarise
from tests.support.programs import require

MARKUP = "</td></table><script>document.title='x'</script><img src=x onerror=alert(1)> &amp; é"
SOURCE = '"><script>alert(1)</script>'
NOW = datetime(2026, 3, 10, tzinfo=UTC)
EVENTS = [
    Classified(NOW.isoformat(), SOURCE, latency_ms=1, text=MARKUP, workflow_type="debug-only"),
    Classified(NOW.isoformat(), "rules", "timeout", 9000, text="x" * 500, confidence=0.4),
    Corrected(MARKUP, Scope.DEBUG_ONLY, Scope.RESEARCH_ONLY),
]

OBSERVER = """<!doctype html><meta charset="utf-8"><pre></pre>
<iframe src="dashboard.html" width="375" onload="
  const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  document.querySelector('pre').textContent = JSON.stringify({
    title: page.title,
    active: all('script, img, link, iframe, [src], [href], [onerror]').length,
    cells: all('td').map((cell) => cell.textContent),
    labels: all('svg text').map((label) => label.textContent),
    tiles: Object.fromEntries(all('dt').map((dt) => [dt.textContent, dt.nextSibling.textContent])),
    fallbackBars: all('rect.caution').filter((bar) => bar.getBBox().height > 0).length,
    background: getComputedStyle(page.body).backgroundColor,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })"></iframe>
"""


def render(events):
    return render_dashboard(summarise(events, []), events, period="so far", now=NOW, threshold=0.7)


def observe(folder, *flags):
    (folder / "dashboard.html").write_text(render(EVENTS), encoding="utf-8")
    (folder / "observer.html").write_text(OBSERVER)
    argv = [
        require("chromium"),
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        f"--user-data-dir={folder / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *flags,
        "--dump-dom",
        (folder / "observer.html").as_uri(),
    ]
    dom = subprocess.run(argv, capture_output=True, text=True, check=True, timeout=300).stdout
    return json.loads(html.unescape(re.search("<pre>(.+?)</pre>", dom)[1]))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return observe(tmp_path_factory.mktemp("dashboard"))


def test_markup_in_a_request_or_a_plug_ins_name_is_shown_as_text(seen):
    assert seen["cells"].count(MARKUP) == 2
    assert SOURCE in seen["labels"]
    assert (seen["title"], seen["active"]) == ("wfsm statistics", 0)


def test_the_figures_and_the_charts_are_drawn(seen):
    assert seen["tiles"]["Classifications"] == "2"
    assert seen["tiles"]["Fallback rate"] == "50.0%"
    assert seen["fallbackBars"] == 3  # By day, by confidence and by reason.


def test_the_page_fits_a_phone(seen):
    assert seen["overflow"] == 0


def test_the_page_follows_the_systems_colour_scheme(seen, tmp_path):
    dark = observe(tmp_path, "--blink-settings=preferredColorScheme=0")

    assert (seen["background"], dark["background"]) == ("rgb(244, 245, 248)", "rgb(16, 19, 26)")


def test_the_page_names_nothing_outside_itself():
    assert not re.search(r"://|url\(|@import", render(EVENTS))


def test_with_no_data_the_page_says_so_and_draws_nothing():
    page = render([])

    assert "None in this period." in page
    assert "<svg" not in page
