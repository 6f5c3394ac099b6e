"""Finding a test's definition in the text of its file, and telling whether it asserts anything."""

import ast
import re
import warnings
from bisect import bisect
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import accumulate

MAX_LINE = 500  # What is read of one line.

_ASSERTION = re.compile(
    r"assert(?!ionError)|expect\w*\s*[({]|\.should\b|raises|warns|throws|rejects|deprecated_call|match_lines"
    r"|snapshot\(|>>>|\bfail\w*\(|\b(?:ok|\w*equal)\(|panic|\braise\b|\bthrow\b"
    r"|\b(?:require|t|c|is)\.(?!Run|Skip|Log|Parallel|Helper|test|todo|diagnostic)\w+\(",
    re.IGNORECASE,
)
# A helper from elsewhere that is given the test's handle, as in Go's `golden.Compare(t, got)`.
_TAKES_THE_TEST = re.compile(r"^(?:\w{1,80}\.)?([A-Z]\w{0,80})\(t, ")
_CONSTANT = r"(?:true|\d+|(\w+) ?(?:===?|,) ?\1)"
# Assertions that hold whatever the code does, or as soon as a name exists.
_IDLE = re.compile(
    rf"assert\w{{0,9}}(?:\.\w+)?!?[ (]{{1,2}}{_CONSTANT}\)?\s*(?:[;,#}}]|$)|expect\((?:true|\d+)\)"
    r"|assert(?:True)?[ (](?:callable|hasattr)\(|\btypeof [\w.]+\W{1,20}function|\bor True\b"
    r"""|assert(?:In\(| )["'](?:def|class) \w+\(?["'](?: in|,) """,
    re.IGNORECASE,
)
# Assertions that almost any value satisfies.
_FAINT = re.compile(
    r"assert (?!.*(?:==| and )).* is not None$|(?:self\.)?assertIsNotNone\("
    r"|assert isinstance\((?!.*(?:==| and )).*, \(?(?:(?:int|float|str|list|dict|bool)\W{0,3})+\)$"
    r"|expect\(.*\)\.(?:toBeDefined|not\.toBe(?:Null|Undefined))\(\);?$"
)
_RECORDING = re.compile(
    r"toMatch\w{0,20}Snapshot|== snapshot\b|\bsnapshot(?: ==|\.assert)|(?:assert|\bt)\.snapshot"
    r"|assert_\w{0,20}snapshot!"
)
# The owner and the name in `patch('a.owner.name')`, or in `patch.object(a.owner, 'name')`.
_MOCKED = re.compile(
    r"\b(?:patch(?:\.object)?|setattr)\('?(?:\w{1,80}\.){0,20}(\w{1,80})(?:\.|, ')(\w+)'"
)
_CATCHES_ALL = re.compile(r"AssertionError|\b(?:Base)?Exception\b|^$")
_DECLARATION = re.compile(
    r"\b(?:func(?: \([^()\n]{1,100}\))?|fn|function|void|def|fun|const) (?P<name>\w+)"
    r"|(?:\b(?:it|test|specify)(?:\.\w+){0,3}|\))\(\s*(?P<q>[\"'`])(?P<title>.{1,300}?)(?P=q)\s*,"
)
_OPENS_A_TEST = re.compile(r"\s*(?:(?:async )?def test|func Test(?!Main)|(?:it|test)\()")
_COMMENT = re.compile(r"^[ \t]*(?:#(?!\[)|//).*", re.MULTILINE)


def find_definition(text: str, file: str, title: str) -> str | None:
    """Return the code of the test or helper called `title`. None if it is not spelt out there."""
    return (_python_functions if file.endswith(".py") else _indented_blocks)(text).get(title)


def find_assertions(code: str, title: str, helper: Callable[[str], str | None]) -> list[str]:
    """List the lines with which a test, or a helper that it calls, can tell right from wrong."""
    bodies, seen = [_body(code, title)], {title}
    for body in bodies:  # Grows by the helpers that each body calls.
        called = sorted(set(re.findall(r"\b(\w+)\(", body)) - seen)
        seen.update(called)
        bodies += [_body(found, name) for name in called if (found := helper(name))]

    def can_fail(line: str) -> bool:
        is_handed_on = not all(map(helper, _TAKES_THE_TEST.findall(line)))
        return bool(is_handed_on or _ASSERTION.search(line)) and not _IDLE.search(line)

    lines = (line.strip()[:MAX_LINE] for body in bodies for line in body.splitlines())
    return list(filter(can_fail, lines))


def outside_tests(text: str) -> str:
    """Return what a file's tests share, such as its tables, fixtures and helpers."""
    shared, depth = [], None
    for line in filter(str.strip, text.splitlines()):
        if depth is None or _indent(line) <= depth:
            depth = _indent(line) if _OPENS_A_TEST.match(line) else None
        if depth is None:
            shared.append(line)
    return "\n".join(shared)


def is_faint(assertion: str) -> bool:
    """Tell whether a line asks only that there is a value, or that it is of a built-in type."""
    return _FAINT.match(assertion) is not None


def is_recording(assertion: str) -> bool:
    """Tell whether a line compares with a snapshot, which the code itself may have written."""
    return _RECORDING.search(assertion) is not None


def mocks_called(code: str) -> set[str]:
    """Return the functions that a Python test replaces with mocks, and then calls itself."""
    return {name for owner, name in _MOCKED.findall(code) if f"{owner}.{name}(" in code}


def parse_python(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _body(definition: str, title: str) -> str:
    # A name such as `should_check_totals` is no assertion.
    return definition.replace(title, "", 1)


@lru_cache(maxsize=64)
def _python_functions(text: str) -> dict[str, str]:
    """Map each function's name to its code, less comments, docstring and what cannot fail."""
    if (module := parse_python(text)) is None:
        return {}
    for node in ast.walk(module):
        if isinstance(node, ast.Try) and any(map(_swallows_failures, node.handlers)):
            node.body = [ast.Pass()]
    functions: dict[str, str] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if ast.get_docstring(node) is not None:
                node.body[0] = ast.Pass()
            # Methods of several classes may share a name, and are read together.
            functions[node.name] = f"{functions.get(node.name, '')}{ast.unparse(node)}\n"
    return functions


def _swallows_failures(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else ""
    reacts = any(_ASSERTION.search(ast.unparse(statement)) for statement in handler.body)
    return bool(_CATCHES_ALL.search(caught)) and not reacts


@lru_cache(maxsize=64)
def _indented_blocks(text: str) -> dict[str, str]:
    """Map each function's name, and each test's title, to its code, less comments."""
    code = _COMMENT.sub("", text)
    lines = code.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    block = cache(partial(_block, lines))
    blocks: dict[str, str] = {}
    for found in _DECLARATION.finditer(code):
        name = found["name"] or found["title"].replace("\\", "")
        blocks.setdefault(name, block(bisect(starts, found.start()) - 1))
    return blocks


def _block(lines: list[str], first: int) -> str:
    """Return a line and those indented under it, with the attributes above it."""
    depth, end = _indent(lines[first]), first + 1
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > depth):
        end += 1
    while first and lines[first - 1].lstrip().startswith(("#[", "@")):
        first -= 1
    return "\n".join(lines[first:end]).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
