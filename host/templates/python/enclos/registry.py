"""The decorators, and what they have seen."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from . import schema

Need = Literal[
    "read", "write", "database", "history", "store", "tools", "ask", "sample"
]
Function = TypeVar("Function", bound=Callable[..., Any])
Settings = TypeVar("Settings")
# From an argument's name and what was typed so far, to the values that fit.
Complete = Callable[[str, str], Sequence[str]]
# From a cursor, to {"resources": [{"uri": ..., "name": ...}], "nextCursor": ...}.
Page = Callable[[str | None], Mapping[str, Any]]


@dataclass(frozen=True)
class Item:
    definition: dict[str, Any]
    function: Callable[..., Any]
    complete: Complete | None = None
    page: Page | None = None


TOOLS: dict[str, Item] = {}
RESOURCES: dict[str, Item] = {}
PROMPTS: dict[str, Item] = {}
ABOUT: dict[str, Any] = {}


def clear() -> None:
    for declared in (TOOLS, RESOURCES, PROMPTS, ABOUT):
        declared.clear()


def tool(
    *,
    needs: Sequence[Need] = (),
    wants: Sequence[Need] = (),
    name: str | None = None,
    title: str | None = None,
    takes_turns: bool = False,
    idempotent: bool = False,
    additive: bool = False,
) -> Callable[[Function], Function]:
    """Makes a function a tool, which gets only what it `needs` or `wants`.

    The docstring is the description. `Annotated[T, "text"]` describes an argument, and
    one with a default is optional. It may return text, `Media`, `Link`, `Contents`, a
    list of those, a `TypedDict` for a structured result, or anything that fits JSON.

    One that `takes_turns` never runs at the same time as another that does.
    `idempotent` and `additive` are hints about a tool that writes.
    """

    def register(function: Function) -> Function:
        result = typing.get_type_hints(function).get("return")
        hints = {"destructiveHint": not additive, "idempotentHint": idempotent}
        definition = _common(function, needs, wants, name, title) | {
            "inputSchema": schema.of_parameters(function),
            "outputSchema": schema.of_type(result)
            if typing.is_typeddict(result)
            else None,
            "annotations": hints if "write" in (*needs, *wants) else None,
            "takesTurns": takes_turns or None,
        }
        _add(TOOLS, "tools", Item(_without_none(definition), function))
        return function

    return register


def resource(
    uri: str,
    *,
    mime_type: str | None = None,
    list: Page | None = None,
    complete: Complete | None = None,
    with_tool: str | None = None,
    needs: Sequence[Need] = (),
    wants: Sequence[Need] = (),
    name: str | None = None,
    title: str | None = None,
) -> Callable[[Function], Function]:
    """Makes a function of the URI's `{variables}` a resource.

    It returns text, bytes or `Contents`. It is withdrawn whenever `with_tool` is.
    """

    def register(function: Function) -> Function:
        definition = _common(function, needs, wants, name, title) | {
            "uriTemplate" if "{" in uri else "uri": uri,
            "mimeType": mime_type,
            "listable": True if list else None,
            "withTool": with_tool,
        }
        item = Item(_without_none(definition), function, complete, list)
        _add(RESOURCES, "resources", item)
        return function

    return register


def prompt(
    *,
    complete: Complete | None = None,
    needs: Sequence[Need] = (),
    wants: Sequence[Need] = (),
    name: str | None = None,
    title: str | None = None,
) -> Callable[[Function], Function]:
    """Makes a function of strings a prompt. It returns text or a list of `Message`."""

    def register(function: Function) -> Function:
        fields = schema.of_parameters(function)
        arguments = [
            _without_none({"name": key, "description": field.get("description")})
            | {"required": key in fields["required"]}
            for key, field in fields["properties"].items()
        ]
        definition = _without_none(_common(function, needs, wants, name, title))
        item = Item(definition | {"arguments": arguments}, function, complete)
        _add(PROMPTS, "prompts", item)
        return function

    return register


def declare_settings(fields: type[Settings]) -> type[Settings]:
    """Has the server check the operator's settings against a `TypedDict`."""
    ABOUT["settings"] = schema.of_type(fields)
    return fields


def _common(
    function: Callable[..., Any],
    needs: Sequence[Need],
    wants: Sequence[Need],
    name: str | None,
    title: str | None,
) -> dict[str, Any]:
    name, description = name or function.__name__, inspect.getdoc(function)
    known = typing.get_args(Need)
    for given in (needs, wants):
        if any(need not in known for need in given):
            raise ValueError(
                f"{given!r} of {name} must be a list of {', '.join(known)}"
            )
    if not description:
        raise TypeError(f"give {name} a docstring: it is what the model reads")
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"a call has its instance to itself: drop `async` from {name}")
    return {
        "name": name,
        "title": title,
        "description": description,
        "needs": list(needs),
        "wants": list(wants) or None,
    }


def _without_none(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _add(declared: dict[str, Item], kind: str, item: Item) -> None:
    name = item.definition["name"]
    if declared.setdefault(name, item) is not item:
        raise ValueError(f"two {kind} are named {name}")
