// Stands in for the server in unit tests. It enforces no rule: only enclos does that.

import * as host from "./host.js";

const MOUNT = "/test";
const LIMITS = {
  maxRows: 50,
  maxChars: 20_000,
  pageBytes: 36_000,
  maxReplyChars: 100_000,
  maxReplyBytes: 8 << 20,
  timeLeftMs: 10_000,
};

/**
 * From now on, tools see these files, databases and settings.
 * @param {object} given
 * @param {Record<string, string | Uint8Array>} [given.files] By their paths in one writable mount.
 *   What a tool writes is put here too.
 * @param {Record<string, (sql: string, params: host.Value[]) => Record<string, any>[]>} [given.databases]
 *   Each answers a statement with its rows.
 * @param {Record<string, any>} [given.settings]
 * @param {Record<string, any>} [given.answers] By each question's key, a form's fields (`null` to
 *   decline) or the model's text.
 * @param {Partial<host.Host>} [given.host] Functions in place of the stand-in's own. It has none
 *   for `store`, `tables`, `describe`, `undo` and `callTool`.
 */
export function install({ files = {}, databases = {}, settings = {}, answers = {}, host: own = {} }) {
  const isFile = (path) => Object.hasOwn(files, key(path));
  const read = (path) => {
    const data = files[key(path)] ?? "";
    return typeof data === "string" ? new TextEncoder().encode(data) : data;
  };
  const within = (path) => Object.keys(files).filter((name) => `${name}/`.startsWith(`${key(path)}/`));
  const remove = (path) => within(path).forEach((name) => delete files[name]);
  const copy = (from, to) =>
    within(from).forEach((name) => (files[key(to) + name.slice(key(from).length)] = files[name]));
  const lacking = (name) => () => {
    throw new Error(`give install() a \`host\` with ${name}`);
  };
  host.install({
    mounts: () => [{ path: MOUNT, writable: true }],
    exists: (path) => isFile(path) || list(files, path).length > 0,
    read,
    list: (path) => list(files, path),
    write: (path, bytes) => void (files[key(path)] = bytes),
    stat: (path) => ({ kind: isFile(path) ? "file" : "directory", size: read(path).length, modified: new Date(0) }),
    append: (path, bytes) => void (files[key(path)] = Uint8Array.from([...read(path), ...bytes])),
    copy,
    move: (from, to) => (copy(from, to), remove(from)),
    remove,
    createDirectories() {},
    databases: () => Object.keys(databases),
    query: (name, sql, params) => databases[name](sql, params),
    tables: lacking("tables"),
    describe: lacking("describe"),
    dialect: () => "SQLite",
    canAsk: () => Object.keys(answers).length > 0,
    canSample: () => Object.keys(answers).length > 0,
    ask: (questions) => questions.map(([name, { tag }]) => answer(answers, name, tag)),
    changes: () => [],
    undo: lacking("undo"),
    toolNames: () => [],
    toolDefinition: () => null,
    callTool: lacking("callTool"),
    store: new Proxy(/** @type {any} */ ({}), { get: (_, name) => lacking(`store.${String(name)}`) }),
    limits: () => LIMITS,
    settings: () => settings,
    progress() {},
    log: (level, message) => console.error(`${level}: ${message}`),
    ...own,
  });
}

/** @type {(answers: Record<string, any>, name: string, kind: string) => any} */
function answer(answers, name, kind) {
  if (kind === "roots") return [MOUNT];
  if (!Object.hasOwn(answers, name)) throw new Error(`give install() an answer for ${name}`);
  if (kind === "sample") return { role: "assistant", content: { type: "text", text: answers[name] } };
  return { action: answers[name] === null ? "decline" : "accept", content: answers[name] };
}

/** @param {string} path */
function key(path) {
  const names = path.slice(MOUNT.length).split("/");
  return names.filter((name) => name !== "" && name !== ".").join("/");
}

/** @type {(files: object, directory: string) => host.Entry[]} */
function list(files, directory) {
  const prefix = key(directory) && `${key(directory)}/`;
  const entries = new Map();
  for (const path of Object.keys(files).filter((path) => path.startsWith(prefix))) {
    const [name, ...below] = path.slice(prefix.length).split("/");
    entries.set(name, { name, kind: below.length > 0 ? "directory" : "file" });
  }
  return [...entries.values()];
}
