"""The changes that calls have made (need `history`). See `wit/history.wit`."""

from typing import Any

from .host import current


def entries(
    path: str | None = None, before: str | None = None, limit: int = 100
) -> list[dict[str, Any]]:
    """Newest first: those that touch `path`, and are older than the entry `before`."""
    return current().changes(path, before, limit)


def undo(id: str | None = None) -> dict[str, Any]:
    """Takes back one entry, by default the latest that still stands, and gives it."""
    return current().undo(id)
