"""Runs one script of calls against the reference server and enclos, and compares the results.

Each server has its own copy of the files. A call's result is its reply and what it changed on disk.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from calls import CALLS, FILES, LINKS, Call

HERE = Path(__file__).resolve().parent
REFERENCE = HERE / "node_modules/.bin/mcp-server-filesystem"
MIGRATION = HERE.parents[2] / "docs/migration.md"
# The two copies are made at different instants, so only a date's shape can agree.
INSTANT = re.compile(r"\w{3} \w{3} \d\d \d{4} \d\d:\d\d:\d\d")


class Server:
    def __init__(self, command: list[str], home: Path) -> None:
        self.root = home / "root"
        for name, contents in FILES.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(contents)
        for name, target in LINKS.items():
            (self.root / name).symlink_to(target)
        self.process = subprocess.Popen(
            [*command, str(self.root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={
                **os.environ,
                "HOME": str(home),
                "XDG_STATE_HOME": str(home / "state"),
                "TZ": "UTC",
            },
        )
        client = {"name": "compare", "version": "1"}
        self.request(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo=client,
        )
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        print(
            json.dumps({"jsonrpc": "2.0", **message}),
            file=self.process.stdin,
            flush=True,
        )

    def request(self, method: str, **params: Any) -> Any:
        self.send(id=1, method=method, params=params)
        for line in self.process.stdout or ():
            if "id" in (message := json.loads(line)):
                return message["result"]
        raise SystemExit(f"{self.process.args!r} exited")

    def tools(self) -> dict[str, Any]:
        return {tool["name"]: tool for tool in self.request("tools/list")["tools"]}

    def disk(self) -> set[tuple[str, str]]:
        def describe(path: Path) -> str:
            if path.is_symlink():
                return f"link to {path.readlink()}"
            return "directory" if path.is_dir() else repr(path.read_bytes())

        return {
            (str(path.relative_to(self.root)), describe(path))
            for path in self.root.rglob("*")
        }

    def result(self, call: Call) -> dict[str, Any]:
        before = self.disk()
        arguments = json.loads(
            json.dumps(call.arguments).replace("ROOT", str(self.root))
        )
        reply = self.request("tools/call", name=call.tool, arguments=arguments)
        content = json.dumps(reply["content"], sort_keys=True).replace(
            str(self.root), "ROOT"
        )
        return {
            "reply": "an error"
            if reply.get("isError")
            else INSTANT.sub("INSTANT", content),
            "changes": sorted(before ^ self.disk()),
        }

    def close(self) -> None:
        self.process.communicate(timeout=30)


def tool_errors(reference: Server, enclos: Server) -> list[str]:
    errors = []
    ours = enclos.tools()
    for name, theirs in reference.tools().items():
        if name not in ours:
            errors.append(f"{name} is missing")
            continue
        wanted, offered = theirs["inputSchema"], ours[name]["inputSchema"]
        if not wanted["properties"].keys() <= offered["properties"].keys():
            errors.append(f"{name} lacks an argument")
        if set(wanted.get("required", [])) != set(offered.get("required", [])):
            errors.append(f"{name} requires other arguments")
        if (
            theirs["annotations"]["readOnlyHint"]
            != ours[name]["annotations"]["readOnlyHint"]
        ):
            errors.append(f"{name} has another readOnlyHint")
    return errors


def call_errors(reference: Server, enclos: Server) -> list[str]:
    errors = []
    migration = MIGRATION.read_text(encoding="utf-8")
    for call in CALLS:
        theirs, ours = reference.result(call), enclos.result(call)
        if call.differs is None and theirs != ours:
            errors.append(f"{call}\n  reference: {theirs}\n  enclos:    {ours}")
        elif call.differs is not None and theirs == ours:
            errors.append(f"{call} no longer differs")
        elif call.differs is not None and f"| {call.differs} |" not in migration:
            errors.append(f"{MIGRATION.name} has no row {call.differs!r}")
    return errors


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        homes = Path(scratch).resolve()
        reference = Server([str(REFERENCE)], homes / "reference")
        enclos = Server([os.environ["ENCLOS"], "serve", "--rw"], homes / "enclos")
        errors = tool_errors(reference, enclos) + call_errors(reference, enclos)
        reference.close()
        enclos.close()
    for error in errors:
        print(error)
    deliberate = sum(call.differs is not None for call in CALLS)
    print(
        f"{len(CALLS)} calls, {deliberate} deliberate differences, {len(errors)} errors"
    )
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
