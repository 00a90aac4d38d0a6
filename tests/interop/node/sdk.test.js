// The TypeScript SDK, v1 and v2, on both transports. It checks every message against its schemas.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as v1Http from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ENCLOS, callEveryTool, serveHttp, workspace } from "./shared.js";

const CLIENTS = [
  { name: "v1", sdk: { ...v1, ...v1Stdio, ...v1Http } },
  { name: "v2, by default", sdk: { ...v2, ...v2Stdio }, version: "2025-11-25" },
  { name: "v2, negotiating", sdk: { ...v2, ...v2Stdio }, version: "2026-07-28", mode: "auto" },
];

const TRANSPORTS = {
  stdio: (t, sdk, grants) => new sdk.StdioClientTransport({ command: ENCLOS, args: ["serve", ...grants] }),
  http: async (t, sdk, grants) =>
    new sdk.StreamableHTTPClientTransport(await serveHttp(t, grants, "test-token"), {
      requestInit: { headers: { Authorization: "Bearer test-token" } },
    }),
};

for (const { name, sdk, version, mode } of CLIENTS) {
  for (const [transport, open] of Object.entries(TRANSPORTS)) {
    test(`${name}, on ${transport}`, async (t) => {
      const { folder, grants } = workspace(t);
      const client = new sdk.Client({ name: "interop", version: "1" }, mode && { versionNegotiation: { mode } });
      const errors = [];
      client.onerror = (error) => errors.push(error);
      t.after(() => client.close());
      await client.connect(await open(t, sdk, grants));
      assert.equal(client.getServerVersion().name, "enclos");
      assert.equal(client.getNegotiatedProtocolVersion?.(), version);

      const call = (name, args) => client.callTool({ name, arguments: args });
      await callEveryTool((await client.listTools()).tools, folder, call);
      assert.equal((await call("read_query", { query: "delete from commandes" })).isError, true);
      await assert.rejects(call("absent", {}), { code: -32602 });
      assert.deepEqual(errors, []);
    });

    test(`${name}, on ${transport}, confirms a write`, async (t) => {
      const { folder, grants } = workspace(t);
      const options = { capabilities: { elicitation: {} }, ...(mode && { versionNegotiation: { mode } }) };
      const client = new sdk.Client({ name: "interop", version: "1" }, options);
      const [path, answers] = [join(folder, "note.md"), [false, true]];
      client.setRequestHandler(version ? "elicitation/create" : ElicitRequestSchema, ({ params }) => {
        assert.ok(params.message.includes(path) && !existsSync(path));
        return { action: "accept", content: { approve: answers.shift() } };
      });
      t.after(() => client.close());
      await client.connect(await open(t, sdk, [...grants, "--confirm"]));

      const write = () => client.callTool({ name: "write_file", arguments: { path, content: "oui" } });
      assert.equal((await write()).isError, true);
      assert.equal((await write()).isError, false);
      assert.equal(readFileSync(path, "utf8"), "oui");
    });
  }
}
