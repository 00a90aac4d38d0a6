#!/usr/bin/env python3
"""A linker for rustc that puts side by side the functions that a start and the commonest calls use.

Linux maps a program's code 64 KiB at a time, so scattered functions make most of it resident. This
links once, watches the result serve a few calls, and links again in the order seen. It is for
x86-64 Linux, on such a machine, and needs `nm`.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import breakpoints


def requests(folder: Path) -> list[dict[str, object]]:
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "link", "version": "1"},
    }
    calls = [
        ("read_text_file", {"path": f"{folder}/note.txt"}),
        ("list_directory", {"path": str(folder)}),
        ("search_files", {"path": str(folder), "pattern": "*.txt"}),
        ("search_text", {"path": str(folder), "query": "note"}),
        ("read_query", {"query": "SELECT id, name FROM notes WHERE id = 1"}),
    ]
    return [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/list", "params": {}},
        *(
            {
                "id": number,
                "method": "tools/call",
                "params": {"name": name, "arguments": arguments},
            }
            for number, (name, arguments) in enumerate(calls * 3, start=2)
        ),
    ]


def functions_used(executable: Path, scratch: Path) -> list[str]:
    folder, database = scratch / "Notes", scratch / "notes.db"
    folder.mkdir()
    (folder / "note.txt").write_text("A note, déjà vu.\n" * 200, encoding="utf-8")
    with sqlite3.connect(database) as connection:
        connection.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, name TEXT)")
        connection.execute("INSERT INTO notes VALUES (1, 'first')")
    environment = {"HOME": str(scratch), "PATH": os.defpath}
    grants = ["--db", str(database)]
    # The compiler must not be among them.
    check = [str(executable), "check", "--dir", str(folder), *grants]
    subprocess.run(check, env=environment, check=True, stdout=subprocess.DEVNULL)

    def converse(server: subprocess.Popen[bytes]) -> None:
        assert server.stdin and server.stdout
        with server.stdin:
            for request in requests(folder):
                server.stdin.write(
                    json.dumps({"jsonrpc": "2.0", **request}).encode() + b"\n"
                )
                server.stdin.flush()
                if "id" in request:
                    reply = json.loads(server.stdout.readline())
                    if "result" not in reply or reply["result"].get("isError"):
                        raise RuntimeError(f"{request} got {reply}")
            # The server tidies up after a second's rest.
            time.sleep(1.5)

    arguments = ["serve", str(folder), *grants]
    return breakpoints.functions_run(executable, arguments, environment, converse)


def main() -> None:
    # cargo-zigbuild names its own there.
    named = os.environ.get("CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_LINKER", "cc")
    linker = [named, *sys.argv[1:]]
    # With it, Zig strips the functions' names too.
    subprocess.run([word for word in linker if word != "-Wl,--strip-debug"], check=True)
    executable = Path(linker[linker.index("-o") + 1])
    with tempfile.TemporaryDirectory() as scratch:
        names = functions_used(executable, Path(scratch))
        sections = "".join(
            f'*(".text.{name}" ".text.unlikely.{name}")\n' for name in names
        )
        script = Path(scratch, "order.ld")
        script.write_text(
            f"SECTIONS {{ .text.used : {{\n{sections}}} }} INSERT BEFORE .text;\n"
        )
        subprocess.run([*linker, f"-Wl,-T,{script}"], check=True)


if __name__ == "__main__":
    main()
