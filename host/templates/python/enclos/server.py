"""The server's side of `host.py`, on the imports of `wit/`."""
# mypy: disable-error-code="import-not-found"
# componentize-py makes the bindings during the build.

import json
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from componentize_py_types import Err
from wit_world.imports import (
    client,
    context,
    database,
    files,
    history,
    store,
    toolbox,
    types,
)

from .content import Contents, Media
from .host import Level, Limits, Question, Store, Table, ToolError, Value

_BATCH_ROWS = 4096
# The server bounds what one of its functions may carry.
_PIECE_BYTES = 4 << 20


@contextmanager
def _explained() -> Iterator[None]:
    """Passes on the server's own reason for a refusal."""
    try:
        yield
    except Err as error:
        reason = getattr(error.value, "message", error.value)
        raise ToolError(getattr(reason, "value", reason)) from None


class Server:
    def mounts(self, writable_only: bool) -> list[str]:
        mounts = context.mounts()
        return [mount.path for mount in mounts if mount.writable or not writable_only]

    def databases(self) -> list[str]:
        return list(database.names())

    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table:
        with _explained(), database.Connection.open(name) as connection:
            return _drain(connection.query(sql, _parameters(params), _BATCH_ROWS))

    def tables(self, name: str) -> list[dict[str, Any]]:
        with _explained(), database.Connection.open(name) as connection:
            return list(json.loads(connection.tables()))

    def describe(self, name: str, table: str) -> dict[str, Any]:
        with _explained(), database.Connection.open(name) as connection:
            return dict(json.loads(connection.describe(table)))

    def dialect(self, name: str) -> str:
        with _explained(), database.Connection.open(name) as connection:
            return str(connection.dialect())

    @_explained()
    def write(self, path: str, data: bytes) -> None:
        staged = files.StagedFile.create(path)
        for start in range(0, len(data), _PIECE_BYTES):
            staged.write(data[start : start + _PIECE_BYTES])
        files.StagedFile.commit(staged, True)

    def settings(self) -> dict[str, Any]:
        return dict(json.loads(context.settings()))

    def limits(self) -> Limits:
        return Limits(
            max_rows=context.max_rows(),
            max_chars=context.max_chars(),
            page_bytes=context.page_bytes(),
            max_reply_chars=context.max_reply_chars(),
            max_reply_bytes=context.max_reply_bytes(),
            time_left_ms=context.time_left_ms(),
        )

    def progress(self, done: float, total: float | None, text: str | None) -> None:
        context.progress(float(done), None if total is None else float(total), text)

    def log(self, level: Level, message: str) -> None:
        context.log(context.Level[level.upper()], message)

    def can_ask(self) -> bool:
        return bool(client.can_ask())

    def can_sample(self) -> bool:
        return bool(client.can_sample())

    @_explained()
    def ask(self, questions: Mapping[str, Question]) -> list[Any]:
        asked = [(key, _question(question)) for key, question in questions.items()]
        return [json.loads(answer) for answer in client.ask(asked)]

    @_explained()
    def changes(self, path: str | None, before: str | None, limit: int) -> list[Any]:
        return list(json.loads(history.entries(path, before, limit)))

    @_explained()
    def undo(self, id: str | None) -> dict[str, Any]:
        return dict(json.loads(history.undo(id)))

    def tool_names(self) -> list[str]:
        return list(toolbox.names())

    def tool_definition(self, name: str) -> dict[str, Any] | None:
        definition = toolbox.definition(name)
        return dict(json.loads(definition)) if definition else None

    @_explained()
    def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        answer = toolbox.call(name, json.dumps(arguments))
        if answer.structured is not None:
            return json.loads(answer.structured)
        blocks = [_block(content) for content in answer.content]
        return blocks[0] if len(blocks) == 1 else blocks

    def store(self) -> Store:
        return _Store()


class _Store:
    @_explained()
    def attach(self, schema: str, key: str, sources: list[str]) -> bool:
        return bool(store.attach(schema, key, sources))

    @_explained()
    def attach_scratch(self, schema: str) -> None:
        store.attach_scratch(schema)

    @_explained()
    def detach(self, schema: str) -> None:
        store.detach(schema)

    @_explained()
    def execute(self, sql: str, params: Sequence[Value]) -> int:
        return int(store.execute(sql, _parameters(params)))

    @_explained()
    def execute_many(self, sql: str, rows: Iterable[Sequence[Value]]) -> None:
        packed = bytearray()
        for row in rows:
            packed += b"".join(map(_packed, row))
            if len(packed) >= _PIECE_BYTES:
                store.execute_many(sql, bytes(packed))
                packed.clear()
        if packed:
            store.execute_many(sql, bytes(packed))

    @_explained()
    def query(self, sql: str, params: Sequence[Value]) -> Table:
        return _drain(store.query(sql, _parameters(params), _BATCH_ROWS))

    def on_crash(self, sql: str, params: Sequence[Value]) -> None:
        store.on_crash(sql, _parameters(params))

    def stamps(self, paths: list[str]) -> list[int | None]:
        return list(store.stamps(paths))


def _question(question: Question) -> Any:
    details = json.dumps(question.details)
    if question.kind == "form":
        return client.Question_Form(client.Form(question.message, details))
    is_sample = question.kind == "sample"
    return client.Question_Sample(details) if is_sample else client.Question_Roots()


def _block(content: Any) -> object:
    value = content.value
    if isinstance(value, types.Media):
        return Media(value.mime_type, value.data)
    if isinstance(value, types.ResourceContents):
        return Contents(value.mime_type, value.body.value, value.uri)
    return json.loads(value) if isinstance(content, types.Content_Json) else value


def _drain(rows: Any) -> Table:
    table: list[Sequence[Value]] = []
    with rows:
        while batch := rows.next():
            table.extend([_cell(cell) for cell in row] for row in batch)
        return rows.columns(), table


def _packed(value: Value) -> bytes:
    match value:
        case None:
            return b"\0"
        case int() if -(2**63) <= value < 2**63:
            return struct.pack("<Bq", 1, value)
        case float():
            return struct.pack("<Bd", 2, value)
        case bytes():
            return struct.pack("<BI", 4, len(value)) + value
        case str() | int() | Decimal():
            text = str(value).encode()
            return struct.pack("<BI", 3, len(text)) + text
    raise TypeError(f"a query's parameter cannot be a {type(value).__name__}")


def _parameters(values: Sequence[Value]) -> list[Any]:
    return [_parameter(value) for value in values]


def _parameter(value: Value) -> Any:
    match value:
        case None:
            return database.Value_Null()
        case bool():
            return database.Value_Boolean(value)
        case int() if -(2**63) <= value < 2**63:
            return database.Value_Integer(value)
        case int() | Decimal():
            return database.Value_Decimal(str(value))
        case float():
            return database.Value_Real(value)
        case str():
            return database.Value_Text(value)
        case bytes():
            return database.Value_Blob(value)
    raise TypeError(f"a query's parameter cannot be a {type(value).__name__}")


def _cell(cell: Any) -> Value:
    is_decimal = isinstance(cell, database.Value_Decimal)
    return Decimal(cell.value) if is_decimal else getattr(cell, "value", None)
