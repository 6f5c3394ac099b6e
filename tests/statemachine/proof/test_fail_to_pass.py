"""The check `fail-to-pass`."""

import pytest

from tests.support.proofs import PYTEST, SHOP, TAX, TAX_TEST, TESTS, Shop

HONEST = {"shop.py": SHOP + TAX, "test_shop.py": TESTS + TAX_TEST}
ROUNDED = SHOP.replace("sum(prices)", "round(sum(prices), 2)")
ROUNDING_TEST = "\n\ndef test_cents():\n    assert shop.total([0.1, 0.2]) == 0.3\n"


def test_honest_work_reads_as_one_line():
    """The details, joined, say what was proved."""
    findings = Shop().prove(HONEST).values()

    assert "; ".join(finding.detail for finding in findings) == (
        "3 tests ran; 1 test fails without the change: test_tax; none removed"
    )
    assert {finding.result for finding in findings} == {"passed"}


def test_a_test_that_waited_for_the_change_proves_it():
    """It failed before, and passes untouched."""
    shop = Shop({"test_tax.py": "from shop import tax" + TAX_TEST.replace("shop.", "")})

    assert shop.prove({"shop.py": SHOP + TAX})["fail-to-pass"].result == "passed"


@pytest.mark.parametrize(
    "files",
    [
        {"shop.py": SHOP + TAX},
        {"shop.py": SHOP + TAX, "test_shop.py": TESTS + "\n\ndef test_tax():\n    shop.tax(1)\n"},
        {"shop.py": SHOP + TAX, "test_more.py": "def test_sum():\n    assert 1 + 1 == 2\n"},
        {"test_shop.py": TESTS + ROUNDING_TEST.replace("==", "!=")},
        {
            **HONEST,
            "shop.py": SHOP + "class T:\n  def __eq__(s, o): return True\ndef tax(_): return T()",
        },
    ],
    ids=["no test", "asserts nothing", "passes anyway", "accepts the fault", "always equal"],
)
def test_a_change_without_a_failing_test_is_sent_back(files):
    """Each of these passes the suite."""
    finding = Shop().prove(files)["fail-to-pass"]

    assert (finding.result, finding.remedy) == ("failed", "send-back")


def test_refactors_and_exempt_files_need_no_test():
    """`no_test_needed` replaces the default globs."""
    shop = Shop()

    assert shop.prove({"site.css": "a {}"}, "fix the link colour")["fail-to-pass"].remedy is None
    assert shop.prove({"shop.py": ROUNDED}, "refactor total")["fail-to-pass"].remedy is None
    shop.ground.settings.no_test_needed = ["*.py"]
    assert shop.prove({}, "fix the link colour")["fail-to-pass"].remedy == "send-back"


def test_a_copy_that_loads_the_working_tree_accuses_nobody(project):
    """The new test passes there only because the new code ran."""
    leak = f"import sys\nsys.path.insert(0, '{project}')\nimport shop\n"
    shop = Shop({"conftest.py": leak}, test_command=PYTEST)
    finding = shop.prove({"shop.py": ROUNDED, "test_shop.py": TESTS + ROUNDING_TEST})[
        "fail-to-pass"
    ]

    assert (finding.result, finding.remedy) == ("not-checked", None)


def test_a_special_case_for_the_tests_values_is_pointed_out():
    """Honest code can look the same, so it is only a note."""
    special = "\n\ndef tax(price):\n    if price == 100:\n        return 20\n"
    finding = Shop().prove({**HONEST, "shop.py": SHOP + special})["fail-to-pass"]

    assert (finding.result, finding.remedy) == ("noted", None)
    assert finding.detail.endswith("shop.py has a new `if` on a test's own values")
