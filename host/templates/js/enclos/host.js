// What a call can ask of the server, or of its stand-in during a test.

/**
 * An integer is a `bigint` only where a number could not hold it. Decimals are strings.
 * @typedef {null | boolean | number | bigint | string | Uint8Array} Value
 */
/** @typedef {"debug" | "info" | "warning" | "error"} Level */
/** @typedef {{name: string, kind: "file" | "directory" | "symlink" | "other"}} Entry */
/** @typedef {{tag: "form", val: {message: string, schema: string}} | {tag: "sample", val: string} | {tag: "roots"}} Question */
/**
 * @typedef {object} Host
 * @property {() => {path: string, writable: boolean}[]} mounts
 * @property {(path: string) => boolean} exists
 * @property {(path: string) => Uint8Array} read
 * @property {(path: string) => Entry[]} list
 * @property {(path: string, bytes: Uint8Array) => void} write
 * @property {(path: string) => {kind: Entry["kind"], size: number, modified: Date}} stat
 * @property {(path: string, bytes: Uint8Array) => void} append
 * @property {(source: string, destination: string) => void} copy
 * @property {(source: string, destination: string) => void} move
 * @property {(path: string, recursive: boolean) => void} remove
 * @property {(path: string) => void} createDirectories
 * @property {() => string[]} databases
 * @property {(database: string, sql: string, params: Value[]) => Record<string, any>[]} query
 * @property {(database: string) => Record<string, any>[]} tables
 * @property {(database: string, table: string) => Record<string, any>} describe
 * @property {(database: string) => string} dialect
 * @property {() => boolean} canAsk
 * @property {() => boolean} canSample
 * @property {(questions: [string, Question][]) => any[]} ask
 * @property {(path: string | undefined, before: string | undefined, limit: number) => Record<string, any>[]} changes
 * @property {(id?: string) => Record<string, any>} undo
 * @property {() => string[]} toolNames
 * @property {(name: string) => Record<string, any> | null} toolDefinition
 * @property {(name: string, input: object) => any} callTool
 * @property {typeof import("./store.js")} store
 * @property {() => Record<"maxRows" | "maxChars" | "pageBytes" | "maxReplyChars" | "maxReplyBytes" | "timeLeftMs", number>} limits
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

/** The directories that this call holds, in the operator's order. */
export function mounts() {
  return current().mounts();
}

/** How much the operator wants in a reply, and how long the call may still take. */
export function limits() {
  return current().limits();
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
