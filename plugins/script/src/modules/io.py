"""A text buffer, for `csv` to read from or write to."""

from typing import Any


class StringIO:
    def __init__(self, text: str = "", newline: str | None = None) -> None:
        self._pieces = [text]

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return len(text)

    def getvalue(self) -> str:
        return "".join(self._pieces)

    def __iter__(self) -> Any:
        lines = self.getvalue().split("\n")
        last = lines.pop()
        return iter([line + "\n" for line in lines] + ([last] if last else []))

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *raised: object) -> None:
        pass
