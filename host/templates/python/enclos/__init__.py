"""Write enclos plugins in Python: a typed, documented function makes a tool."""

from .files import locate, read_text, write_file
from .host import ToolError, log, progress, query, settings
from .registry import Media, tool

__all__ = [
    "Media",
    "ToolError",
    "locate",
    "log",
    "progress",
    "query",
    "read_text",
    "settings",
    "tool",
    "write_file",
]
