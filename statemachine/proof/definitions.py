"""Finding a test's definition in the text of its file, and telling whether it asserts anything."""

import ast
import re
import warnings
from functools import lru_cache

_ASSERTION = re.compile(
    r"assert|expect|should|raises|warns|throws|rejects|check|verify|snapshot|>>>|\bfail\w*\("
    r"|\b(?:require|t|c|is)\.(?!Run|Skip|Log|Parallel|Helper|test|skip|todo|diagnostic)\w+\("
    r"|\b(?:ok|\w*equal)\(|panic|\braise\b|\bthrow\b",
    re.IGNORECASE,
)
_NAME = r"[\w.]+"
_CONSTANT = r"(?:true|\d+|(\w+) ?(?:===?|,) ?\1)"
# Lines that hold whatever the code does, or that only record what it does.
_EMPTY = re.compile(
    "|".join(
        (
            rf"assert\w*(?:\.\w+)?!?[ (]+{_CONSTANT}\)?\s*(?:[;,#}}]|$)",
            rf"assert {_NAME} is not None\s*$(?<!\))",
            r"expect\((?:true|\d+)\)",
            r"\b(?:callable|hasattr)\(|\btypeof [\w.]+\W+function|\bor True\b",
            r"NotImplemented|not implemented|snapshot",
        )
    ),
    re.IGNORECASE,
)
_COMMENT = re.compile(r"^\s*(?:#(?!\[)|//).*", re.MULTILINE)


def find_definition(text: str, file: str, title: str) -> str | None:
    """Return the code of the test or helper called `title`. None if it is not spelt out there."""
    if file.endswith(".py"):
        return _python_functions(text).get(title)
    name = re.escape(title)
    opening = rf"""(?:\b(?:func|fn|function|void|def|fun|const) +{name}\b|["'`]{name}["'`]\s*,)"""
    found = re.search(opening, _COMMENT.sub("", text))
    return _block(found.string, found.start()) if found else None


def find_assertions(text: str, file: str, title: str) -> list[str] | None:
    """List the lines with which a test, or a helper that it calls, can tell right from wrong."""
    definition = find_definition(text, file, title)
    if definition is None:
        return None
    body = _body(definition, title)
    called = sorted(set(re.findall(r"(\w+)\(", body)) - {title})
    helpers = [_body(find_definition(text, file, name) or "", name) for name in called]
    lines = "\n".join([body, *helpers]).splitlines()
    return [line.strip() for line in lines if _ASSERTION.search(line) and not _EMPTY.search(line)]


def _body(definition: str, title: str) -> str:
    # A name such as `should_check_totals` is no assertion.
    return definition.replace(title, "", 1)


@lru_cache(maxsize=64)
def _python_functions(text: str) -> dict[str, str]:
    """Map each function's name to its code, without comments or a docstring."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    functions: dict[str, str] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if ast.get_docstring(node) is not None:
                node.body[0] = ast.Pass()
            # Methods of several classes may share a name, and are read together.
            functions[node.name] = f"{functions.get(node.name, '')}{ast.unparse(node)}\n"
    return functions


def _block(text: str, position: int) -> str:
    """Return the line at `position` and those indented under it, with the attributes above it."""
    above, rest = text[:position].split("\n"), text[position:].split("\n")
    lines = [above.pop() + rest[0]]
    depth = _indent(lines[0])
    if lines[0].lstrip()[:1] in "\"'`" and above:  # A formatter gave the title a line of its own.
        depth = _indent(above[-1])
    while above and above[-1].lstrip().startswith(("#[", "@")):
        lines.insert(0, above.pop())
    for line in rest[1:]:
        if line.strip() and _indent(line) <= depth:
            break
        lines.append(line)
    return "\n".join(lines).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
