"""The component's entry point: the exports of `wit/`."""
# mypy: disable-error-code="import-not-found"
# componentize-py makes the bindings during the build.

import functools
import json
import os
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any

from componentize_py_types import Err
from wit_world.exports import prompts, tools
from wit_world.imports import context, types

from . import host, registry, snapshot
from .content import Block, Contents, Link, Media, Message
from .registry import PROMPTS, RESOURCES, TOOLS, Item
from .server import Server


class About:
    def describe(self) -> str:
        _start()
        about = json.loads(context.bundled_file(f"{snapshot.PROJECT}/{snapshot.ABOUT}"))
        return json.dumps(about | registry.ABOUT)


class Tools:
    def describe(self) -> str:
        return _describe(TOOLS)

    def call(self, name: str, arguments: str) -> Any:
        with _call():
            tool = TOOLS[name]
            result = tool.function(**json.loads(arguments))
            structured = _json(result) if "outputSchema" in tool.definition else None
            return tools.Output([_content(part) for part in _parts(result)], structured)


class Resources:
    def describe(self) -> str:
        return _describe(RESOURCES)

    def page(self, name: str, cursor: str | None) -> str:
        with _call():
            if not (page := RESOURCES[name].page):
                raise host.ToolError("this resource cannot be listed")
            return _json({key: v for key, v in page(cursor).items() if v is not None})

    def read(self, name: str, uri: str, variables: str) -> list[Any]:
        with _call():
            resource = RESOURCES[name]
            result = resource.function(**json.loads(variables))
            if not isinstance(result, Contents):
                data = result if isinstance(result, str | bytes) else _json(result)
                result = Contents(None, data)
            mime_type = result.mime_type or resource.definition.get("mimeType")
            return [_contents(Contents(mime_type, result.data, uri))]

    def complete(self, name: str, argument: str, typed: str) -> list[str]:
        return _complete(RESOURCES, name, argument, typed)


class Prompts:
    def describe(self) -> str:
        return _describe(PROMPTS)

    def get(self, name: str, arguments: str) -> list[Any]:
        with _call():
            result = PROMPTS[name].function(**json.loads(arguments))
            messages = [Message("user", result)] if isinstance(result, str) else result
            return [
                prompts.Message(prompts.Role[each.role.upper()], _content(each.content))
                for each in messages
            ]

    def complete(self, name: str, argument: str, typed: str) -> list[str]:
        return _complete(PROMPTS, name, argument, typed)


@functools.cache
def _start() -> None:
    """Brings the snapshot up to date with the files and with this call."""
    if context.bundled_file(f"{snapshot.PROJECT}/{snapshot.EDITED}") is not None:
        snapshot.import_project_again()
    host.install(Server())
    tempfile.tempdir = os.environ["TMPDIR"]
    # If the mount has gone, the tool's own file operations will say so.
    with suppress(OSError, IndexError):
        os.chdir(host.mounts()[0])


@contextmanager
def _call() -> Iterator[None]:
    _start()
    try:
        yield
        return
    except host.ToolError as error:
        message = str(error)
    except (Exception, SystemExit) as error:  # noqa: BLE001  (the model reads it)
        traceback.print_exc()
        message = f"{type(error).__name__}: {error}"
    raise Err(message.encode(errors="backslashreplace").decode())


def _describe(items: Mapping[str, Item]) -> str:
    _start()
    return json.dumps([item.definition for item in items.values()])


def _complete(items: Mapping[str, Item], name: str, key: str, typed: str) -> list[str]:
    with _call():
        complete = items[name].complete
        return [str(value) for value in complete(key, typed)] if complete else []


def _json(value: object) -> str:
    def exact(other: object) -> str:
        if isinstance(other, Decimal):
            return str(other)
        raise TypeError(f"a result cannot hold a {type(other).__name__}")

    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=exact
    )


def _parts(result: object) -> list[object]:
    if isinstance(result, list) and any(isinstance(part, Block) for part in result):
        return result
    return [] if result is None else [result]


def _content(part: object) -> Any:
    match part:
        case Media(mime_type, data) if mime_type.startswith("audio/"):
            return types.Content_Audio(types.Media(mime_type, data))
        case Media(mime_type, data):
            return types.Content_Image(types.Media(mime_type, data))
        case Contents():
            return types.Content_Embedded(_contents(part))
        case Link(uri, name):
            link = {"type": "resource_link", "uri": uri, "name": name}
            return types.Content_Json(_json(link))
    return types.Content_Text(part if isinstance(part, str) else _json(part))


def _contents(contents: Contents) -> Any:
    data = contents.data
    body = types.Body_Text(data) if isinstance(data, str) else types.Body_Blob(data)
    return types.ResourceContents(contents.uri, contents.mime_type, body)


snapshot.take()
