"""What tools, resources and prompts can return, besides text and JSON."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Media:
    """An image or a sound. `mime_type` starts with image/ or audio/."""

    mime_type: str
    data: bytes


@dataclass(frozen=True)
class Contents:
    """A resource's contents. A tool or a prompt that embeds them gives the `uri`."""

    mime_type: str | None
    data: str | bytes
    uri: str = ""


@dataclass(frozen=True)
class Link:
    """Points to a resource."""

    uri: str
    name: str


Block = Media | Contents | Link


@dataclass(frozen=True)
class Message:
    """One message of a prompt."""

    role: Literal["user", "assistant"]
    content: str | Block
