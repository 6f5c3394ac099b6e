import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    """Save a plan, given as indented text, and return its path."""

    def save(text, name="plan.md"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    return save
