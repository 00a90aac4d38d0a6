"""Read-only SQL. `database` may be left out wherever the call holds only one."""

from collections.abc import Sequence
from typing import Any

from .host import Table, ToolError, Value, current


def names() -> list[str]:
    return current().databases()


def query(
    sql: str, params: Sequence[Value] = (), database: str | None = None
) -> list[dict[str, Any]]:
    """All rows of one reading statement, with `params` bound to $1, $2 and so on."""
    return keyed(current().query(_chosen(database), sql, params))


def tables(database: str | None = None) -> list[dict[str, Any]]:
    """The tables and views with their columns, as `wit/database.wit` describes."""
    return current().tables(_chosen(database))


def describe(table: str, database: str | None = None) -> dict[str, Any]:
    """One table, with its keys and indexes."""
    return current().describe(_chosen(database), table)


def dialect(database: str | None = None) -> str:
    """The SQL that it speaks, such as "SQLite"."""
    return current().dialect(_chosen(database))


def keyed(table: Table) -> list[dict[str, Any]]:
    columns, rows = table
    for column in columns:
        if columns.count(column) > 1:
            raise ToolError(f"two columns are named {column}; rename one with AS")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _chosen(database: str | None) -> str:
    choices = names() if database is None else [database]
    if not choices:
        raise ToolError('no database is granted; declare needs=["database"]')
    if len(choices) > 1:
        raise ToolError(f"name one of the databases: {', '.join(choices)}")
    return choices[0]
