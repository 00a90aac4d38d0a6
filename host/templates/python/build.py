"""Builds the component, with requirements.txt installed in .venv."""

import os
import subprocess
import sys
import venv
from pathlib import Path

OUTPUT = "{{file}}"
PROJECT = Path(__file__).resolve().parent
VENV = PROJECT / ".venv"


def run(program: str, *arguments: str) -> None:
    # componentize-py finds the packages to bundle through VIRTUAL_ENV.
    environment = {**os.environ, "VIRTUAL_ENV": str(VENV)}
    command = [str(VENV / "bin" / program), *arguments]
    if status := subprocess.call(command, cwd=PROJECT, env=environment):
        sys.exit(status)


if __name__ == "__main__":
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True)
    run("pip", "install", "-q", "--disable-pip-version-check", "-r", "requirements.txt")
    world = ["--wit-path", "wit", "--world", "tool-plugin"]
    run("componentize-py", *world, "componentize", "enclos.component", "-o", OUTPUT)
