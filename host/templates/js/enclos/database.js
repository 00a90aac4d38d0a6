// Read-only SQL. `database` may be left out wherever the call holds only one.

import { ToolError, current } from "./host.js";

export const names = () => current().databases();

/**
 * All rows of one reading statement.
 * @param {string} sql
 * @param {import("./host.js").Value[]} params Bound to $1, $2 and so on.
 */
export const query = (sql, params = [], database = only()) => current().query(database, sql, params);

/** The tables and views with their columns, as `wit/database.wit` describes. */
export const tables = (database = only()) => current().tables(database);

/**
 * One table, with its keys and indexes.
 * @param {string} table
 */
export const describe = (table, database = only()) => current().describe(database, table);

/** The SQL that it speaks, such as "SQLite". */
export const dialect = (database = only()) => current().dialect(database);

function only() {
  const held = names();
  if (held.length === 0) throw new ToolError('no database is granted; declare needs: ["database"]');
  if (held.length > 1) throw new ToolError(`name one of the databases: ${held.join(", ")}`);
  return held[0];
}
