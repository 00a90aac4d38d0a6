// Stands in for the server in unit tests. It enforces no rule: only enclos does that.

import * as host from "./host.js";

const MOUNT = "/test";

/**
 * From now on, tools see these files, databases and settings.
 * @param {object} given
 * @param {Record<string, string | Uint8Array>} [given.files] By their paths in one writable mount.
 *   What a tool writes is put here too.
 * @param {Record<string, (sql: string, params: host.Value[]) => Record<string, any>[]>} [given.databases]
 *   Each answers a statement with its rows.
 * @param {Record<string, any>} [given.settings]
 */
export function install({ files = {}, databases = {}, settings = {} }) {
  host.install({
    mounts: () => [{ path: MOUNT, writable: true }],
    exists: (path) => Object.hasOwn(files, key(path)) || list(files, path).length > 0,
    read(path) {
      const data = files[key(path)];
      return typeof data === "string" ? new TextEncoder().encode(data) : data;
    },
    list: (path) => list(files, path),
    write: (path, bytes) => void (files[key(path)] = bytes),
    databases: () => Object.keys(databases),
    query: (name, sql, params) => databases[name](sql, params),
    settings: () => settings,
    progress() {},
    log: (level, message) => console.error(`${level}: ${message}`),
  });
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
