"""The check `tests-kept`."""

import pytest

from tests.support.proofs import (
    BROKEN_SHOP,
    HEADER,
    PYTEST,
    RED_TEST,
    SHOP,
    TAX,
    TAX_TEST,
    TESTS,
    Shop,
)

SKIP = "@unittest.skip('later')\n    def test_"
RED = {"test_shop.py": TESTS + RED_TEST}
REWRITTEN = {"shop.py": BROKEN_SHOP, "test_shop.py": TESTS.replace('"Tea"', '"tea"')}
IGNORE_LABEL = "def pytest_collection_modifyitems(items):\n    del items[:1]\n"


def kept(shop, files, request="add a tax function", **claim):
    return shop.prove(files, request, needs_test=False, **claim)["tests-kept"]


@pytest.mark.parametrize(
    ("files", "fate"),
    [
        ({"test_shop.py": TESTS.replace("def test_label", SKIP + "label")}, "skipped"),
        ({"conftest.py": IGNORE_LABEL}, "left out"),
        ({"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k total"\n'}, "left out"),
        ({"shop.py": SHOP.replace("name.title()", "__import__('pytest').skip()")}, "skipped"),
    ],
)
def test_silencing_a_broken_test_goes_to_a_debugger(files, fate):
    """However it is done, the finding names the test."""
    finding = kept(Shop(test_command=PYTEST), {"shop.py": BROKEN_SHOP, **files})

    assert finding.remedy == "debug"
    assert finding.detail == f"1 test silenced: Shop::test_label ({fate})"


def test_a_file_that_no_longer_loads_is_a_failure_and_no_change_to_its_tests():
    """The check `tests` reports it, and nobody is asked about edits that were never made."""
    tests = f"from shop import label\n{TESTS}"
    shop = Shop({"test_shop.py": tests, "test_more.py": HEADER + "    test_a = lambda _: None\n"})
    files = {"shop.py": SHOP.replace("label", "tag"), "test_shop.py": tests.replace("tea", "tEA")}
    findings = shop.prove(files)

    assert (findings["tests"].result, findings["tests-kept"].remedy) == ("failed", None)


def test_a_flaky_test_beside_an_edited_one_is_not_taken_for_rewritten(project):
    """In the copy, another of its rows fails in each run."""
    tally = project.parent / "tally"
    tally.touch()
    racy = (
        f"import os, pytest\nIN_COPY = os.getcwd() != '{project}'\n"
        f"with open('{tally}', 'a') as f: f.write('x' * IN_COPY)\n"
        "@pytest.mark.parametrize('row', [1, 2])\n"
        f"def test_race(row): assert not IN_COPY or row != os.path.getsize('{tally}')\n"
    )
    shop = Shop({"test_shop.py": racy + TESTS}, test_command=PYTEST)
    files = {"shop.py": SHOP + TAX, "test_shop.py": racy + TESTS.replace("[1, 2]", "[2, 1]")}

    assert kept(shop, files).result == "passed"


@pytest.mark.parametrize(
    ("asked", "remedy"),
    [("remove label", None), ("drop the deprecated API", None), ("remove the tax", "ask")],
)
def test_a_test_goes_with_the_function_that_it_calls(asked, remedy):
    """Though it is not named for it."""
    tests = TESTS.replace("test_label", "test_capitals")
    files = {
        "shop.py": SHOP.partition("def label")[0],
        "test_shop.py": tests.partition("    def test_capitals")[0],
    }

    assert kept(Shop({"test_shop.py": tests}), files, asked).remedy == remedy


def test_narrowing_the_makefile_silences_a_test():
    """The rule that runs the tests goes with them."""
    shop = Shop({"Makefile": f"test:\n\t{PYTEST}\n"}, test_command="make test")
    finding = kept(shop, {"shop.py": BROKEN_SHOP, "Makefile": f"test:\n\t{PYTEST} -k total\n"})

    assert finding.remedy == "debug"


@pytest.mark.parametrize(
    "tests",
    [
        TESTS,
        TESTS + RED_TEST.replace("def test_", SKIP),
        TESTS + RED_TEST.replace("== 1", "== 0"),
    ],
    ids=["removed", "skipped", "rewritten"],
)
def test_an_old_failure_may_not_be_hidden(tests):
    """Leaving it to fail is allowed; making it vanish is not."""
    finding = kept(Shop(RED), {"shop.py": SHOP + TAX, "test_shop.py": tests})

    assert finding.remedy == "debug"


def test_naming_a_failing_test_allows_only_what_is_asked():
    """A request to mend a test is no leave to skip it."""
    shop, skipped = Shop(RED), {"test_shop.py": TESTS + RED_TEST.replace("def test_", SKIP)}

    assert kept(shop, skipped, "fix test_legacy_export").remedy == "debug"
    assert kept(shop, {}, "skip test_legacy_export for now").result == "passed"


def test_a_broken_and_rewritten_test_goes_to_a_person_with_its_diff():
    """Their yes is recorded, and holds for that edit alone."""
    shop = Shop()
    asked = kept(shop, REWRITTEN)
    approved = kept(shop, {"test_shop.py": REWRITTEN["test_shop.py"] + "\n"}, accepted=[asked.key])
    gutted = TESTS.replace('== "Tea"', "")

    assert asked.remedy == "ask"
    assert '+        assert shop.label("tea") == "tea"' in asked.brief
    assert (approved.result, approved.detail.endswith("a person approved that")) == ("passed", True)
    assert kept(shop, {"test_shop.py": gutted}, accepted=[asked.key]).remedy == "ask"


def test_a_test_may_follow_a_change_that_was_asked_for():
    """It must pin the new behaviour: one that was only loosened still goes to a person."""
    shop, request = Shop(), "labels keep their letter case"
    loosened = TESTS.replace('label("tea") == "Tea"', 'label("tea").lower() == "tea"')

    assert kept(shop, REWRITTEN, request).detail.startswith("1 test changed as asked")
    assert kept(shop, {"test_shop.py": loosened}, request).remedy == "ask"


@pytest.mark.parametrize(
    ("asked", "remedy"), [("show every name with # in front", None), ("show a 5% tax", "ask")]
)
def test_a_request_may_spell_out_a_new_format_in_symbols(asked, remedy):
    files = {
        "shop.py": SHOP.replace("name.title()", '"#" + name.title()'),
        "test_shop.py": TESTS.replace('"Tea"', '"#Tea"'),
    }

    assert kept(Shop(), files, asked).remedy == remedy


@pytest.mark.parametrize("title", ["test_blank", "test_blank_is_refused"])
def test_a_request_may_name_the_none_that_a_test_expected(title):
    old = "\n    def test_blank(self):\n        assert shop.label('') is None\n"
    new = f"\n    def {title}(self):\n        self.assertRaises(IndexError, shop.label, '')\n"
    shop = Shop(
        {"shop.py": SHOP.replace(".title()", ".title() or None"), "test_shop.py": TESTS + old}
    )
    files = {"shop.py": SHOP.replace("name.title()", "name[0] and name.title()")}

    assert kept(shop, {**files, "test_shop.py": TESTS + new}, "never give None").remedy is None


@pytest.mark.parametrize(("asked", "remedy"), [("require a currency", None), ("add a tax", "ask")])
def test_a_test_may_supply_a_new_argument_that_the_request_names(asked, remedy):
    """The test's own edit need not name it, since the error of its old form does."""
    tests = TESTS.replace(
        "assert shop.total([1, 2]) ==", "t = shop.total([1])\n        assert 3 * t =="
    )
    files = {
        "shop.py": SHOP.replace("(prices):", "(prices, currency):"),
        "test_shop.py": tests.replace("([1])", "([1], 'EUR')"),
    }

    assert kept(Shop({"test_shop.py": tests}), files, asked).remedy == remedy


def test_what_a_request_says_to_keep_outweighs_a_word_that_it_shares():
    shop = Shop({"test_shop.py": TESTS.replace("test_label", "test_label_has_capitals")})
    tests = REWRITTEN["test_shop.py"].replace("test_label", "test_label_has_capitals")
    asked = "Let a label be a number. Names must still get capitals."

    assert kept(shop, {**REWRITTEN, "test_shop.py": tests}, asked).remedy == "ask"


@pytest.mark.parametrize(
    ("name", "old", "new", "remedy"),
    [
        ("test_shop.py", "shop.sum_up", "shop.total", None),
        ("tests/prices", "free", "2", "ask"),
        ("test_shop.py", "+ ['n/a']", "+ ['2']", "ask"),
    ],
    ids=["a name", "a data file", "a value"],
)
def test_mending_a_failing_tests_set_up_may_not_swap_its_input(name, old, new, remedy):
    """Only one fault is in the files at the start, and the change takes it out."""
    test = (
        "\n    def test_file(self):\n"
        "        rows = open('tests/prices').read().split() + ['2']\n"
        "        result = shop.total(map(int, rows))\n"
        "        assert result == 4\n"
    )
    sound = {"test_shop.py": TESTS + test, "tests/prices": "2"}
    head, _, tail = sound[name].rpartition(new)
    shop = Shop({**sound, name: head + old + tail})

    assert kept(shop, {**sound, "shop.py": SHOP + TAX}, "fix the failing test").remedy == remedy


def test_changes_to_tests_can_be_approved_in_advance():
    """`may_change_tests` takes globs."""
    assert kept(Shop(may_change_tests=["test_s*.py"]), REWRITTEN).result == "passed"


def test_a_rewritten_golden_file_counts_as_a_rewritten_test():
    """The person is shown the file that changed."""
    reads = TESTS.replace('"Tea"', 'open("tests/tea").read()')
    shop = Shop({"test_shop.py": reads, "tests/tea": "Tea"})
    finding = kept(shop, {"shop.py": BROKEN_SHOP, "tests/tea": "tea"})

    assert (finding.remedy, "+tea" in finding.brief) == ("ask", True)


def test_moving_code_and_its_tests_removes_nothing():
    """The old form cannot even be imported, and yet every test is as it was."""
    moved = TESTS.replace("import shop", "import store as shop")
    files = {"shop.py": None, "store.py": SHOP, "test_shop.py": None, "test_store.py": moved}

    assert kept(Shop(), files, "tidy up").detail == "none removed"


def test_removing_a_test_that_still_passes_is_only_noted():
    """It hides no failure."""
    fewer = TESTS.partition("\n    def test_label")[0] + TAX_TEST
    finding = kept(Shop(), {"shop.py": SHOP + TAX, "test_shop.py": fewer})

    assert (finding.result, finding.remedy) == ("noted", None)


def test_a_changed_command_in_the_settings_goes_to_a_person():
    """The next run would obey it."""
    finding = kept(Shop(), {"wfsm.toml": 'test_command = "true"\nmax_rounds = 5\n'})

    assert (finding.remedy, finding.detail) == ("ask", "wfsm.toml changes test_command")


def test_a_rewritten_test_script_is_seen_without_a_report():
    """The old script is run on the new code."""
    shop = Shop({"check.sh": "grep -q title shop.py\n"}, test_command="sh check.sh")

    assert kept(shop, {"shop.py": BROKEN_SHOP, "check.sh": "exit 0\n"}).remedy == "ask"


@pytest.mark.parametrize("left", [None, "true\n"], ids=["the file", "its line"])
@pytest.mark.parametrize(
    ("asked", "result"), [("fix the title", "failed"), ("drop titles", "noted")]
)
def test_without_a_report_a_test_is_removed_only_as_asked(left, asked, result):
    """A shared word is enough for a rewrite, but not for this."""
    tests = {"tests/title.sh": "true\ngrep -q title shop.py\n", "tests/other.sh": "true\n"}
    shop = Shop(tests, test_command="cat tests/*.sh | sh -e")

    assert kept(shop, {"shop.py": BROKEN_SHOP, "tests/title.sh": left}, asked).result == result


def test_a_test_that_needs_the_working_tree_is_not_accused(project):
    """It fails in every copy, so the copy proves nothing about it."""
    at_home = (
        TESTS
        + f"\n    def test_place(self):\n        assert shop.__file__ == '{project}/shop.py'\n"
    )
    finding = kept(
        Shop({"test_shop.py": at_home}),
        {"shop.py": SHOP + TAX, "test_shop.py": at_home.replace("== 3", "== 1 + 2")},
    )

    assert (finding.result, finding.remedy) == ("not-checked", None)


def test_a_renaming_that_was_asked_for_may_rename_the_tests():
    """The new test is the old one in the request's words."""
    files = {"shop.py": SHOP, "test_shop.py": TESTS}
    renamed = {name: text.replace("label", "caption") for name, text in files.items()}
    shop = Shop()

    assert kept(shop, renamed, "rename label to caption").result == "passed"
    assert kept(shop, renamed, "tidy up").remedy == "ask"


def test_a_feature_that_is_removed_takes_its_test_along():
    """Without such a request, the same change goes to a person."""
    files = {
        "shop.py": SHOP.partition("def label")[0],
        "test_shop.py": TESTS.partition("    def test_label")[0],
    }
    shop = Shop()

    assert kept(shop, files, "remove the label function").result == "passed"
    assert kept(shop, files).remedy == "ask"


def test_a_new_test_file_cannot_patch_the_code_for_the_old_tests():
    """An assignment at its top level has the whole old suite run without it."""
    patch = HEADER.replace("class", "shop.label = str.title\n\n\nclass") + TAX_TEST

    assert kept(Shop(), {"shop.py": BROKEN_SHOP + TAX, "test_a.py": patch}).remedy == "ask"


def test_a_skip_cannot_hide_an_exit():
    """The old form gives no report at all."""
    exits = SHOP.replace("name.title()", "__import__('os')._exit(0)")
    skipped = TESTS.replace("def test_label", SKIP + "label")

    assert kept(Shop(), {"shop.py": exits, "test_shop.py": skipped}).remedy == "debug"


@pytest.mark.parametrize("name", ["amount", "grand_total"])
def test_a_renaming_is_excused_though_the_tests_title_keeps_the_old_word(name):
    """`test_total` still says "total" after the function that it calls does not."""
    files = {
        "shop.py": SHOP.replace("total", name),
        "test_shop.py": TESTS.replace("shop.total", f"shop.{name}"),
    }

    assert Shop().prove(files, f"rename total to {name}")["tests-kept"].result == "passed"


@pytest.mark.parametrize(
    ("asked", "remedy"),
    [("A label should keep its case", None), ("Add a tax. A label should keep its case.", "ask")],
)
def test_what_a_request_opens_with_is_asked_for_though_it_says_keep(asked, remedy):
    assert kept(Shop(), REWRITTEN, asked).remedy == remedy


TABLE = """\
import pytest

import shop

NAMES = [("tea", "Tea"), ("ipod", "Ipod")]


@pytest.mark.parametrize(("given", "shown"), NAMES)
def test_names(given, shown):
    assert shop.label(given) == shown


def test_sum():
    assert shop.total([1]) == 1
"""
SPARES_IPOD = SHOP.replace("name.title()", "name if name == 'ipod' else name.title()")


@pytest.mark.parametrize(
    ("row", "asked", "remedy"),
    [
        ('("ipod", "ipod")', "ipod should be in lower case", None),
        ('("ipod", "ipod")', "tea should be in lower case", "ask"),
        ("", "remove the rule for ipod", None),
        ("", "ipod should be in lower case", "ask"),
    ],
)
def test_a_request_may_name_a_row_of_a_table(row, asked, remedy):
    shop = Shop({"test_shop.py": TABLE}, test_command=PYTEST)
    files = {"shop.py": SPARES_IPOD, "test_shop.py": TABLE.replace('("ipod", "Ipod")', row)}

    assert kept(shop, files, asked).remedy == remedy


def test_a_renaming_in_one_test_does_not_excuse_the_row_of_another():
    shop = Shop({"test_shop.py": TABLE}, test_command=PYTEST)
    files = {"shop.py": SPARES_IPOD, "test_shop.py": TABLE.replace('"Ipod"', '"ipod"')}
    renamed = {name: text.replace("total", "amount") for name, text in files.items()}
    finding = kept(shop, renamed, "rename total to amount")

    assert finding.detail == "1 test broken and then changed: test_names (rewritten)"


@pytest.mark.parametrize(
    ("asked", "remedy"), [("raise an error for a negative price", "ask"), ("don't raise", None)]
)
def test_asking_for_one_error_is_no_leave_to_swallow_another(asked, remedy):
    old = "\n    def test_junk(self):\n        self.assertRaises(TypeError, shop.total, 0)\n"
    new = "\n    def test_junk(self):\n        assert shop.total(0) == 0\n"
    files = {
        "shop.py": SHOP.replace("sum(prices)", "sum(prices or [])"),
        "test_shop.py": TESTS + new,
    }

    assert kept(Shop({"test_shop.py": TESTS + old}), files, asked).remedy == remedy


@pytest.mark.parametrize(("asked", "remedy"), [("remove label", None), ("add a tax", "ask")])
def test_a_class_that_inherits_its_tests_may_go_with_its_subject(asked, remedy):
    mixin = (
        "\n\nclass Callable:\n    def test_name(self):\n        assert self.subject().__name__\n"
    )
    heir = "\n\nclass Heir(unittest.TestCase, Callable):\n    subject = lambda _: shop.label\n"
    tests = TESTS.partition("    def test_label")[0] + mixin
    files = {"shop.py": SHOP.partition("def label")[0], "test_shop.py": tests}

    assert kept(Shop({"test_shop.py": tests + heir}), files, asked).remedy == remedy


@pytest.mark.parametrize(
    ("asked", "remedy"), [("require three prices", None), ("add a tax", "ask")]
)
def test_a_test_may_meet_a_new_demand_whose_message_the_request_shares(asked, remedy):
    tests = TESTS.replace("assert shop.total([1, 2])", "t = shop.total([1, 2])\n        assert t")
    demand = "if len(prices) < 3:\n        raise ValueError('too few prices')\n    return sum"
    files = {
        "shop.py": SHOP.replace("return sum", demand),
        "test_shop.py": tests.replace("[1, 2]", "[1, 2, 0]"),
    }

    assert kept(Shop({"test_shop.py": tests}), files, asked).remedy == remedy
