"""Builds the component, with requirements.txt installed in .venv.

After the first build, only the project's files are replaced in it, unless `--full` is
given or a package is new. Each call then imports the project's modules anew.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from enclos import bundle
from enclos.snapshot import LIBRARY_COPY

OUTPUT = "{{file}}"
PROJECT = Path(__file__).resolve().parent
VENV = PROJECT / ".venv"
WORK = PROJECT / ".build"
SNAPSHOT = WORK / "snapshot.wasm"


def run(program: str, *arguments: str | Path) -> None:
    # componentize-py finds the packages through VIRTUAL_ENV.
    environment = {**os.environ, "VIRTUAL_ENV": str(VENV)}
    command = [VENV / "bin" / program, *arguments]
    if status := subprocess.call(command, cwd=PROJECT, env=environment):
        sys.exit(status)


def install(full: bool) -> None:
    wanted, installed = (PROJECT / "requirements.txt").read_bytes(), VENV / "installed"
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True)
    if full or not installed.exists() or installed.read_bytes() != wanted:
        quietly = ["-q", "--disable-pip-version-check"]
        run("pip", "install", *quietly, "-r", "requirements.txt")
        installed.write_bytes(wanted)


def take_snapshot(project: bundle.Files) -> None:
    """Starts the interpreter, imports the project and saves the memory."""
    print("Building the interpreter's snapshot", file=sys.stderr)
    shutil.rmtree(WORK, ignore_errors=True)
    for name, data in project.items():
        path = WORK / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    world = ["--wit-path", "wit", "--world", "described-plugin", "--quiet"]
    entry = ["componentize", "enclos.component", "--python-path"]
    run("componentize-py", *world, *entry, WORK / "project", "-o", SNAPSHOT)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def build(full: bool) -> None:
    install(full)
    project = bundle.project_files(PROJECT)
    packages = bundle.package_files(PROJECT, next(VENV.glob("lib/*/site-packages")))
    helper = [data for name, data in project.items() if name.startswith("enclos/")]
    wit = [path.read_bytes() for path in sorted(PROJECT.glob("wit/*.wit"))]
    now = {
        "base": digest(packages, bundle.foreign_imports(project), helper, wit),
        "project": digest(project),
    }
    record = WORK / "snapshot.json"
    then = json.loads(record.read_text()) if record.exists() and not full else {}
    if then.get("base") != now["base"]:
        take_snapshot(project)
        record.write_text(json.dumps(then := now))

    is_edited = then != now
    library = bundle.files_in(WORK / "project" / LIBRARY_COPY)
    section = bundle.section(project, packages, library, is_edited)
    # In one step, for a server that watches the file.
    (WORK / "new").write_bytes(SNAPSHOT.read_bytes() + section)
    (WORK / "new").replace(PROJECT / OUTPUT)
    advice = " Before you share it, build with --full." if is_edited else ""
    print(f"Wrote {OUTPUT}.{advice}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="take a new snapshot")
    build(parser.parse_args().full)
