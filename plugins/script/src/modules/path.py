"""The part of `os.path` that works on names alone."""

from pathlib import Path

sep = "/"


def isabs(path: str | Path) -> bool:
    return str(path).startswith("/") or str(path)[1:3] == ":/"


def join(first: str | Path, *others: str | Path) -> str:
    path = str(first)
    for other in others:
        if isabs(other) or not path:
            path = str(other)
        else:
            path += str(other) if path.endswith("/") else f"/{other}"
    return path


def split(path: str | Path) -> tuple[str, str]:
    before, slash, name = str(path).rpartition("/")
    return before.rstrip("/") or before + slash, name


def dirname(path: str | Path) -> str:
    return split(path)[0]


def basename(path: str | Path) -> str:
    return split(path)[1]


def splitext(path: str | Path) -> tuple[str, str]:
    if "." not in basename(path).lstrip("."):
        return str(path), ""
    stem, dot, extension = str(path).rpartition(".")
    return stem, dot + extension


def _names(path: str | Path) -> list[str]:
    names = []
    for name in str(path).split("/"):
        if name == ".." and names and names[-1] != "..":
            names.pop()
        elif name not in ("", ".") and not (name == ".." and isabs(path)):
            names.append(name)
    return names


def normpath(path: str | Path) -> str:
    return ("/" if str(path).startswith("/") else "") + "/".join(_names(path)) or "."


def relpath(path: str | Path, start: str | Path = ".") -> str:
    if isabs(path) != isabs(start):
        raise ValueError(
            "a script has no working directory: give two absolute paths, or neither"
        )
    target, base = _names(path), _names(start)
    shared = 0
    while shared < min(len(target), len(base)) and target[shared] == base[shared]:
        shared += 1
    return "/".join([".."] * (len(base) - shared) + target[shared:]) or "."
