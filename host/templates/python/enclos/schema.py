"""Derives JSON Schemas that every MCP client accepts from type hints."""

import inspect
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal

Schema = dict[str, Any]

_SCALARS = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
}


def of_parameters(function: Callable[..., Any]) -> Schema:
    hints = typing.get_type_hints(function, include_extras=True)
    hints.pop("return", None)
    required = []
    for key, parameter in inspect.signature(function).parameters.items():
        by_name = (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if key not in hints or parameter.kind not in by_name:
            name = function.__name__
            raise TypeError(f"{key} of {name} must be a named parameter with a type")
        if parameter.default is parameter.empty:
            required.append(key)
    return of_fields(hints, required)


def of_fields(hints: Mapping[str, Any], required: Collection[str]) -> Schema:
    return {
        "type": "object",
        "properties": {name: of_type(hint) for name, hint in hints.items()},
        "required": [name for name in hints if name in required],
        "additionalProperties": False,
    }


def of_type(hint: Any) -> Schema:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        schema = of_type(parts[0])
        for note in parts[1:]:
            schema |= {"description": note} if isinstance(note, str) else note
        return schema
    if origin in (typing.Required, typing.NotRequired):
        return of_type(parts[0])
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [of_type(part) for part in parts]}
    if origin is Literal and len({type(part) for part in parts}) == 1:
        return of_type(type(parts[0])) | {"enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": of_type(parts[0])}
    if origin is dict and parts[0] is str:
        return {"type": "object", "additionalProperties": of_type(parts[1])}
    if typing.is_typeddict(hint):
        hints = typing.get_type_hints(hint, include_extras=True)
        return of_fields(hints, hint.__required_keys__)
    if hint is Any:
        return {}
    if hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    raise TypeError(
        f"{hint} has no JSON form; use str, int, float, bool, Literal, list[T], "
        "dict[str, T], a TypedDict or a union"
    )
