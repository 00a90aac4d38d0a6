"""What the interpreter imports during the build, and so need not import in a call.

Any other module is imported when it is needed, from the files that the component
carries. They are at the paths where componentize-py has them during the build.
"""

import ast
import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from . import registry

PROJECT, PACKAGES, LIBRARY = "/0", "/1", "/python"
# In the project's folder.
ABOUT, EDITED, LIBRARY_COPY = ".about.json", ".edited", ".library"

# The standard library imports these late, in everyday functions.
_COMMON = (
    "_strptime encodings.ascii encodings.cp437 encodings.cp1252 encodings.latin_1"
    " encodings.utf_8_sig encodings.utf_16 encodings.utf_16_be encodings.utf_16_le"
    " linecache tokenize unicodedata"
)
_NO_USE = ("__pycache__", "ensurepip", "idlelib", "test", "tkinter", "turtledemo")


def take() -> None:
    sys.dont_write_bytecode = True
    for name in [*_COMMON.split(), "tools"]:
        importlib.import_module(name)
    seen: set[str] = set()
    while unseen := _own_modules().keys() - seen:
        seen |= unseen
        for name in unseen:
            for late in _imports(ast.parse(_own_modules()[name].read_bytes())):
                importlib.import_module(late)
    _copy_library(Path(LIBRARY), Path(PROJECT, LIBRARY_COPY))


def import_project_again() -> None:
    for name in _own_modules():
        del sys.modules[name]
    registry.clear()
    importlib.import_module("tools")


def _own_modules() -> dict[str, Path]:
    files = {
        name: getattr(m, "__file__", None) for name, m in list(sys.modules.items())
    }
    return {
        name: Path(file)
        for name, file in files.items()
        if file and file.startswith(f"{PROJECT}/") and name.split(".")[0] != "enclos"
    }


def _imports(node: ast.AST) -> Iterator[str]:
    """Those in functions too, but not those under `if` or `try`, which may be absent."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
    elif not isinstance(node, ast.If | ast.Try):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child)


def _copy_library(source: Path, copy: Path) -> None:
    """Only from in here can `build.py` get the interpreter's own library."""
    copy.mkdir()
    for entry in os.scandir(source):
        if entry.is_dir() and entry.name not in _NO_USE:
            _copy_library(source / entry.name, copy / entry.name)
        elif entry.name.endswith((".py", ".json")):
            (copy / entry.name).write_bytes((source / entry.name).read_bytes())
