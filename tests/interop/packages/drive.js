// Drives an installed package with the TypeScript SDK's client, on an empty cache:
//     node drive.js npm FOLDER        a project that has installed it
//     node drive.js bundle FOLDER     an unpacked bundle
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [way, installed] = process.argv.slice(2);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "enclos-package-")));
const [docs, ...writable] = ["l'été", "out one", "out two"].map((name) => join(scratch, name));
[docs, ...writable].forEach((folder) => mkdirSync(folder));
writeFileSync(join(docs, "note.md"), "Prix : 5 €");

function settings(read_only, writable) {
  if (way === "npm") {
    const grants = [...read_only, ...writable.flatMap((folder) => ["--rw", folder])];
    return { command: "npx", args: ["--offline", "enclos", "serve", ...grants], cwd: installed };
  }
  const manifest = JSON.parse(readFileSync(join(installed, "manifest.json"), "utf8"));
  const userConfig = { ...(read_only.length && { read_only }), ...(writable.length && { writable }) };
  return getMcpConfigForManifest({ manifest, extensionPath: installed, systemDirs: {}, userConfig, pathSeparator: "/" });
}

async function withServer(read_only, writable, work) {
  const client = new Client({ name: "packages", version: "1" });
  const env = { ...process.env, XDG_CACHE_HOME: join(scratch, "cache"), XDG_STATE_HOME: join(scratch, "state") };
  await client.connect(new StdioClientTransport({ ...(await settings(read_only, writable)), env }));
  await work((name, args) => client.callTool({ name, arguments: args }), client);
  await client.close();
}

await withServer([docs], writable, async (call) => {
  assert.equal((await call("read_text_file", { path: "note.md" })).content[0].text, "Prix : 5 €");
  assert.equal((await call("run_script", { code: "6 * 7" })).content[0].text, "42");
  for (const folder of [docs, ...writable]) {
    const reply = await call("write_file", { path: join(folder, "new.md"), content: "x" });
    assert.equal(reply.isError ?? false, folder === docs, reply.content[0].text);
  }
});
await withServer([docs], [], async (_, client) => {
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert(names.includes("read_text_file") && !names.includes("write_file"), names.join());
});
rmSync(scratch, { recursive: true });
