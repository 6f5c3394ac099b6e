"""Python imports this as it starts. It waits for unittest's runner, and gives that a probe."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType


class Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        __import__("wfsm_unittest").instrument(module.TextTestRunner)


class Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_runner = name == "unittest.runner" and _HERE in sys.path
        spec = PathFinder.find_spec(name, path) if is_runner else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Loader(name, spec.loader.path)
        return spec


def _run_the_hidden_module() -> None:
    """Run the `sitecustomize` that Python would have found without this one."""
    later = sys.path[sys.path.index(_HERE) + 1 :]
    spec = PathFinder.find_spec(__name__, later)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


_HERE = os.path.dirname(__file__)
if __name__ == "sitecustomize":
    if os.environ.get("WFSM_PROBE") == os.path.dirname(_HERE):
        sys.meta_path.insert(0, Finder())
    _run_the_hidden_module()
