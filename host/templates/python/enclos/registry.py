"""The `tool` decorator, and the tools that it has seen."""

import inspect
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from . import schema

Need = Literal["read", "write", "database"]
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Media:
    """An image or a sound to return. `mime_type` starts with image/ or audio/."""

    mime_type: str
    data: bytes


@dataclass(frozen=True)
class Tool:
    definition: dict[str, Any]
    function: Callable[..., Any]


TOOLS: dict[str, Tool] = {}


def tool(*, needs: Sequence[Need] = ()) -> Callable[[Function], Function]:
    """Makes a function a tool, which gets only what it `needs`.

    The docstring is the description. `Annotated[T, "text"]` describes an argument, and
    one with a default is optional. It may return text, `Media`, a `TypedDict` for a
    structured result, or anything else that fits JSON.
    """
    known = typing.get_args(Need)
    if any(need not in known for need in needs):
        raise ValueError(f"needs must be a list of {', '.join(known)}, not {needs!r}")

    def register(function: Function) -> Function:
        name = function.__name__
        if name in TOOLS:
            raise ValueError(f"two tools are named {name}")
        TOOLS[name] = Tool(_define(function) | {"needs": list(needs)}, function)
        return function

    return register


def _define(function: Callable[..., Any]) -> dict[str, Any]:
    name, description = function.__name__, inspect.getdoc(function)
    if not description:
        raise TypeError(f"give {name} a docstring: it is what the model reads")
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"a call has its instance to itself: drop `async` from {name}")
    hints = typing.get_type_hints(function, include_extras=True)
    result = hints.pop("return", None)
    required = []
    for key, parameter in inspect.signature(function).parameters.items():
        by_name = (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if key not in hints or parameter.kind not in by_name:
            raise TypeError(f"{key} of {name} must be a named parameter with a type")
        if parameter.default is parameter.empty:
            required.append(key)
    definition = {
        "name": name,
        "description": description,
        "inputSchema": schema.of_fields(hints, required),
    }
    if typing.is_typeddict(result):
        definition["outputSchema"] = schema.of_type(result)
    return definition
