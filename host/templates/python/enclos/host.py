"""What a call can ask of the server, or of its stand-in during a test."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, Protocol

Value = bool | int | float | Decimal | str | bytes | None
Level = Literal["debug", "info", "warning", "error"]
Table = tuple[list[str], list[Sequence[Value]]]


class ToolError(Exception):
    """Fails the call. The model reads the message, so say how to do better."""


class Host(Protocol):
    def mounts(self, writable_only: bool) -> list[str]: ...
    def databases(self) -> list[str]: ...
    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table: ...
    def write(self, path: str, data: bytes) -> None: ...
    def settings(self) -> dict[str, Any]: ...
    def progress(self, done: float, total: float | None, text: str | None) -> None: ...
    def log(self, level: Level, message: str) -> None: ...


_installed: Host | None = None


def install(host: Host) -> None:
    global _installed
    _installed = host


def current() -> Host:
    if _installed is None:
        raise RuntimeError("use this inside a tool, or after enclos.testing.install()")
    return _installed


def query(
    sql: str, params: Sequence[Value] = (), database: str | None = None
) -> list[dict[str, Any]]:
    """All rows of one reading statement, with `params` bound to $1, $2 and so on.

    `database` may be left out if the call holds only one.
    """
    if database is None:
        names = current().databases()
        if not names:
            raise ToolError('no database is granted; declare needs=["database"]')
        if len(names) > 1:
            raise ToolError(f"name one of the databases: {', '.join(names)}")
        database = names[0]
    columns, rows = current().query(database, sql, params)
    for column in columns:
        if columns.count(column) > 1:
            raise ToolError(f"two columns are named {column}; rename one with AS")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def settings() -> dict[str, Any]:
    """The plugin's `settings` from the configuration file."""
    return current().settings()


def progress(
    done: float, total: float | None = None, message: str | None = None
) -> None:
    """Tells the client how far the call is. `done` must grow with each report."""
    current().progress(done, total, message)


def log(level: Level, message: str) -> None:
    """Writes a line to the server's log, and to the client if it asked for logs."""
    current().log(level, message)
