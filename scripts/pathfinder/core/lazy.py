"""Lazy exports, so that a command loads only the part of a job that it uses."""

import ast
import importlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path


def import_on_use(module_name: str) -> Callable[[str], object]:
    """Return a `__getattr__` for a module, which runs each of its `from` imports when its name is first used.

    The module writes those imports under `if TYPE_CHECKING:`, so mypy checks them and their users as usual.
    """
    module = sys.modules[module_name]

    def get_attribute(name: str) -> object:
        origin = _import_origins(module.__file__).get(name)
        if origin is None:
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        return getattr(importlib.import_module(origin), name)

    return get_attribute


@cache
def _import_origins(path: str) -> dict[str, str]:
    """Map each name that a source file imports with `from` to the module that it comes from."""
    origins = {}
    for node in ast.walk(ast.parse(Path(path).read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            for imported in node.names:
                origins[imported.name] = node.module
    return origins
