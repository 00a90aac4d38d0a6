"""Write enclos plugins in Python: a typed, documented function makes a tool."""

from . import client, database, history, store, toolbox
from .content import Contents, Link, Media, Message
from .database import query
from .files import locate, read_text, write_file
from .host import ToolError, limits, log, mounts, progress, settings
from .registry import declare_settings, prompt, resource, tool

__all__ = [
    "Contents",
    "Link",
    "Media",
    "Message",
    "ToolError",
    "client",
    "database",
    "declare_settings",
    "history",
    "limits",
    "locate",
    "log",
    "mounts",
    "progress",
    "prompt",
    "query",
    "read_text",
    "resource",
    "settings",
    "store",
    "tool",
    "toolbox",
    "write_file",
]
