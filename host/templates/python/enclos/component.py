"""The component's entry point. Only this module knows the bindings of `wit/`."""
# mypy: disable-error-code="import-not-found"
# componentize-py makes the bindings during the build.

import importlib
import json
import traceback
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from componentize_py_types import Err
from wit_world.exports.tools import Output
from wit_world.imports import context, database, files, types

from . import host
from .host import Level, Table, ToolError, Value
from .registry import TOOLS, Media

_BATCH_ROWS = 4096
# The server bounds what one of its functions may carry.
_WRITE_BYTES = 4 << 20


class Tools:
    def describe(self) -> str:
        return json.dumps([tool.definition for tool in TOOLS.values()])

    def call(self, name: str, arguments: str) -> Any:
        host.install(_Server())
        tool = TOOLS[name]
        try:
            result = tool.function(**json.loads(arguments))
            structured = _json(result) if "outputSchema" in tool.definition else None
            return Output([] if result is None else [_content(result)], structured)
        except ToolError as error:
            message = str(error)
        except Exception as error:  # noqa: BLE001  (the model reads it, not a trap)
            traceback.print_exc()
            message = f"{type(error).__name__}: {error}"
        raise Err(message.encode(errors="backslashreplace").decode())


def _json(value: object) -> str:
    def exact(other: object) -> str:
        if isinstance(other, Decimal):
            return str(other)
        raise TypeError(f"a result cannot hold a {type(other).__name__}")

    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=exact
    )


def _content(result: object) -> Any:
    if not isinstance(result, Media):
        return types.Content_Text(result if isinstance(result, str) else _json(result))
    media = types.Media(result.mime_type, result.data)
    is_audio = result.mime_type.startswith("audio/")
    return types.Content_Audio(media) if is_audio else types.Content_Image(media)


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


class _Server:
    def mounts(self, writable_only: bool) -> list[str]:
        mounts = context.mounts()
        return [mount.path for mount in mounts if mount.writable or not writable_only]

    def databases(self) -> list[str]:
        return list(database.names())

    def query(self, name: str, sql: str, params: Sequence[Value]) -> Table:
        values = [_parameter(value) for value in params]
        table: list[Sequence[Value]] = []
        try:
            with (
                database.Connection.open(name) as connection,
                connection.query(sql, values, _BATCH_ROWS) as rows,
            ):
                while batch := rows.next():
                    table.extend([_cell(cell) for cell in row] for row in batch)
                return rows.columns(), table
        except Err as error:
            raise ToolError(error.value.value) from None

    def write(self, path: str, data: bytes) -> None:
        try:
            staged = files.StagedFile.create(path)
            for start in range(0, len(data), _WRITE_BYTES):
                staged.write(data[start : start + _WRITE_BYTES])
            files.StagedFile.commit(staged, True)
        except Err as error:
            raise ToolError(error.value.message) from None

    def settings(self) -> dict[str, Any]:
        return dict(json.loads(context.settings()))

    def progress(self, done: float, total: float | None, text: str | None) -> None:
        context.progress(float(done), None if total is None else float(total), text)

    def log(self, level: Level, message: str) -> None:
        context.log(context.Level[level.upper()], message)


importlib.import_module("tools")
