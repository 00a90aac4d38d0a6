"""The files that both servers start with, and the calls that both get, in order."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any

FRENCH = "Prix : 5 €, déjà payé"
PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)

FILES: dict[str, bytes] = {
    "lines.txt": "".join(f"line {number}\n" for number in range(1, 31)).encode(),
    "Open.txt": b"x\ny",
    "empty.txt": b"",
    "utf8.txt": f"{FRENCH} 😀\n".encode(),
    "top.py": b"def f():\n    if x:\n        y = 1\n",
    "src/app.py": b"print(1)\n",
    "src/deep/Retours.MD": b"x" * 1152,
    "src/deep/util.py": b"#" * 3000,
    "src/dist/out.js": b"",
    "media/a.png": PNG,
    "media/a.wav": b"RIFF\0\0\0\0WAVE",
    "media/data.bin": b"\0\1\2",
    "media/png.jpg": PNG,
    "odd/.env": b"TOKEN=1\n",
    "odd/a.svg": b"<svg/>",
    "odd/1252.txt": FRENCH.encode("cp1252"),
    "odd/bom.txt": FRENCH.encode("utf-8-sig"),
    "odd/crlf.txt": b"one\r\ntwo\r\nthree",
    "odd/long.txt": b"a line of a long file\n" * 2000,
    "odd/twice.txt": b"same\nsame\n",
    "odd/.vscode/tasks.json": b"{}",
    "links/target.txt": b"x" * 50,
}
LINKS = {"links/link": "target.txt"}


@dataclass(frozen=True)
class Call:
    """`differs` is the row of docs/migration.md that explains why the results are not the same."""

    tool: str
    arguments: dict[str, Any]
    differs: str | None


def call(tool: str, differs: str | None = None, **arguments: Any) -> Call:
    return Call(tool, arguments, differs)


def edit(
    path: str, *pairs: tuple[str, str], differs: str | None = None, **more: Any
) -> Call:
    edits = [{"oldText": old, "newText": new} for old, new in pairs]
    return call("edit_file", differs, path=path, edits=edits, **more)


# ROOT stands for the allowed directory.
CALLS = [
    call("list_allowed_directories"),
    call("read_text_file", path="ROOT/lines.txt"),
    call("read_file", path="utf8.txt"),
    call("read_text_file", path="~/root/src/../Open.txt"),
    call("read_text_file", path="empty.txt"),
    call("read_text_file", path="odd/crlf.txt"),
    *(call("read_text_file", path="lines.txt", head=count) for count in (0, 1, 30, 99)),
    *(call("read_text_file", path="Open.txt", tail=count) for count in (0, 1, 99)),
    call("read_text_file", path="lines.txt", head=1, tail=1),
    call("read_text_file", path="missing.txt"),
    call("read_text_file", path="src"),
    call("read_text_file", path="ROOT/../outside.txt"),
    call("read_multiple_files", paths=["Open.txt", "ROOT/src/app.py", "empty.txt"]),
    call("read_multiple_files", paths=[]),
    *(
        call("read_media_file", path=f"media/{name}")
        for name in ("a.png", "a.wav", "data.bin")
    ),
    *(
        call("list_directory", path=path)
        for path in (".", "ROOT/src", "links", "lines.txt")
    ),
    *(call("list_directory_with_sizes", path=path) for path in (".", "src/deep")),
    call("list_directory_with_sizes", path="media", sortBy="size"),
    call("directory_tree", path="src"),
    call("directory_tree", path="src", excludePatterns=["dist", "**/*.py"]),
    call("search_files", path=".", pattern="**/*.py"),
    call("search_files", path=".", pattern="src/*"),
    call(
        "search_files",
        path="src",
        pattern="**/*.{js,py}",
        excludePatterns=["**/deep/**"],
    ),
    call("search_files", path=".", pattern="*.rs"),
    call("get_file_info", path="lines.txt"),
    call("get_file_info", path="src"),
    call("create_directory", path="new/deep"),
    call("create_directory", path="new/deep"),
    *(
        call(tool, path="new/deep")
        for tool in ("list_directory", "list_directory_with_sizes", "directory_tree")
    ),
    call("write_file", path="new/a.txt", content=f"{FRENCH}\r\n"),
    call("write_file", path="ROOT/new/a.txt", content="again"),
    call("write_file", path="ROOT/../outside.txt", content=""),
    call("move_file", source="new/a.txt", destination="new/deep/b.txt"),
    call("move_file", source="new", destination="moved"),
    call("move_file", source="Open.txt", destination="lines.txt"),
    edit("lines.txt", ("line 15\n", "half\n```\n"), dryRun=True),
    edit("lines.txt", ("line 1\n", ""), ("line 30", "the end")),
    edit("lines.txt", ("line 10\n", "ten\n"), ("line 19\n", "nineteen\n")),
    edit("lines.txt", ("ten\n", "10\n"), ("absent", "")),
    edit("lines.txt"),
    edit("Open.txt", ("y", "z")),
    edit("Open.txt", ("x\nz", "")),
    edit("src/app.py", ("  print(1)  ", "  print(2)")),
    # From here on, every call differs on purpose.
    call("read_text_file", "Other encodings", path="odd/1252.txt"),
    call("read_text_file", "Other encodings", path="odd/bom.txt"),
    call("read_text_file", "Binary files", path="media/a.png"),
    call("read_text_file", "Long results", path="odd/long.txt"),
    call("read_text_file", "Head and tail", path="lines.txt", tail=1),
    call("read_text_file", "Head and tail", path="odd/crlf.txt", head=1),
    call("read_text_file", "Head and tail", path="odd/crlf.txt", tail=2),
    call("read_text_file", "Bad arguments", path="lines.txt", lines=3),
    call("read_text_file", "Bad arguments", path="lines.txt", head=-1),
    call("read_text_file", "Bare names", path="util.py"),
    call("read_text_file", "Secrets", path="odd/.env"),
    call("list_directory", "Secrets", path="odd"),
    call(
        "write_file", "Files that run code", path="odd/.vscode/tasks.json", content=""
    ),
    call("read_multiple_files", "Error texts", paths=["empty.txt", "missing.txt"]),
    call("read_media_file", "Media types", path="media/png.jpg"),
    call("read_media_file", "Pictures", path="odd/a.svg"),
    call("search_files", "Patterns", path=".", pattern="*.py"),
    call("search_files", "Patterns", path=".", pattern="**/*retour*"),
    call(
        "search_files",
        "Exclusions",
        path=".",
        pattern="**/*.js",
        excludePatterns=["dist"],
    ),
    call("directory_tree", "Exclusions", path="src", excludePatterns=["*.py"]),
    call("list_directory_with_sizes", "Links", path="links"),
    call("move_file", "Links", source="links/link", destination="links/moved"),
    call("write_file", "Missing directories", path="absent/a.txt", content=""),
    call("write_file", "Writes that ruin a file", path="media/a.png", content="text"),
    edit("odd/crlf.txt", ("two", "2"), differs="Edited bytes"),
    edit("odd/1252.txt", ("Prix", "Total"), differs="Edited bytes"),
    edit("odd/twice.txt", ("same", "other"), differs="Unclear edits"),
    edit("utf8.txt", ("", "start"), differs="Unclear edits"),
    edit("top.py", ("if x:\n    y = 1", "if z:\n    y = 2"), differs="Indentation"),
]
