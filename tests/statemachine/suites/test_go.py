"""Results from the real `go test`."""

import os
from pathlib import Path

import pytest

# Compiling Go's standard library takes a while, so the tests share a cache that outlasts them.
CACHE = os.environ.get("GOCACHE") or str(Path.home() / ".cache/go-build")
FILES = {
    "go.mod": "module example.test/shop\ngo 1.19\n",
    "Makefile": "test:\n\tgo test -failfast ./...\n",
    "cart/a_test.go": """
        package cart
        import "testing"
        func TestBad(t *testing.T) { t.Error("no total") }
        func TestLater(t *testing.T) { t.Skip() }
        """,
    "cart/b_test.go": """
        package cart
        import "testing"
        func TestRows(t *testing.T) { t.Run("one row", func(t *testing.T) {}) }
        """,
}


@pytest.fixture(autouse=True)
def go(use, monkeypatch):
    use("go")
    monkeypatch.setenv("GOCACHE", CACHE)
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.setenv("GOPROXY", "off")


def test_every_test_is_reported_and_the_log_is_text(write, run, outcomes, log):
    """A package that does not compile is a failure of its test files."""
    write({**FILES, "tax/tax_test.go": "package tax\nvar _ = missing\n"})

    result = run("make test", timeout=600)

    assert outcomes(result) == {
        "cart/a_test.go::TestBad": "failed",
        "cart/a_test.go::TestLater": "skipped",
        "cart/b_test.go::TestRows": "passed",
        "cart/b_test.go::TestRows[one_row]": "passed",
        "tax/tax_test.go": "failed",
    }
    assert "a_test.go:4: no total\n--- FAIL: TestBad" in log.read_text()
    assert "undefined: missing" in log.read_text()
    assert '"Action"' not in log.read_text()


def test_a_run_is_narrowed(write, run, outcomes):
    write(FILES)

    result = run("make test", only=["cart/b_test.go"], timeout=600)

    assert {case.base_id for case in result.cases} == {"cart/b_test.go::TestRows"}
    assert (result.narrowed, result.exit_code) == (True, 0)


def test_other_go_commands_print_what_they_always_do(write, run, log):
    write(FILES)

    result = run("go list ./...")

    assert (result.cases, log.read_text()) == (None, "example.test/shop/cart\n")
