"""Stands in for the server in unit tests. It enforces no rule: only enclos does."""

import sqlite3
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import host
from .host import Level, Table, Value


def install(
    *,
    mounts: Sequence[str] = (),
    databases: Mapping[str, sqlite3.Connection] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """From now on, tools see these directories, databases and settings."""
    host.install(_StandIn(list(mounts), dict(databases or {}), dict(settings or {})))


@dataclass
class _StandIn:
    directories: list[str]
    connections: dict[str, sqlite3.Connection]
    given_settings: dict[str, Any]

    def mounts(self, writable_only: bool) -> list[str]:
        return self.directories

    def databases(self) -> list[str]:
        return list(self.connections)

    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table:
        numbered = {str(number): value for number, value in enumerate(params, 1)}
        cursor = self.connections[name].execute(sql, numbered)
        return [column[0] for column in cursor.description], cursor.fetchall()

    def write(self, path: str, data: bytes) -> None:
        Path(path).write_bytes(data)

    def settings(self) -> dict[str, Any]:
        return self.given_settings

    def progress(self, done: float, total: float | None, text: str | None) -> None:
        pass

    def log(self, level: Level, message: str) -> None:
        print(f"{level}: {message}", file=sys.stderr)
