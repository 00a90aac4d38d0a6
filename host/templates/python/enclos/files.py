"""Paths relative to the mounts. `open` and `pathlib` work on what `locate` gives."""

from pathlib import Path

from .host import ToolError, current


def locate(path: str) -> Path:
    """The existing file or directory at `path`: absolute, or relative to any mount."""
    mounts = current().mounts(writable_only=False)
    if not mounts:
        raise ToolError('no directory is granted; declare needs=["read"]')
    places = dict.fromkeys(Path(mount, path) for mount in mounts)
    found = [place for place in places if place.exists()]
    if not found:
        raise ToolError(f"{path} was not found in {', '.join(mounts)}")
    return _only(path, found)


def read_text(path: str, encoding: str = "utf-8-sig") -> str:
    """A file's text."""
    try:
        return locate(path).read_bytes().decode(encoding)
    except UnicodeDecodeError:
        raise ToolError(f"{path} is not text in {encoding}") from None


def write_file(path: str, data: str | bytes) -> Path:
    """Creates or replaces a file in one step: a call that is cut off leaves nothing."""
    mounts = current().mounts(writable_only=True)
    if not mounts:
        raise ToolError('no writable directory is granted; declare needs=["write"]')
    place = _only(path, list(dict.fromkeys(Path(mount, path) for mount in mounts)))
    current().write(str(place), data.encode() if isinstance(data, str) else data)
    return place


def _only(path: str, places: list[Path]) -> Path:
    if len(places) > 1:
        choices = ", ".join(map(str, places))
        raise ToolError(f"{path} could be in several places. Give one: {choices}")
    return places[0]
