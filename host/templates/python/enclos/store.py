"""A SQLite connection, and caches that outlast the call (need `store`).

`wit/store.wit` has the whole contract.
"""

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from typing import Any

from .database import keyed
from .host import Value, current

Paths = Iterable[str | PathLike[str]]


def attach(schema: str, key: str, sources: Paths = ()) -> bool:
    """Attaches the cache `key`, which is empty if any of the files has changed.

    False if what is written there will not outlast the call.
    """
    return current().store().attach(schema, key, [fspath(path) for path in sources])


def attach_scratch(schema: str) -> None:
    """Attaches an empty schema that ends with the call."""
    current().store().attach_scratch(schema)


def detach(schema: str) -> None:
    current().store().detach(schema)


def execute(sql: str, params: Sequence[Value] = ()) -> int:
    """Runs one statement, or several without `params`. Gives the rows changed."""
    return current().store().execute(sql, params)


def execute_many(sql: str, rows: Iterable[Sequence[Value]]) -> None:
    """Runs a statement for each row. The next use of the store reports a failure."""
    current().store().execute_many(sql, rows)


def query(sql: str, params: Sequence[Value] = ()) -> list[dict[str, Any]]:
    """All rows of one statement that only reads."""
    return keyed(current().store().query(sql, params))


def on_crash(sql: str, params: Sequence[Value] = ()) -> None:
    """Leaves a statement to be run if the call crashes or meets a limit."""
    current().store().on_crash(sql, params)


def stamps(paths: Paths) -> list[int | None]:
    """For each file, a number that changes whenever it does."""
    return current().store().stamps([fspath(path) for path in paths])
