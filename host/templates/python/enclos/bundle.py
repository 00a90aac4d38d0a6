"""Chooses the files that the component carries. It runs in `build.py`."""

import ast
import json
import sys
import tomllib
from fnmatch import fnmatch
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from .snapshot import ABOUT, EDITED, LIBRARY, PACKAGES, PROJECT

# Contents by relative path.
Files = dict[str, bytes]

_BUILD_TOOLS = ("componentize-py", "pip", "setuptools")
_NATIVE = (".so", ".pyd", ".dylib", ".dll")


def files_in(folder: Path, exclude: list[str] | None = None) -> Files:
    """All but hidden files, bytecode and virtual environments."""
    files, pending = {}, [folder]
    while pending:
        for path in pending.pop().iterdir():
            name = path.relative_to(folder).as_posix()
            if path.name.startswith(".") or path.name == "__pycache__":
                continue
            if any(fnmatch(name, pattern) for pattern in exclude or ()):
                continue
            if path.is_file():
                files[name] = path.read_bytes()
            elif path.is_dir() and not (path / "pyvenv.cfg").exists():
                pending.append(path)
    return dict(sorted(files.items()))


def _manifest(project: Path) -> dict[str, Any]:
    return tomllib.loads((project / "pyproject.toml").read_text("utf-8-sig"))


def project_files(project: Path) -> Files:
    manifest = _manifest(project)
    keys = ("name", "version", "description")
    about = json.dumps({key: manifest["project"].get(key) for key in keys})
    files = files_in(project, manifest["tool"]["enclos"]["exclude"])
    return files | {ABOUT: about.encode()}


def package_files(project: Path, site_packages: Path) -> Files:
    """Exits if a package needs native code."""

    def plain(name: str) -> str:
        return name.lower().replace("_", "-")

    optional = _manifest(project)["tool"]["enclos"]["works-without-native-code"]
    files, refused = {}, []
    for package in distributions(path=[str(site_packages)]):
        if plain(package.name) in _BUILD_TOOLS:
            continue
        paths = [path for path in package.files or () if path.parts[0] != ".."]
        native = [
            p for p in paths if p.suffix in _NATIVE and "wasm32-wasi" not in p.name
        ]
        if native and plain(package.name) not in map(plain, optional):
            refused.append(f"  {package.name} {package.version} ({native[0]})")
        for path in set(paths) - set(native):
            if path.suffix != ".pyc":
                files[path.as_posix()] = path.read_binary()
    if refused:
        sys.exit(
            "These packages have native code, which cannot run in a component:\n"
            + "\n".join(sorted(refused))
            + "\nhelp: drop what needs them from requirements.txt and delete .venv, or"
            " list those that can do without under `works-without-native-code` in"
            " pyproject.toml"
        )
    return dict(sorted(files.items()))


def foreign_imports(project: Files) -> list[str]:
    """What the project imports from packages. Exits on a syntax error."""
    names: set[str] = set()
    for name, source in project.items():
        try:
            nodes = ast.walk(ast.parse(source, name)) if name.endswith(".py") else ()
        except SyntaxError as error:
            sys.exit(f"{name}:{error.lineno}: {error.msg}")
        for node in nodes:
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    own = {name.split("/")[0].removesuffix(".py") for name in project}
    known = own | sys.stdlib_module_names
    return sorted(name for name in names if name.split(".")[0] not in known)


def section(project: Files, packages: Files, library: Files, is_edited: bool) -> bytes:
    """The custom section that `wit/context.wit` describes."""
    folders = {
        PROJECT: project | ({EDITED: b""} if is_edited else {}),
        PACKAGES: packages,
        LIBRARY: library,
    }
    parts = [b"enclos:files"]
    for folder, files in folders.items():
        for name, data in files.items():
            parts += [f"{folder}/{name}".encode(), data]
    return b"\0" + _counted(b"".join(map(_counted, parts)))


def _counted(data: bytes) -> bytes:
    """After its length in LEB128."""
    length, prefix = len(data), bytearray()
    while length > 0x7F:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + data
