"""The Python SDK, in both eras."""

import json
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("mode", ["legacy", "auto"]),
    pytest.mark.filterwarnings("ignore:.*(SEP-2577|deprecated)"),
]

VERSIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


def stdio(enclos: str, *args: object) -> StdioServerParameters:
    return StdioServerParameters(command=enclos, args=["serve", *map(str, args)])


async def use_the_shop(client: Client, mode: str) -> None:
    assert client.protocol_version == VERSIONS[mode]
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["read_query"].annotations.read_only_hint
    assert "write_file" not in tools

    order = await client.call_tool(
        "read_query", {"query": "select statut from commandes where id = 105"}
    )
    assert json.loads(order.content[0].text)["rows"] == [["livrée"]]
    policy = await client.call_tool("read_text_file", {"path": "politique-retours.md"})
    assert "jamais repris" in policy.content[0].text
    mistake = await client.call_tool("read_query", {"sql": "select 1"})
    assert mistake.is_error
    assert "`query`" in mistake.content[0].text


async def test_stdio(enclos, mode):
    async with Client(stdio(enclos, "--demo"), mode=mode) as client:
        await use_the_shop(client, mode)


async def test_http(demo_url, mode):
    async with Client(demo_url, mode=mode) as client:
        await use_the_shop(client, mode)


class Folders:
    """Two folders in a mount and one outside it, each with a file that holds its name."""

    def __init__(self, base: Path) -> None:
        self.mount = base / "mount"
        self.all = [self.mount / "été 100%", self.mount / "hiver", base / "dehors"]
        self.roots: list[Path] = []
        self.times_asked = 0
        for folder in self.all:
            folder.mkdir(parents=True)
            (folder / "name.txt").write_text(folder.name, encoding="utf-8")

    async def list_roots(self, context: object) -> types.ListRootsResult:
        self.times_asked += 1
        return types.ListRootsResult(
            roots=[types.Root(uri=root.as_uri()) for root in self.roots]
        )

    async def readable(self, client: Client) -> list[str]:
        paths = [str(folder / "name.txt") for folder in self.all]
        results = [
            await client.call_tool("read_text_file", {"path": path}) for path in paths
        ]
        return [result.content[0].text for result in results if not result.is_error]


async def test_roots_narrow_the_mounts_and_never_widen_them(enclos, mode, tmp_path):
    folders = Folders(tmp_path)
    summer, winter, outside = folders.all
    server = stdio(enclos, folders.mount, "--roots")
    async with Client(
        server, mode=mode, list_roots_callback=folders.list_roots
    ) as client:
        for roots, expected in [
            ([summer], ["été 100%"]),
            ([winter, outside], ["hiver"]),
            ([tmp_path], ["été 100%", "hiver"]),
            ([], []),
        ]:
            folders.roots = roots
            if mode == "legacy":
                await client.send_roots_list_changed()
            assert await folders.readable(client) == expected


async def test_a_client_without_roots_gets_the_mounts(enclos, mode, tmp_path):
    folders = Folders(tmp_path)
    async with Client(stdio(enclos, folders.mount, "--roots"), mode=mode) as client:
        assert await folders.readable(client) == ["été 100%", "hiver"]


async def test_roots_are_not_asked_for_without_the_flag(enclos, mode, tmp_path):
    folders = Folders(tmp_path)
    server = stdio(enclos, folders.mount)
    async with Client(
        server, mode=mode, list_roots_callback=folders.list_roots
    ) as client:
        assert await folders.readable(client) == ["été 100%", "hiver"]
    assert folders.times_asked == 0


async def test_a_write_waits_for_the_persons_yes(enclos, mode, tmp_path):
    note, answers, shown = tmp_path / "note.md", [False, True], []

    async def ask(context, params):
        assert not note.exists()
        shown.append(params.message)
        return types.ElicitResult(action="accept", content={"approve": answers.pop(0)})

    server = stdio(enclos, "--rw", tmp_path, "--confirm", "--no-history")
    async with Client(server, mode=mode, elicitation_callback=ask) as client:
        arguments = {"path": "note.md", "content": "oui"}
        assert (await client.call_tool("write_file", arguments)).is_error
        assert not (await client.call_tool("write_file", arguments)).is_error
    assert note.read_text() == "oui"
    assert [str(note) in message for message in shown] == [True, True]
