"""Telling that an edit to Python source is to its comments, types or imports, and not its logic."""

import ast

from statemachine.proof.definitions import parse_python

_FOR_TYPE_CHECKERS = ("TypeVar", "ParamSpec", "TypeVarTuple")
_CASTS = ("cast", "t.cast", "typing.cast")


def keeps_the_logic(name: str, old: str, new: str) -> bool:
    """Tell whether two versions of a file do the same, so that no test could tell them apart."""
    if name.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts")):
        return True
    if not (name.endswith(".py") and old and new):
        return False
    # What a package imports is also what it offers.
    exports = name.endswith("__init__.py")
    try:
        logic = _logic(old, exports=exports)
        return logic is not None and logic == _logic(new, exports=exports)
    except RecursionError:
        return False


def _logic(text: str, *, exports: bool) -> tuple[str, set[str]] | None:
    """Return the code that runs, and the imports that it uses, wherever they stand."""
    if (module := parse_python(text)) is None:
        return None
    stripper = _Stripper()
    stripper.visit(module)
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    imports = {line for name, line in stripper.imports if name in used or name == "*" or exports}
    return ast.dump(module), imports


class _Stripper(ast.NodeTransformer):
    """Takes out docstrings, whatever is there for a type checker, and imports, which it lists."""

    def __init__(self) -> None:
        self.imports: list[tuple[str, str]] = []  # Each name, and the statement that binds it.

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in list(node.names):
            node.names = [alias]
            self.imports.append((alias.asname or alias.name.partition(".")[0], ast.unparse(node)))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        if node.module not in ("__future__", "typing", "typing_extensions"):
            self.visit_Import(node)

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        if _last_name(node.test) != "TYPE_CHECKING":
            return self.generic_visit(node)
        node.body = []
        self.generic_visit(node)
        return node.orelse

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        maker = _last_name(node.value.func) if isinstance(node.value, ast.Call) else ""
        is_for_types = maker in _FOR_TYPE_CHECKERS or _last_name(node.targets[0]) == "TYPE_CHECKING"
        return None if is_for_types else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        if _last_name(node.annotation) == "TypeAlias":
            return None
        # A bare annotation stays, as a name: in a dataclass it is a field.
        return self.generic_visit(ast.Assign([node.target], node.value or ast.Constant(...)))

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST | None:
        node.returns = None
        is_overload = "overload" in map(_last_name, node.decorator_list)
        return None if is_overload else self.generic_visit(node)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST | None:
        return self.visit_FunctionDef(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_cast = _last_name(node.func) == "cast" and len(node.args) == 2
        return node.args[1] if is_cast and ast.unparse(node.func) in _CASTS else node


def _last_name(node: ast.expr) -> str:
    """Return `b` for the expression `b` or `a.b`, and nothing for any other."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
