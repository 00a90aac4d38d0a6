"""Google's ADK: a real agent and runner, with a script in place of the model."""

import json
import runpy
from typing import Any

import anyio
import pytest
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools.mcp_tool import McpToolset, StdioConnectionParams
from google.genai import types
from mcp import StdioServerParameters

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings(r"ignore:\[EXPERIMENTAL\]")]

ORDER = "select c.statut, p.categorie from commandes c join produits p on p.id = c.produit_id where c.id = 105"


class Script(BaseLlm):
    """Makes the given calls one by one, and notes the tools that ADK declares to it."""

    model: str = "script"
    calls: list[tuple[str, dict[str, Any]]]
    declared: list[str] | None = None

    async def generate_content_async(self, llm_request, stream=False):
        tools = llm_request.config.tools
        self.declared = sorted(
            function.name for tool in tools for function in tool.function_declarations
        )
        part = types.Part(text="Done.")
        if self.calls:
            name, args = self.calls.pop(0)
            part = types.Part.from_function_call(name=name, args=args)
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


async def play(script: Script, *toolsets: McpToolset) -> list[tuple[bool, str]]:
    """For each call, whether it failed, and its text."""
    async with InMemoryRunner(
        LlmAgent(name="desk", model=script, tools=list(toolsets))
    ) as runner:
        events = await runner.run_debug("Can order 105 be returned?", quiet=True)
    responses = [
        answer.response for event in events for answer in event.get_function_responses()
    ]
    return [
        (response["isError"], response["content"][0]["text"]) for response in responses
    ]


def toolset(enclos: str, args: list[str], **options: Any) -> McpToolset:
    server = StdioServerParameters(command=enclos, args=["serve", "--demo", *args])
    return McpToolset(
        connection_params=StdioConnectionParams(server_params=server), **options
    )


async def test_the_shop_scenario_with_two_servers(enclos):
    shop = toolset(
        enclos, ["--timeout", "2s"], tool_filter=["list_tables", "read_query"]
    )
    # ADK puts the underscore after the prefix.
    documents = toolset(enclos, ["--tools", "*_document*"], tool_name_prefix="docs")
    product = "select count(*) from " + ", ".join(f"commandes t{n}" for n in range(7))
    script = Script(
        calls=[
            ("read_query", {"query": ORDER}),
            ("docs_search_documents", {"query": "sur-mesure"}),
            ("docs_read_document", {"path": "politique-retours.md"}),
            (
                "read_query",
                {"query": "update commandes set statut = 'annulée' where id = 105"},
            ),
            ("docs_read_document", {"path": "../.env"}),
            ("read_query", {"query": product}),
            ("read_query", {"query": ORDER}),
        ]
    )
    order, search, policy, update, secret, runaway, order_again = await play(
        script, shop, documents
    )

    assert script.declared == [
        "docs_list_documents",
        "docs_read_document",
        "docs_search_documents",
        "list_tables",
        "read_query",
    ]
    assert json.loads(order[1])["rows"] == [["livrée", "sur-mesure"]]
    assert "politique-retours.md" in search[1]
    assert "jamais repris" in policy[1]
    assert [failed for failed, _ in (update, secret, runaway)] == [True, True, True]
    assert "PAYMENT_KEY" not in secret[1]
    assert order_again == order


async def test_the_snippet_from_client_config_runs(enclos, tmp_path, monkeypatch):
    folder = tmp_path / 'l\'été "chaud" \\N{x} 🌻'
    folder.mkdir()
    (folder / "note.md").write_text("déjà payé", encoding="utf-8")
    (tmp_path / "empty.db").touch()
    monkeypatch.setenv("SHOP", str(tmp_path / "empty.db"))
    command = [
        enclos,
        "client-config",
        "adk",
        folder.name,
        "--rw",
        ".",
        "--db",
        "env:SHOP",
    ]
    (tmp_path / "snippet.py").write_bytes(
        (await anyio.run_process(command, cwd=tmp_path)).stdout
    )
    snippet = runpy.run_path(str(tmp_path / "snippet.py"))

    script = Script(calls=[("read_text_file", {"path": str(folder / "note.md")})])
    assert await play(script, snippet["enclos"]) == [(False, "déjà payé")]
    assert {"edit_file", "read_document", "read_query"} <= set(script.declared)


async def test_the_http_snippet_runs(enclos, demo_url, tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "unused")
    command = [enclos, "client-config", "adk", "--http", demo_url, "--token-env=MINE"]
    (tmp_path / "snippet.py").write_bytes((await anyio.run_process(command)).stdout)
    snippet = runpy.run_path(str(tmp_path / "snippet.py"))

    [(failed, tables)] = await play(
        Script(calls=[("list_tables", {})]), snippet["enclos"]
    )
    assert not failed
    assert "commandes" in tables
