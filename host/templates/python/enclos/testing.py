"""Stands in for the server in unit tests. It enforces no rule: only enclos does."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import host
from .host import Level, Limits, Question, Store, Table, ToolError, Value


def install(
    *,
    mounts: Sequence[str] = (),
    databases: Mapping[str, sqlite3.Connection] | None = None,
    settings: Mapping[str, Any] | None = None,
    answers: Mapping[str, Any] | None = None,
    tools: Mapping[str, Callable[..., Any]] | None = None,
) -> None:
    """From now on, tools see these, an empty store and an empty history.

    `answers` has, by each question's key, a form's fields (None to decline) or the
    model's text. `tools` stands in for the server's other tools.
    """
    given = (dict(databases or {}), dict(settings or {}), dict(answers or {}))
    host.install(_StandIn(list(mounts), *given, dict(tools or {}), _Store()))


def _run(db: sqlite3.Connection, sql: str, params: Sequence[Value]) -> sqlite3.Cursor:
    return db.execute(sql, {str(n): value for n, value in enumerate(params, 1)})


def _table(cursor: sqlite3.Cursor) -> Table:
    return [column[0] for column in cursor.description], cursor.fetchall()


@dataclass
class _StandIn:
    directories: list[str]
    connections: dict[str, sqlite3.Connection]
    given_settings: dict[str, Any]
    answers: dict[str, Any]
    tools: dict[str, Callable[..., Any]]
    own_store: Store

    def mounts(self, writable_only: bool) -> list[str]:
        return self.directories

    def databases(self) -> list[str]:
        return list(self.connections)

    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table:
        return _table(_run(self.connections[name], sql, params))

    def tables(self, name: str) -> list[dict[str, Any]]:
        sql = "select name, type from sqlite_master where type in ('table', 'view')"
        found = sorted(self.connections[name].execute(sql))
        return [self.describe(name, table) | {"kind": kind} for table, kind in found]

    def describe(self, name: str, table: str) -> dict[str, Any]:
        _, rows = self.query(
            name, "select name, type from pragma_table_info($1)", [table]
        )
        return {"name": table, "columns": [{"name": n, "type": t} for n, t in rows]}

    def dialect(self, name: str) -> str:
        return "SQLite"

    def write(self, path: str, data: bytes) -> None:
        Path(path).write_bytes(data)

    def settings(self) -> dict[str, Any]:
        return self.given_settings

    def limits(self) -> Limits:
        return Limits(
            max_rows=50,
            max_chars=20_000,
            page_bytes=36_000,
            max_reply_chars=100_000,
            max_reply_bytes=8 << 20,
            time_left_ms=10_000,
        )

    def progress(self, done: float, total: float | None, text: str | None) -> None:
        pass

    def log(self, level: Level, message: str) -> None:
        print(f"{level}: {message}", file=sys.stderr)

    def can_ask(self) -> bool:
        return bool(self.answers)

    def can_sample(self) -> bool:
        return bool(self.answers)

    def ask(self, questions: Mapping[str, Question]) -> list[Any]:
        return [self._answer(key, question) for key, question in questions.items()]

    def _answer(self, key: str, question: Question) -> Any:
        if question.kind == "roots":
            return self.directories
        if key not in self.answers:
            raise ToolError(f"give testing.install() an answer for {key!r}")
        given = self.answers[key]
        if question.kind == "sample":
            return {"role": "assistant", "content": {"type": "text", "text": given}}
        return {"action": "decline" if given is None else "accept", "content": given}

    def changes(self, path: str | None, before: str | None, limit: int) -> list[Any]:
        return []

    def undo(self, id: str | None) -> dict[str, Any]:
        raise ToolError("there is no change to undo")

    def tool_names(self) -> list[str]:
        return list(self.tools)

    def tool_definition(self, name: str) -> dict[str, Any] | None:
        return {"name": name} if name in self.tools else None

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        return self.tools[name](**arguments)

    def store(self) -> Store:
        return self.own_store


class _Store:
    """In memory. Each cache starts empty."""

    def __init__(self) -> None:
        self.db = sqlite3.connect(":memory:", isolation_level=None)

    def __del__(self) -> None:
        self.db.close()

    def attach(self, schema: str, key: str, sources: list[str]) -> bool:
        self.attach_scratch(schema)
        return False

    def attach_scratch(self, schema: str) -> None:
        # A test may call a tool twice, on this one connection.
        if schema in [row[1] for row in self.db.execute("pragma database_list")]:
            self.detach(schema)
        self.db.execute("attach ':memory:' as ?", [schema])

    def detach(self, schema: str) -> None:
        self.db.execute("detach ?", [schema])

    def execute(self, sql: str, params: Sequence[Value]) -> int:
        try:
            _run(self.db, sql, params)
        except sqlite3.ProgrammingError:
            if params:
                raise
            self.db.executescript(sql)
        return int(self.db.execute("select changes()").fetchone()[0])

    def execute_many(self, sql: str, rows: Iterable[Sequence[Value]]) -> None:
        for row in rows:
            _run(self.db, sql, row)

    def query(self, sql: str, params: Sequence[Value]) -> Table:
        return _table(_run(self.db, sql, params))

    def on_crash(self, sql: str, params: Sequence[Value]) -> None:
        pass

    def stamps(self, paths: list[str]) -> list[int | None]:
        return [p.stat().st_mtime_ns if p.exists() else None for p in map(Path, paths)]
