import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const ENCLOS = process.env.ENCLOS ?? assert.fail("set ENCLOS to the path of the executable");

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

/** A fresh writable folder, and the grants under which every built-in tool is offered. */
export function workspace(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "enclos-interop-")));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "pixel.png"), Buffer.from(PIXEL, "base64"));
  return { folder, grants: ["--demo", "--rw", folder] };
}

/** A call of each built-in tool, in an order that works, and what its content must hold. */
export function calls(folder) {
  const [note, moved] = [join(folder, "été/note.md"), join(folder, "moved.md")];
  return [
    ["list_allowed_directories", {}, folder],
    ["create_directory", { path: join(folder, "été") }, "été"],
    ["write_file", { path: note, content: "Prix : 5 €\n" }, note],
    ["edit_file", { path: note, edits: [{ oldText: "5 €", newText: "7 €" }] }, "+Prix : 7 €"],
    ["read_text_file", { path: note }, "Prix : 7 €"],
    ["read_file", { path: note, head: 1 }, "Prix : 7 €"],
    ["read_multiple_files", { paths: [note] }, "Prix : 7 €"],
    ["read_media_file", { path: join(folder, "pixel.png") }, PIXEL],
    ["get_file_info", { path: note }, "size: 13"],
    ["search_files", { path: folder, pattern: "*.md" }, note],
    ["search_text", { path: folder, query: "Prix" }, "note.md:1:Prix"],
    ["directory_tree", { path: folder }, "note.md"],
    ["move_file", { source: note, destination: moved }, moved],
    ["list_directory", { path: folder }, "[FILE] moved.md"],
    ["list_directory_with_sizes", { path: folder, sortBy: "size" }, "13 B"],
    ["copy_file", { source: moved, destination: note }, note],
    ["delete_file", { path: note }, note],
    ["list_changes", {}, note],
    ["undo_change", {}, note],
    ["list_documents", {}, "politique-retours.md"],
    ["read_document", { path: "politique-retours.md" }, "jamais repris"],
    ["search_documents", { query: "sur-mesure" }, "politique-retours.md"],
    ["run_script", { code: "len(read_query(query='select 1')['rows']) + 41" }, "42"],
    ["list_tables", {}, "commandes"],
    ["describe_table", { table_name: "commandes" }, "client_id"],
    ["search_schema", { pattern: "statut" }, "commandes"],
    ["read_query", { query: "select id, statut from commandes where id = 105" }, "livrée"],
    ["export_query", { query: "select 'été' as saison", path: join(folder, "a.csv") }, "a.csv"],
    ["describe_data", { path: join(folder, "a.csv") }, "saison"],
    ["query_data", { query: `select * from '${join(folder, "a.csv")}'` }, "été"],
  ];
}

/** Fails if a listed tool has no call above, or if a call does not give what it should. */
export async function callEveryTool(tools, folder, call) {
  const planned = calls(folder);
  assert.deepEqual(tools.map(({ name }) => name).sort(), planned.map(([name]) => name).sort());
  for (const [name, args, expected] of planned) {
    const result = await call(name, args);
    const content = JSON.stringify(result.content);
    assert.ok(!result.isError && content.includes(expected), `${name} gave ${content}`);
  }
}

/** Starts a server that wants `token`, and gives its URL. */
export async function serveHttp(t, grants, token) {
  const env = { ...process.env, ENCLOS_TOKEN: token };
  const server = spawn(ENCLOS, ["serve", "--http", "127.0.0.1:0", ...grants], { env });
  t.after(() => server.kill());
  for await (const line of createInterface(server.stderr)) {
    const url = line.match(/listening on (\S+)/)?.[1];
    if (url) return new URL(url);
    console.error(line);
  }
  assert.fail("the server did not start");
}
