"""The server's other tools (need `tools`). See `wit/toolbox.wit`."""

from typing import Any

from .host import current


def names() -> list[str]:
    return current().tool_names()


def definition(name: str) -> dict[str, Any] | None:
    """A tool as `tools/list` has it."""
    return current().tool_definition(name)


def call(name: str, /, **arguments: Any) -> Any:
    """Gives a tool's structured result, or its one block, or a list of its blocks."""
    return current().call_tool(name, arguments)
