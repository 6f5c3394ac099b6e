"""A small shop with tests, and a way to prove a change to it."""

from pathlib import Path

from statemachine.config import Settings
from statemachine.proof.baseline import take_baseline
from statemachine.proof.prove import prove
from statemachine.proof.terms import Claim, Ground
from statemachine.record import Baseline
from tests.support.programs import git

UNITTEST = "python -m unittest"  # It starts several times faster than pytest.
PYTEST = "python -m pytest -q -p no:hypothesispytest -p no:xdist -p no:anyio"
SHOP = "def total(prices):\n    return sum(prices)\n\n\ndef label(name):\n    return name.title()\n"
TESTS = """\
import unittest

import shop


class Shop(unittest.TestCase):
    def test_total(self):
        assert shop.total([1, 2]) == 3

    def test_label(self):
        assert shop.label("tea") == "Tea"
"""
TAX = "\n\ndef tax(price):\n    return price // 5\n"
TAX_TEST = "\n    def test_tax(self):\n        assert shop.tax(100) == 20\n"
RED_TEST = "\n    def test_legacy_export(self):\n        assert shop.total([]) == 1\n"
HEADER = TESTS.partition("    def ")[0]
BROKEN_SHOP = SHOP.replace("name.title()", "name")


def write(files):
    """Write files in the current folder; None deletes one."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).unlink() if text is None else Path(name).write_text(text)


def commit(files, subject="Start"):
    write(files)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", subject)


class Shop:
    """The current folder, committed with `files` over the shop's own, and its baseline."""

    def __init__(self, files=None, **settings):
        commit({"shop.py": SHOP, "test_shop.py": TESTS, **(files or {})})
        home = Path.cwd().parent / "store"
        settings = Settings(**{"test_command": UNITTEST, **settings})
        self.ground = Ground(str(Path.cwd()), str(home), str(home / "logs"), "tests", settings)
        self.baseline: Baseline = take_baseline(self.ground)

    def prove(self, files, request="add a tax function", **claim):
        """Make a change, and return the findings by name."""
        write(files)
        self.report = prove(self.ground, Claim(request, self.baseline, **claim))
        return {finding.check: finding for finding in self.report.findings}
