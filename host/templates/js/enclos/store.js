// A SQLite connection, and caches that outlast the call (need "store"). `wit/store.wit` has the
// whole contract.

import { current } from "./host.js";

/** @import { Value } from "./host.js" */

/**
 * Attaches the cache `key`, which is empty if any of the files `sources` has changed. False if what
 * is written there will not outlast the call.
 * @type {(schema: string, key: string, sources?: string[]) => boolean}
 */
export const attach = (schema, key, sources = []) => current().store.attach(schema, key, sources);

/**
 * Attaches an empty schema that ends with the call.
 * @type {(schema: string) => void}
 */
export const attachScratch = (schema) => current().store.attachScratch(schema);

/** @type {(schema: string) => void} */
export const detach = (schema) => current().store.detach(schema);

/**
 * Runs one statement, or several without `params`. Gives the number of rows changed.
 * @type {(sql: string, params?: Value[]) => number}
 */
export const execute = (sql, params = []) => current().store.execute(sql, params);

/**
 * Runs a statement for each row. The next use of the store reports a failure.
 * @type {(sql: string, rows: Iterable<Value[]>) => void}
 */
export const executeMany = (sql, rows) => current().store.executeMany(sql, rows);

/**
 * All rows of one statement that only reads.
 * @type {(sql: string, params?: Value[]) => Record<string, any>[]}
 */
export const query = (sql, params = []) => current().store.query(sql, params);

/**
 * Leaves a statement to be run if the call crashes or meets a limit.
 * @type {(sql: string, params?: Value[]) => void}
 */
export const onCrash = (sql, params = []) => current().store.onCrash(sql, params);

/**
 * For each file, a number that changes whenever it does.
 * @type {(paths: string[]) => (bigint | undefined)[]}
 */
export const stamps = (paths) => current().store.stamps(paths);
