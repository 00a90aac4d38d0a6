# ruff: noqa: F821 (builtins.rs has _digest)
"""SHA-256 and MD5. Text is hashed as UTF-8."""


class _Hash:
    def __init__(self, name: str, data: bytes | str) -> None:
        self.name = name
        self._pieces = []
        self.update(data)

    def update(self, data: bytes | str) -> None:
        self._pieces.append(data.encode() if isinstance(data, str) else data)

    def digest(self) -> bytes:
        return _digest(self.name, b"".join(self._pieces))

    def hexdigest(self) -> str:
        return self.digest().hex()


def sha256(data: bytes | str = b"") -> _Hash:
    return _Hash("sha256", data)


def md5(data: bytes | str = b"") -> _Hash:
    return _Hash("md5", data)
