// The Inspector's CLI: no schema of a built-in tool may draw even a warning from --strict.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ENCLOS, callEveryTool, calls, workspace } from "./shared.js";

const INSPECTOR = join(import.meta.dirname, "node_modules/.bin/mcp-inspector");

function inspector(t) {
  const { folder, grants } = workspace(t);
  const config = join(folder, "inspector.json");
  const server = { command: ENCLOS, args: ["serve", ...grants, "--log", "error"] };
  writeFileSync(config, JSON.stringify({ mcpServers: { enclos: server } }));
  const env = { ...process.env, MCP_INSPECTOR_SECRET_STORE: "memory" };
  const inspect = (...args) => {
    const all = ["--cli", "--config", config, "--server", "enclos", ...args];
    const { status, stdout, stderr } = spawnSync(INSPECTOR, all, { env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
    return { result: JSON.parse(stdout), stderr };
  };
  return { folder, inspect };
}

for (const era of ["legacy", "modern"]) {
  test(`--strict finds nothing, in the ${era} era`, (t) => {
    const { folder, inspect } = inspector(t);
    const { result, stderr } = inspect("--method", "tools/list", "--strict", "--protocol-era", era);
    assert.equal(result.tools.length, calls(folder).length);
    assert.equal(stderr.replaceAll(/^\[mcp-inspector\] .*secret.*\n/gim, ""), "");
  });
}

test("every tool can be called", async (t) => {
  const { folder, inspect } = inspector(t);
  const call = (name, args) =>
    inspect("--method", "tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(args)).result;
  await callEveryTool(inspect("--method", "tools/list").result.tools, folder, call);
});
