"""The docs say what the product does: their examples run, and their generated parts are fresh."""

import dataclasses
import re
import shlex
import subprocess

import pytest

from commands.cli.main import load
from scripts.generated_docs import regenerate
from statemachine import sm_init
from statemachine.config import Settings
from tests.support.programs import REPO

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
        )
    ]


def without_ids(text):
    return re.sub(r"\d{8}(-[a-z-]+-)[0-9a-f]{4}", r"DATE\1XXXX", text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_fresh_and_its_links_lead_somewhere(page):
    text = page.read_text()

    assert regenerate(text) == text, "run scripts/generate-docs"
    for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text)):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_runs(code):
    assert subprocess.run(["python", "-c", code]).returncode == 0


@pytest.mark.parametrize("session", blocks("console"))
def test_a_terminal_session_prints_what_the_page_shows(wfsm, repo, session):
    (repo / "pytest.ini").touch()  # The README's session is in a clone, which has tests.
    for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", session):
        outcome = wfsm(*shlex.split(line)[1:])

        assert without_ids(outcome.err + outcome.out) == without_ids(shown)


@pytest.mark.parametrize("script", blocks("sh"))
def test_every_wfsm_line_in_a_shell_example_is_one_that_wfsm_accepts(script):
    for line in re.findall(r"(?m)^(?:scripts/)?wfsm (.*)", script):
        name, *arguments = shlex.split(re.split(r" [|<>] ", line)[0], comments=True)

        assert load(name)[1].parse_args(arguments).json == ("--json" in arguments)


def test_the_settings_page_has_every_key_and_its_example_is_valid(project):
    page = (REPO / "docs/settings.md").read_text()
    (project / "wfsm.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", page)[1])

    assert sm_init("add a cache").test_command == "python -m pytest tests/unit"
    keys = [key.name for key in dataclasses.fields(Settings) if not key.metadata]
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_the_api_page_has_every_field_of_a_workflow():
    page = (REPO / "docs/python.md").read_text()

    assert [key for key in sm_init("add a cache").to_dict() if f"`{key}`" not in page] == []
