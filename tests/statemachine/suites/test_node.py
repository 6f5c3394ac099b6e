"""Results from the real `node --test`, jest and vitest."""

import json

import pytest

from statemachine.suites import Ending

IMPORTS = {
    "node": "const { describe, it } = require('node:test');",
    "jest": "",
    "vitest": "",
}
SCRIPTS = {"node": "node --test", "jest": "jest --bail", "vitest": "vitest --globals --bail=1"}
TESTS = """
    describe("cart", () => {
      it("breaks", () => { throw new Error("no total"); });
      it("adds", () => {});
      it.skip("waits", () => {});
      it.todo("ships");
    });
    """
each_runner = pytest.mark.parametrize("runner", SCRIPTS)


@pytest.fixture
def package(write, use, runner):
    """Write a project whose `npm test` runs a script, with these tests."""

    def create(script, **tests):
        use("npm"), use(runner)
        write({"package.json": json.dumps({"scripts": {"test": script}})})
        write({f"test/{name}.test.js": IMPORTS[runner] + text for name, text in tests.items()})

    return create


@each_runner
def test_every_test_is_reported_behind_npm(project, package, run, outcomes, runner):
    """A script's own NODE_OPTIONS and later commands do no harm, and no file is left."""
    package(f"NODE_OPTIONS=--no-warnings {SCRIPTS[runner]} && echo", a=TESTS, b="require('gone')")
    before = set(project.rglob("*"))

    result = run("npm test")

    assert outcomes(result) == {
        "test/a.test.js::cart > breaks": "failed",
        "test/a.test.js::cart > adds": "passed",
        "test/a.test.js::cart > waits": "skipped",
        "test/a.test.js::cart > ships": "skipped",
        "test/b.test.js": "failed",
    }
    assert result.runner == runner
    assert any("no total" in case.message for case in result.failures)
    assert set(project.rglob("*")) == before


@each_runner
def test_a_run_is_narrowed_although_the_script_names_paths(project, package, run, outcomes, runner):
    other = "require('fs').writeFileSync('ran', '')"
    package(f"{SCRIPTS[runner]} test/*.js", a="it('adds', () => {})", b=other)

    result = run("npm test", only=["test/a.test.js"])

    assert outcomes(result) == {"test/a.test.js::adds": "passed"}
    assert (result.narrowed, result.exit_code) == (True, 0)
    assert not (project / "ran").exists()


@each_runner
def test_a_project_without_tests_says_so(package, run, runner):
    package("")

    result = run(SCRIPTS[runner])

    assert (result.cases, result.ending) == ([], Ending.NO_TESTS)


@each_runner
def test_leaving_midway_with_exit_code_0_passes_no_later_test(package, run, runner):
    package("", a="it('leaves', () => process.exit(0)); it('later', () => { throw 1; })")

    result = run(SCRIPTS[runner])

    assert not {"leaves", "later"} & {c.name for c in result.cases or () if c.outcome == "passed"}


@pytest.mark.parametrize("runner", ["node"])
def test_the_commands_own_reporter_still_prints(package, run, outcomes, log):
    package("", a="it('adds', () => {})")

    assert outcomes(run("node --test --test-reporter tap")) == {"test/a.test.js::adds": "passed"}
    assert "ok 1 - adds" in log.read_text()
