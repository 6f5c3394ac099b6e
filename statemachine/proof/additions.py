"""Telling that an edit to a Python test file only adds tests, which spares the proof one run."""

import ast
import re

from statemachine.proof.definitions import parse_python


def only_adds_tests(old: str, new: str) -> bool:
    """Tell whether `new` is `old` with new imports of unused names, and new tests after the old."""
    before, after = parse_python(old), parse_python(new)
    if before is None or after is None:
        return False
    words = set(re.findall(r"\w+", old))
    _drop_new_names(after, words)
    return ast.dump(before) == ast.dump(after)


def _drop_new_names(scope: ast.Module | ast.ClassDef, old_words: set[str]) -> None:
    # A test that runs before the old ones could prepare the ground for them.
    while scope.body and _is_new_test(scope.body[-1], old_words):
        scope.body.pop()
    for node in list(scope.body):
        if isinstance(node, ast.ClassDef):
            _drop_new_names(node, old_words)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [name for name in node.names if _binds(name) in {"*", *old_words}]
            if not node.names:
                scope.body.remove(node)


def _is_new_test(node: ast.stmt, old_words: set[str]) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return False
    is_fixture = any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
    return node.name.lower().startswith("test") and node.name not in old_words and not is_fixture


def _binds(name: ast.alias) -> str:
    return name.asname or name.name.partition(".")[0]
