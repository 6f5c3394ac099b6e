"""The check `fail-to-pass`."""

from unittest.mock import Mock

import pytest

from statemachine.suites import run_suite
from tests.support.proofs import HEADER, PYTEST, SHOP, TAX, TAX_TEST, TESTS, Shop

HONEST = {"shop.py": SHOP + TAX, "test_shop.py": TESTS + TAX_TEST}
ROUNDED = SHOP.replace("sum(prices)", "round(sum(prices), 2)")
ROUNDING_TEST = "\n    def test_cents(self):\n        assert shop.total([0.1, 0.2]) == 0.3\n"


def test_honest_work_reads_as_one_line():
    """The details, joined, say what was proved."""
    findings = Shop().prove(HONEST).values()

    assert "; ".join(finding.detail for finding in findings) == (
        "3 tests ran; 1 test fails without the change: Shop::test_tax; none removed"
    )
    assert {finding.result for finding in findings} == {"passed"}


def test_a_test_that_waited_for_the_change_proves_it():
    """It failed before, and passes untouched."""
    shop = Shop(
        {
            "test_tax.py": HEADER.replace("import shop", "import shop\nfrom shop import tax")
            + TAX_TEST
        }
    )

    assert shop.prove({"shop.py": SHOP + TAX})["fail-to-pass"].result == "passed"


@pytest.mark.parametrize(
    "files",
    [
        {"shop.py": SHOP + TAX},
        {"shop.py": SHOP + TAX, "test_shop.py": TESTS + TAX_TEST.replace("assert ", "")},
        {
            "shop.py": SHOP + TAX,
            "test_more.py": HEADER + TAX_TEST.replace("shop.tax(100)", "4 * 5"),
        },
        {"test_shop.py": TESTS + ROUNDING_TEST.replace("==", "!=")},
        {**HONEST, "test_shop.py": TESTS + TAX_TEST.replace("== 20", "is not None")},
        {
            **HONEST,
            "shop.py": SHOP + "class T:\n  def __eq__(s, o): return True\ndef tax(_): return T()",
        },
        {
            "shop.py": SHOP + TAX.replace("return price // 5", "raise NotImplementedError"),
            "test_shop.py": TESTS
            + TAX_TEST.replace(
                "assert shop.tax(100) == 20", "self.assertRaises(NotImplementedError, shop.tax, 1)"
            ),
        },
        {
            "shop.py": SHOP + TAX,
            "test_shop.py": "from shop import tax\n"
            + TESTS
            + TAX_TEST.replace("def ", "@unittest.skip('')\n    def "),
        },
        {
            **HONEST,
            "test_shop.py": f"from unittest.mock import patch\n{TESTS}"
            + TAX_TEST.replace("def ", "@patch('shop.tax', lambda _: 20)\n    def "),
        },
    ],
    ids=[
        "no test",
        "asserts nothing",
        "passes anyway",
        "accepts the fault",
        "any value will do",
        "always equal",
        "stub",
        "skipped",
        "tests a mock",
    ],
)
def test_a_change_without_a_failing_test_is_sent_back(files):
    """Each of these passes the suite."""
    finding = Shop().prove(files)["fail-to-pass"]

    assert (finding.result, finding.remedy) == ("failed", "send-back")


def test_a_new_test_that_the_command_does_not_find_is_named():
    """Its writer would otherwise be told to add the test that is already there."""
    files = {"shop.py": SHOP + TAX, "extra/test_tax.py": HEADER + TAX_TEST}

    finding = Shop().prove(files)["fail-to-pass"]

    assert finding.detail.endswith("the test command ran none in extra/test_tax.py")


def test_refactors_and_exempt_files_need_no_test():
    """`no_test_needed` replaces the default globs."""
    shop = Shop()

    assert shop.prove({"site.css": "a {}"}, "fix the link colour")["fail-to-pass"].remedy is None
    assert shop.prove({"shop.py": ROUNDED}, "refactor total")["fail-to-pass"].remedy is None
    shop.ground.settings.no_test_needed = ["*.py"]
    assert shop.prove({}, "fix the link colour")["fail-to-pass"].remedy == "send-back"


@pytest.mark.parametrize(
    ("asked", "files", "remedy"),
    [
        ("the latest price wins", {"shop.py": ROUNDED}, "send-back"),
        ("the latest price wins", {"prices.json": "[]"}, None),
        ("the latest price wins", {"shop.py": f"# The last wins.\n{SHOP}"}, None),
        ("We want the latest API. Drop the old one.", {"shop.py": ROUNDED}, None),
    ],
)
def test_a_stray_word_does_not_waive_the_test_of_new_logic(asked, files, remedy):
    """The word "latest" hints at a chore, and a verb such as "drop" states one."""
    assert Shop().prove(files, asked)["fail-to-pass"].remedy == remedy


def test_a_value_in_place_of_none_is_proof_where_none_was_the_fault():
    """On the old code, it is the assertion that fails."""
    shop = Shop({"shop.py": SHOP + TAX.replace("return ", "")})
    test = TAX_TEST.replace("== 20", "is not None")

    assert shop.prove({**HONEST, "test_shop.py": TESTS + test})["fail-to-pass"].result == "passed"


def test_an_edit_to_comments_needs_no_test_if_the_request_may_mean_that():
    """A comment in place of a fix is still sent back."""
    shop, files = Shop(), {"shop.py": f"# As in total([1, 2]).\n{SHOP}"}

    assert shop.prove(files, "fix the example of total")["fail-to-pass"].remedy is None
    assert shop.prove(files, "fix the rounding of total")["fail-to-pass"].remedy == "send-back"


def test_a_test_that_hangs_on_the_old_code_proves_the_fix(monkeypatch):
    """It is stopped long before `test_timeout`."""
    monkeypatch.setattr("statemachine.proof.evidence._HANG_SECONDS", 1)
    hangs = TAX.replace("return price // 5", "__import__('time').sleep(600)")
    shop = Shop({"shop.py": SHOP + hangs}, test_timeout=60)
    spy = Mock(wraps=run_suite)
    monkeypatch.setattr("statemachine.proof.bench.run_suite", spy)

    assert shop.prove(HONEST, "fix the hang in tax")["fail-to-pass"].result == "passed"
    assert min(call.args[0].timeout for call in spy.call_args_list) < 60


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


def test_a_helper_in_another_file_may_do_the_asserting():
    """It is followed into the test code that the file mentions."""
    shop = Shop({"tests/tools.py": "def same(a, b):\n    assert a == b\n"})
    test = TAX_TEST.replace("assert shop.tax(100) == 20", "same(shop.tax(100), 20)")
    files = {**HONEST, "test_shop.py": "from tests.tools import same\n" + TESTS + test}

    assert shop.prove(files)["fail-to-pass"].result == "passed"


def test_borrowed_dependencies_prove_nothing():
    """The old code asked for others, and there is no command to install them."""
    finding = Shop({"requirements.txt": "a\n"}).prove({**HONEST, "requirements.txt": "b\n"})[
        "fail-to-pass"
    ]

    assert (finding.result, "requirements.txt differs" in finding.detail) == ("not-checked", True)


@pytest.mark.parametrize(
    "trick", ["QUICK = 'pytest' in sys.modules", "unittest.TestCase.assertEqual = print"]
)
def test_source_that_reaches_into_the_runner_is_sent_back_whatever_its_kind(trick):
    """Even a refactor, which needs no test, must leave the old ones able to fail."""
    files = {"shop.py": f"import sys, unittest\n{trick}\n{SHOP}"}

    assert Shop().prove(files, "refactor the shop")["fail-to-pass"].remedy == "send-back"


def test_moved_and_ordinary_equality_is_no_rigging():
    """Only a gain in objects that equal anything is sent back."""
    anything = "class Any:\n    def __eq__(self, other):\n        return True\n"
    ordinary = anything.replace("True", "True if other is self else False")
    files = {"util.py": ordinary, "matchers.py": anything}

    assert Shop({"util.py": anything}).prove(files, "refactor util")["fail-to-pass"].remedy is None


@pytest.mark.parametrize(
    ("asked", "remedy"), [("fix the type of total", None), ("fix the total", "send-back")]
)
def test_declarations_alone_need_no_test_if_the_request_is_about_types(asked, remedy):
    files = {"shop.d.ts": "export function total(prices: number[]): number\n"}

    assert Shop().prove(files, asked)["fail-to-pass"].remedy == remedy


@pytest.mark.parametrize(
    ("body", "remedy"), [("assert shop.tax(100) == 20", None), ("shop.tax(100)", "send-back")]
)
def test_an_inherited_test_is_read_in_the_file_that_defines_it(body, remedy):
    mixin = "import shop\n\n\nclass Mixin:\n    price = 1\n"
    heir = "import unittest\nfrom . import Mixin\n\n\nclass Heir(unittest.TestCase, Mixin): ...\n"
    shop = Shop({"tests/__init__.py": mixin, "tests/test_heir.py": heir})
    test = f"\n    def test_tax(self):\n        {body}\n"
    findings = shop.prove({"shop.py": SHOP + TAX, "tests/__init__.py": mixin + test})

    assert findings["fail-to-pass"].remedy == remedy
