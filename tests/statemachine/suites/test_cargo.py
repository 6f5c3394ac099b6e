"""Results from the real `cargo test`."""

import os
from pathlib import Path

import pytest

from statemachine.suites import Ending

TOOLCHAINS = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
FILES = {
    "Cargo.toml": MANIFEST,
    "Makefile": "test:\n\tcargo test -q\n",
    "src/lib.rs": "/// ```\n/// shop::total();\n/// ```\npub fn total() {}\nmod cart;",
    "src/cart.rs": """
        #[cfg(test)]
        mod tests {
            #[test] fn bad() { panic!("no total") }
            #[test] #[ignore] fn later() {}
            #[test] #[should_panic] fn refuses() { panic!() }
        }
        """,
    "tests/api.rs": "#[test] fn good() {}",
}
RESULTS = {
    "src/cart.rs::cart::tests::bad": "failed",
    "src/cart.rs::cart::tests::later": "skipped",
    "src/cart.rs::cart::tests::refuses": "passed",
    "src/lib.rs::total (doc)": "passed",
    "tests/api.rs::good": "passed",
}


@pytest.fixture(autouse=True)
def cargo(use, monkeypatch):
    use("cargo")
    monkeypatch.setenv("RUSTUP_HOME", TOOLCHAINS)
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")


def test_every_test_is_reported_also_beside_a_file_that_does_not_compile(write, run, outcomes, log):
    write(FILES)
    first = run("make test")
    write({"tests/new.rs": "#[test] fn new() { shop::missing() }"})

    second = run("cargo test -- --nocapture --test-threads=1")

    assert outcomes(first) == RESULTS
    assert "no total" in first.failures[0].message
    assert outcomes(second) == {**RESULTS, "tests/new.rs": "failed"}
    assert "cannot find function `missing`" in log.read_text()
    assert '"reason"' not in log.read_text()


def test_a_run_is_narrowed(write, run, outcomes):
    write(FILES)

    result = run("make test", only=["tests/api.rs"])

    assert outcomes(result) == {"tests/api.rs::good": "passed"}
    assert (result.narrowed, result.exit_code) == (True, 0)


def test_narrowing_adds_no_member_of_the_workspace(write, run, outcomes):
    """Only the member has a library, and `cargo test` at the root leaves the member out."""
    write({"Cargo.toml": MANIFEST + '[workspace]\nmembers = ["tax"]', "tax/src/lib.rs": ""})
    write({"tax/Cargo.toml": MANIFEST.replace("shop", "tax")})
    write({"src/main.rs": "fn main() {}\n#[test] fn good() {}"})

    result = run("cargo test", only=["src/main.rs"])

    assert (outcomes(result), result.exit_code) == ({"src/main.rs::good": "passed"}, 0)


def test_leaving_midway_with_exit_code_0_gives_no_report(write, run):
    write({"Cargo.toml": MANIFEST, "src/lib.rs": "#[test] fn leaves() { std::process::exit(0) }"})

    result = run("cargo test")

    assert (result.exit_code, result.ending) == (0, Ending.CUT_SHORT)
