"""Telling tests from source by their paths."""

import pytest

from statemachine.suites import is_test_file, kind_of_file

KINDS = {
    "test": "tests/test_a.py shop/tests.py a_test.go src/a.test.tsx src/a.spec.mjs test/a.js "
    "src/__tests__/a.js tests/api.rs src/test/java/CartTest.java spec/a_spec.rb",
    "support": "tests/helpers.py tests/data/a.json test/fixtures/a.js tests/common/mod.rs "
    "cart/testdata/in.txt src/__mocks__/fs.js",
    "snapshot": "src/__snapshots__/a.test.js.snap testdata/a.golden tests/snapshots/a.txt",
    "settings": "conftest.py tests/conftest.py pytest.ini jest.config.ts web/vitest.config.mts",
    "manifest": "pyproject.toml package.json Makefile web/vite.config.ts",
    "source": "src/latest.py contest/a.py shop/testing.py src/Latest.java specs/001/plan.md",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_path_tells_the_kind_of_file(kind):
    names = KINDS[kind].split()

    assert {name: kind_of_file(name) for name in names} == dict.fromkeys(names, kind)
    assert set(map(is_test_file, names)) == {kind not in ("manifest", "source")}
