"""What a call can ask of the server, or of its stand-in during a test."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol, TypedDict

Value = bool | int | float | Decimal | str | bytes | None
Level = Literal["debug", "info", "warning", "error"]
Table = tuple[list[str], list[Sequence[Value]]]


class ToolError(Exception):
    """Fails the call. The model reads the message, so say how to do better."""


@dataclass(frozen=True)
class Question:
    kind: Literal["form", "sample", "roots"]
    message: str = ""
    # A form's schema, or the parameters of MCP's `sampling/createMessage`.
    details: dict[str, Any] | None = None


class Limits(TypedDict):
    max_rows: int
    max_chars: int
    page_bytes: int
    max_reply_chars: int
    max_reply_bytes: int
    time_left_ms: int


class Store(Protocol):
    def attach(self, schema: str, key: str, sources: list[str]) -> bool: ...
    def attach_scratch(self, schema: str) -> None: ...
    def detach(self, schema: str) -> None: ...
    def execute(self, sql: str, params: Sequence[Value]) -> int: ...
    def execute_many(self, sql: str, rows: Iterable[Sequence[Value]]) -> None: ...
    def query(self, sql: str, params: Sequence[Value]) -> Table: ...
    def on_crash(self, sql: str, params: Sequence[Value]) -> None: ...
    def stamps(self, paths: list[str]) -> list[int | None]: ...


class Host(Protocol):
    def mounts(self, writable_only: bool) -> list[str]: ...
    def databases(self) -> list[str]: ...
    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table: ...
    def tables(self, name: str) -> list[dict[str, Any]]: ...
    def describe(self, name: str, table: str) -> dict[str, Any]: ...
    def dialect(self, name: str) -> str: ...
    def write(self, path: str, data: bytes) -> None: ...
    def settings(self) -> dict[str, Any]: ...
    def limits(self) -> Limits: ...
    def progress(self, done: float, total: float | None, text: str | None) -> None: ...
    def log(self, level: Level, message: str) -> None: ...
    def can_ask(self) -> bool: ...
    def can_sample(self) -> bool: ...
    def ask(self, questions: Mapping[str, Question]) -> list[Any]: ...
    def changes(
        self, path: str | None, before: str | None, limit: int
    ) -> list[Any]: ...
    def undo(self, id: str | None) -> dict[str, Any]: ...
    def tool_names(self) -> list[str]: ...
    def tool_definition(self, name: str) -> dict[str, Any] | None: ...
    def call_tool(self, name: str, arguments: dict[str, Any]) -> Any: ...
    def store(self) -> Store: ...


_installed: Host | None = None


def install(host: Host) -> None:
    global _installed
    _installed = host


def current() -> Host:
    if _installed is None:
        raise RuntimeError("use this inside a tool, or after enclos.testing.install()")
    return _installed


def mounts(*, writable_only: bool = False) -> list[str]:
    """The directories that this call holds, in the operator's order."""
    return current().mounts(writable_only)


def limits() -> Limits:
    """How much the operator wants in a reply, and how long the call may still take."""
    return current().limits()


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
