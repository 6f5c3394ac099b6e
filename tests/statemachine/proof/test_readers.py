"""How the proof reads requests, test code, manifests and globs."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statemachine.proof.additions import only_adds_tests
from statemachine.proof.chains import unreached_step
from statemachine.proof.definitions import (
    find_assertions,
    find_definition,
    is_recording,
    mocks_called,
)
from statemachine.proof.globs import matches
from statemachine.proof.harness import graft, steers_tests
from statemachine.proof.inert import keeps_the_logic
from statemachine.proof.request import Request, any_wants_a_test, wants_a_test
from statemachine.proof.run import Run
from statemachine.proof.versions import Version
from statemachine.suites import Case, Outcome, SuiteResult
from statemachine.workspace.snapshots import Snapshots
from tests.support.proofs import commit


def assertions(text, file, title):
    code = find_definition(text, file, title)
    return find_assertions(code, title, lambda name: find_definition(text, file, name))


@pytest.mark.parametrize(
    ("body", "asserts"),
    [
        ("assert f(1) == 2", True),
        ("self.assertEqual(f(1), 2)", True),
        ("with pytest.raises(KeyError):\n        f(1)", True),
        ("try:\n        f(1)\n    except Exception:\n        pytest.fail()", True),
        ("same(f(1), 2)", True),
        ("expected = checkout(1)", False),
        ('"""It asserts."""\n    f(1)  # assert', False),
        ("f(1)\n    assert True", False),
        ("self.assertEqual(1, 1)", False),
        ("assert callable(f)", False),
        ("assert 'def f' in Path('shop.py').read_text()", False),
        ("assert f(1) == 2 or True", False),
        ("try:\n        assert f(1) == 2\n    except AssertionError:\n        pass", False),
    ],
)
def test_a_python_test_asserts_only_with_lines_that_can_fail(body, asserts):
    """Comments, names and tautologies are not assertions."""
    text = f"def same(a, b):\n    assert a == b\n\ndef test_asserts(self):\n    {body}\n"

    assert bool(assertions(text, "test_x.py", "test_asserts")) is asserts


@pytest.mark.parametrize(
    ("text", "title", "asserts"),
    [
        ('it("adds", () => {\n  expect(f(1)).toBe(2);\n});', "adds", True),
        ('it(\n  "adds",\n  () => {\n    assert.ok(f(1));\n  },\n);', "adds", True),
        ('it("adds", () => {\n  f(1);\n});\nit("b", () => {\n  expect(f());\n});', "adds", False),
        ('it("adds", () => {\n  // expect(f(1)).toBe(2);\n});', "adds", False),
        ('it("adds", () => {\n  expect(true).toBe(true);\n});', "adds", False),
        ("func TestF(t *testing.T) {\n\tif F() {\n\t\tt.Fatal()\n\t}\n}", "TestF", True),
        ("func TestF(t *testing.T) {\n\tt.Log(F())\n}", "TestF", False),
        ("#[test]\n#[should_panic]\nfn fails() {\n    f();\n}", "fails", True),
    ],
)
def test_in_other_languages_a_test_ends_where_its_indentation_does(text, title, asserts):
    """The next test's assertions are not its own."""
    assert bool(assertions(text, "x", title)) is asserts


@pytest.mark.parametrize(
    ("new", "only_adds"),
    [
        ("from shop import a, b\ndef test_a(): a()\ndef test_b(): b()", True),
        ("from shop import a\nfrom fake import a\ndef test_a(): a()", False),
        ("from shop import a\ndef test_b(): pass\ndef test_a(): a()", False),
        ("from shop import a\ndef test_a(): a()\ndef test_a(): pass", False),
        ("from shop import a\ndef test_a(): a()\na = print", False),
        ("from shop import a\ndef test_a(): a()\n@fixture(autouse=True)\ndef test_f(): 1", False),
    ],
)
def test_the_old_tests_need_no_run_if_new_ones_were_only_appended(new, only_adds):
    """Anything that could bear on an old test calls for the run."""
    assert only_adds_tests("from shop import a\ndef test_a(): a()", new) is only_adds


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ('import re\ndef f(a=1):\n    """Words."""\n    return re.escape(a)  # More.', True),
        ("def f(a=1):\n    import re\n    return re.escape(a)", True),
        (
            "import re, typing as t\nT = t.TypeVar('T')\nif t.TYPE_CHECKING:\n    import os\n"
            "@t.overload\ndef f(a: T) -> T: ...\n"
            "def f(a: int = 1) -> str:\n    return t.cast(str, re.escape(a))",
            True,
        ),
        ("import glob as re\ndef f(a=1):\n    return re.escape(a)", False),
        ("import re\ndef f(a=2):\n    return re.escape(a)", False),
        ("import re\ndef f(a=1):\n    return db.cast(str, re.escape(a))", False),
        ("def f(", False),
    ],
)
def test_comments_types_and_the_place_of_an_import_are_not_logic(new, is_kept):
    """A default, or where a name comes from, is."""
    old = "import re\ndef f(a=1):\n    return re.escape(a)"

    assert keeps_the_logic("shop.py", old, new) is is_kept


def test_a_new_export_or_field_is_logic():
    """Though the one is only an import, and the other only an annotation."""
    assert not keeps_the_logic("a/__init__.py", "from .b import c", "from .b import c, d")
    assert not keeps_the_logic("a.py", "class A:\n    b: int", "class A:\n    b: int\n    c: int")


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("patch('app.bank.send'); bank.send(1)", {"send"}),
        ("patch.object(app.bank, 'send'); app.bank.send(1)", {"send"}),
        ("monkeypatch.setattr(bank, 'send', f); bank.send(1)", {"send"}),
        ("patch('app.bank.send'); account.send(1)", set()),
    ],
)
def test_a_call_to_a_mock_is_told_from_one_to_code_that_uses_it(code, names):
    assert mocks_called(code) == names


def test_a_comparison_with_a_snapshot_is_told_from_code_about_snapshots():
    """Only the first kind is written by the code under test."""
    assert is_recording("expect(f()).toMatchInlineSnapshot(`2`)")
    assert is_recording("assert f() == snapshot")
    assert not is_recording("assert take_snapshot(disk).size == 2")


@pytest.mark.parametrize(
    ("text", "is_about"),
    [
        ("fix test_legacy_export", True),
        ("The legacy export is empty", True),
        ("make the tests pass", True),
        ("CI is red", True),
        ("fix the failing test test_total", False),
        ("fix the total, starting with a failing test", False),
        ("Fix the total. test_legacy_export already fails; leave it.", False),
        ("export the totals", False),
    ],
)
def test_a_request_is_about_a_failing_test_if_it_names_it_or_all(text, is_about):
    """One shared word is not enough, and a warning about it is the opposite."""
    assert Request(text).is_about("test_legacy_export") is is_about


@pytest.mark.parametrize(
    ("text", "corrects"),
    [
        ("update test_total for the new rate", True),
        ("test_total is out of date", True),
        ("test_total fails. Its expected value is wrong.", True),
        ("fix the wrong sum so that test_total passes", False),
        ("test_total fails because the rounding is wrong", False),
        ("fix the total, and do not change the tests", False),
        ("fix the total and update the tests", False),
    ],
)
def test_a_request_corrects_a_test_only_if_it_finds_fault_with_the_test(text, corrects):
    """A fault in the code is no leave to edit its test."""
    assert Request(text).corrects("test_total") is corrects


@pytest.mark.parametrize(
    ("text", "wants"),
    [
        ("add a tax function", True),
        ("fix the crash when typing a name", True),
        ("Add type annotations to utils", False),
        ("Drop support for Python 3.8", False),
        ("Add Python 3.14 and drop 3.9", False),
        ("Apply suggestions from code review", False),
        ("Fix formatting (#12)", False),
        ("Fix formatting of prices", True),
        ("rename label to caption", False),
        ("make label accept dashes", True),
        ("update the label to keep acronyms", True),
        ("change label to use a table", False),
    ],
)
def test_only_what_a_test_could_see_needs_one(text, wants):
    """Typing and supported versions are worded as features."""
    assert wants_a_test(text) is wants


@pytest.mark.parametrize(
    ("text", "may"),
    [
        ("Fix the return type of total", True),
        ("Fix a circular import", True),
        ("fix the import of orders, for example from a URL", False),
        ("add comments to posts", False),
        ("add a new type of discount", False),
    ],
)
def test_few_requests_can_be_met_with_no_change_to_the_logic(text, may):
    """A product may have imports and comments of its own."""
    assert Request(text).may_leave_the_logic is may


def test_what_a_request_says_to_leave_alone_excuses_nothing():
    """Though it shares a word with the test."""
    assert Request("shorten each label").changes("test_label", [])
    assert not Request("add a tax function without changing label").changes("test_label", [])


def test_subjects_that_say_nothing_leave_the_kind_unknown():
    """One fix among the others is enough."""
    assert any_wants_a_test(["wip"]) is None
    assert any_wants_a_test(["wip", "Refactor the cart"]) is False
    assert any_wants_a_test(["Fix the total", "Refactor the cart"]) is True


@pytest.mark.parametrize(
    ("name", "old", "new", "steers"),
    [
        ("Makefile", "test:\n\tpytest\n", "test:\n\tpytest -k a\n", True),
        ("Makefile", "test:\n\tpytest\n", "test:\n\tpytest\ndocs:\n\tmkdocs\n", False),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": ":"}}', True),
        ("package.json", '{"version": "1"}', '{"version": "2"}', False),
        ("setup.cfg", "", "[tool:pytest]\naddopts = -k a\n", True),
        ("pyproject.toml", "[project]\nversion = '1'\n", "[project]\nversion = '2'\n", False),
        ("ci/run.sh", "pytest", "exit 0", True),
        ("app.py", "1", "2", False),
    ],
)
def test_a_manifest_goes_with_the_tests_only_if_the_edit_is_about_them(name, old, new, steers):
    """Otherwise it is source."""
    assert steers_tests(name, old, new, "make test && sh ci/run.sh app.py") is steers


def test_a_manifest_gives_up_its_test_settings_and_keeps_its_dependencies():
    """So the old tests can run on the new code though a dependency was added too."""
    new = '{"dependencies": {"a": "2"}, "jest": {}, "scripts": {"test": ":", "build": "b"}}'
    old = '{"dependencies": {"a": "1"}, "scripts": {"test": "jest"}}'

    assert json.loads(graft("package.json", new, old)) == {
        "dependencies": {"a": "2"},
        "scripts": {"test": "jest", "build": "b"},
    }
    assert graft("setup.cfg", "[a]\nx = 2\n[tool:pytest]\ny = 2", "[tool:pytest]\ny = 1\n[a]") == (
        "[a]\nx = 2\n\n[tool:pytest]\ny = 1\n"
    )


@pytest.mark.parametrize(
    ("glob", "found"),
    [("*.css", True), ("web/", True), ("web/**/*.css", True), ("**/a/*", True), ("/a", False)],
)
def test_a_glob_matches_at_any_depth_unless_it_begins_with_a_slash(glob, found):
    """As in .gitignore, a folder stands for all that is in it."""
    assert matches("web/a/site.css", [glob]) is found


@settings(max_examples=max(settings().max_examples // 4, 25))
@given(st.text(), st.text(min_size=1, max_size=5), st.sampled_from(["x.py", "x.js"]))
def test_no_text_makes_a_reader_raise(text, title, file):
    """Requests and code are other people's writing."""
    request = Request(text)
    code = find_definition(f'{text}\nit("{title}", {text}', file, title) or text

    assert {request.is_about(title), request.corrects(title), request.drops(title)} <= {True, False}
    assert isinstance(find_assertions(code, title, lambda name: text), list)
    assert not keeps_the_logic("x.py", text, f"{text}\nlogic(")
    assert steers_tests("package.json", text, text, text) is False


@pytest.mark.parametrize(
    ("command", "runner", "step"),
    [
        ("cd api && pytest", "pytest", None),
        ("pytest && jest", "jest+pytest", None),
        ("make unit", "pytest", None),
        ("make test", "pytest", "jest"),
        ("npm test", "jest", "eslint ."),
        ("./all.sh", "pytest", "mypy ."),
    ],
)
def test_the_step_after_a_failing_runner_is_found(project, command, runner, step):
    """Also in a Makefile, a package's scripts and a shell script."""
    (project / "Makefile").write_text("test: unit\n\tjest\nunit:\n\truff check\n\t@pytest\n")
    (project / "package.json").write_text('{"scripts": {"test": "jest", "posttest": "eslint ."}}')
    (project / "all.sh").write_text("#!/bin/sh\nset -eu\npytest -q\nmypy .\n")

    assert unreached_step(Run(command, SuiteResult(1, [], runner), "", ""), project) == step


@pytest.mark.parametrize(
    ("call", "asserts"),
    [("rows.check(t)", True), ("golden.Compare(t, got)", True), ("Prepare(t, got)", False)],
)
def test_a_test_may_assert_through_helpers_of_helpers(call, asserts):
    """One that cannot be read is trusted if it is given the test's handle."""
    text = (
        f"func TestSum(t *testing.T) {{\n\t{call}\n}}\n"
        "func (r table) check(t *testing.T) {\n\tcompare(t, r)\n}\n"
        "func compare(t *testing.T, r table) {\n\tr.check(t)\n\tt.Errorf(r.name)\n}\n"
        "func Prepare(t *testing.T, n int) {\n\tt.Helper()\n}\n"
    )

    assert bool(assertions(text, "sum_test.go", "TestSum")) is asserts


@pytest.mark.parametrize(
    "asked",
    [
        "Set the version to 2.3.0",
        "Break unsign into smaller functions",
        "Give the variables in unsign better names",
        "Precompile the regular expressions",
    ],
)
def test_everyday_upkeep_needs_no_test_though_it_edits_logic(asked):
    assert not wants_a_test(asked, edits_logic=True)


def test_a_new_method_of_a_cache_is_a_feature():
    assert any_wants_a_test(["Add Cache.is_full"])
    assert not any_wants_a_test(["Add a cache."])


def test_a_go_test_sees_the_helpers_of_its_package(project):
    commit(
        {
            "sum_test.go": "func TestSum(t *testing.T) {\n\tcheck(t)\n}\n",
            "common_test.go": "func check(t *testing.T) {\n\tt.Fatal(1)\n}\n",
        }
    )
    snapshots = Snapshots(project, project.parent / "store")
    version = Version(snapshots, snapshots.of_commit("HEAD"))

    assert version.assertions(Case("sum_test.go", "TestSum", Outcome.PASSED)) == ["t.Fatal(1)"]
