"""Questions for the person (need `ask`) and for the client's model (need `sample`).

A new question ends the call, which runs again from its start once the client has
answered. So ask before changing anything, and keep a `key` the same in each run.
"""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from . import schema
from .host import Question, ToolError, current

Fields = TypeVar("Fields")


def can_ask() -> bool:
    return current().can_ask()


def can_sample() -> bool:
    return current().can_sample()


def ask(key: str, message: str, fields: type[Fields]) -> Fields | None:
    """Shows a form with the fields of a `TypedDict`. None if the person declines."""
    answer = ask_all({key: form(message, fields)})[key]
    return cast(Fields, answer["content"]) if answer["action"] == "accept" else None


def sample(key: str, prompt: str, max_tokens: int) -> str:
    """What the client's model says to `prompt`."""
    message = {"role": "user", "content": {"type": "text", "text": prompt}}
    request = {"messages": [message], "maxTokens": max_tokens}
    content = ask_all({key: sampling(request)})[key]["content"]
    blocks = content if isinstance(content, list) else [content]
    if not (texts := [block["text"] for block in blocks if "text" in block]):
        raise ToolError("the model's answer holds no text")
    return "\n".join(texts)


def roots() -> list[str]:
    """The folders of this call's mounts that lie in the client's roots."""
    return list(ask_all({"client_roots": Question("roots")})["client_roots"])


def ask_all(questions: Mapping[str, Question]) -> dict[str, Any]:
    """Asks up to 8 in one round. Each answer is MCP's JSON, under its question's key."""
    return dict(zip(questions, current().ask(questions), strict=True))


def form(message: str, fields: type) -> Question:
    return Question("form", message, schema.of_type(fields))


def sampling(request: dict[str, Any]) -> Question:
    """`request` holds the parameters of MCP's `sampling/createMessage`."""
    return Question("sample", details=request)
