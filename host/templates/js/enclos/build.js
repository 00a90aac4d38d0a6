// Builds the component. After the first time it only replaces the code that the component carries,
// unless `--full` is given. Each call then runs that code from its start.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bundle, inJco } from "./bundle.js";

const { values, positionals } = parseArgs({
  options: { full: { type: "boolean" } },
  allowPositionals: true,
});
const [output] = positionals;
const [SNAPSHOT, RECORD] = [".build/snapshot.wasm", ".build/snapshot.json"];

const read = (path) => fs.readFileSync(path, "utf8");
const digest = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** Starts the engine, runs the code and saves the memory. */
function takeSnapshot(code) {
  console.error("Building the engine's snapshot");
  fs.rmSync(".build", { recursive: true, force: true });
  fs.mkdirSync(".build");
  const entry = `const CODE = ${JSON.stringify(code)};\n${read("enclos/component.js")}`;
  fs.writeFileSync(".build/component.js", entry);
  // Without `--bundle`, jco leaves `wit/` alone.
  const jco = [fileURLToPath(inJco("jco.js")), "componentize", ".build/component.js"];
  const world = ["--wit", "wit", "--world-name", "described-plugin"];
  const options = ["--disable", "http", "fetch-event", "--out", SNAPSHOT];
  execFileSync(process.execPath, [...jco, ...world, ...options], { stdio: [0, "ignore", 2] });
}

/** After its length in LEB128. */
function counted(data) {
  const [bytes, prefix] = [Buffer.from(data), []];
  let length = bytes.length;
  for (; length > 0x7f; length >>>= 7) prefix.push((length & 0x7f) | 0x80);
  return Buffer.concat([Buffer.of(...prefix, length), bytes]);
}

/** The custom section that `wit/context.wit` describes. */
function section(path, contents) {
  const parts = ["enclos:files", path, contents].map(counted);
  return Buffer.concat([Buffer.of(0), counted(Buffer.concat(parts))]);
}

async function build() {
  const code = await bundle("enclos/plugin.js");
  const wit = fs.readdirSync("wit").filter((name) => name.endsWith(".wit"));
  const base = [...wit.map((name) => `wit/${name}`), "enclos/component.js", inJco("../package.json")];
  const now = { base: digest(base.map(read)), code: digest(code) };
  if (values.full || !fs.existsSync(RECORD) || JSON.parse(read(RECORD)).base !== now.base) {
    takeSnapshot(code);
    fs.writeFileSync(RECORD, JSON.stringify(now));
  }
  const isEdited = JSON.parse(read(RECORD)).code !== now.code;
  const edits = isEdited ? [section("/.enclos-code/edited.js", code)] : [];
  // In one step, for a server that watches the file.
  fs.writeFileSync(".build/new", Buffer.concat([fs.readFileSync(SNAPSHOT), ...edits]));
  fs.renameSync(".build/new", output);
  const advice = isEdited ? " Before you share it, run `npm run build -- --full`." : "";
  console.error(`Wrote ${output}.${advice}`);
}

await build().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
