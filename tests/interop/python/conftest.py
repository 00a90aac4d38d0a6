import os
import re
import subprocess
from collections.abc import Iterator

import pytest


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
def enclos() -> str:
    return os.environ["ENCLOS"]


@pytest.fixture
def demo_url(enclos: str) -> Iterator[str]:
    """The demo shop, served over HTTP."""
    command = [enclos, "serve", "--demo", "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            lines = (re.search(r"listening on (\S+)", line) for line in server.stderr)
            yield next(filter(None, lines))[1]
        finally:
            server.terminate()
