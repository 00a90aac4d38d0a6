// What a call can ask of the server, or of its stand-in during a test.

/**
 * An integer is a `bigint` only where a number could not hold it. Decimals are strings.
 * @typedef {null | boolean | number | bigint | string | Uint8Array} Value
 */
/** @typedef {"debug" | "info" | "warning" | "error"} Level */
/** @typedef {{name: string, kind: "file" | "directory" | "symlink" | "other"}} Entry */
/**
 * @typedef {object} Host
 * @property {() => {path: string, writable: boolean}[]} mounts
 * @property {(path: string) => boolean} exists
 * @property {(path: string) => Uint8Array} read
 * @property {(path: string) => Entry[]} list
 * @property {(path: string, bytes: Uint8Array) => void} write
 * @property {() => string[]} databases
 * @property {(database: string, sql: string, params: Value[]) => Record<string, any>[]} query
 * @property {() => Record<string, any>} settings
 * @property {(done: number, total?: number, message?: string) => void} progress
 * @property {(level: Level, message: string) => void} log
 */

/** Fails the call. The model reads the message, so say how to do better. */
export class ToolError extends Error {}

/** @type {Host | undefined} */
let installed;

/** @param {Host} host */
export function install(host) {
  installed = host;
}

export function current() {
  if (!installed) throw new Error("use this inside a tool, or after install() of testing.js");
  return installed;
}

/**
 * All rows of one reading statement.
 * @param {string} sql
 * @param {Value[]} params Bound to $1, $2 and so on.
 * @param {string} database May be left out if the call holds only one.
 */
export function query(sql, params = [], database = onlyDatabase()) {
  return current().query(database, sql, params);
}

function onlyDatabase() {
  const names = current().databases();
  if (names.length === 0) throw new ToolError('no database is granted; declare needs: ["database"]');
  if (names.length > 1) throw new ToolError(`name one of the databases: ${names.join(", ")}`);
  return names[0];
}

/** The plugin's `settings` from the configuration file. */
export function settings() {
  return current().settings();
}

/**
 * Tells the client how far the call is.
 * @param {number} done Must grow with each report.
 * @param {number} [total]
 * @param {string} [message]
 */
export function progress(done, total, message) {
  current().progress(done, total, message);
}

/**
 * Writes a line to the server's log, and to the client if it asked for logs.
 * @param {Level} level
 * @param {string} message
 */
export function log(level, message) {
  current().log(level, message);
}
