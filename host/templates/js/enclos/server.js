// The server's side of `host.js`. Only this module imports the interfaces of `wit/`.

import * as context from "enclos:plugin/context@1.1.0";
import * as database from "enclos:plugin/database@1.1.0";
import * as files from "enclos:plugin/files@1.1.0";
import { ToolError } from "./host.js";

const BATCH_ROWS = 4096;
// The server bounds what one of its functions may carry.
const PIECE_BYTES = 4 << 20;
const DISPOSE = Symbol.dispose ?? Symbol.for("dispose");

/** @type {import("./host.js").Host} */
export const server = {
  mounts: () => context.mounts(),
  exists: explained(exists),
  read: explained(read),
  list: explained(list),
  write: explained(write),
  databases: () => database.names(),
  query: explained(query),
  settings: () => JSON.parse(context.settings()),
  progress: (done, total, message) => context.progress(done, total, message),
  log: (level, message) => context.log(level, message),
};

/** Passes on the server's own reason for a refusal. */
function explained(action) {
  return (...parameters) => {
    try {
      return action(...parameters);
    } catch (error) {
      throw error.payload ? new ToolError(error.payload.message ?? error.payload.val) : error;
    }
  };
}

/** A call may hold only so many handles, and the garbage collector frees them too late. */
function closing(resource, action) {
  try {
    return action(resource);
  } finally {
    resource[DISPOSE]();
  }
}

function drain(source) {
  const batches = [];
  for (let batch = source.next(); batch.length > 0; batch = source.next()) batches.push(batch);
  return batches.flat();
}

function exists(path) {
  try {
    files.stat(path, true);
    return true;
  } catch (error) {
    if (["not-found", "not-a-directory"].includes(error.payload?.kind)) return false;
    throw error;
  }
}

function read(path) {
  const first = files.read(path, 0n, PIECE_BYTES);
  if (first.bytes.length >= first.size) return first.bytes;
  const whole = new Uint8Array(Number(first.size));
  let filled = 0;
  for (let { bytes } = first; bytes.length > 0; ) {
    whole.set(bytes, filled);
    filled += bytes.length;
    ({ bytes } = files.read(path, BigInt(filled), Math.min(PIECE_BYTES, whole.length - filled)));
  }
  return whole.subarray(0, filled);
}

function list(path) {
  return closing(files.Listing.open(path), drain);
}

function write(path, bytes) {
  const staged = files.StagedFile.create(path);
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    staged.write(bytes.subarray(start, start + PIECE_BYTES));
  }
  files.StagedFile.commit(staged, true);
}

function query(name, sql, params) {
  return closing(database.Connection.open(name), (connection) =>
    closing(connection.query(sql, params.map(toParameter), BATCH_ROWS), (rows) => {
      const columns = rows.columns();
      const twice = columns.find((column, index) => columns.indexOf(column) !== index);
      if (twice) throw new ToolError(`two columns are named ${twice}; rename one with AS`);
      const named = (cell, index) => [columns[index], fromCell(cell)];
      return drain(rows).map((row) => Object.fromEntries(row.map(named)));
    }),
  );
}

function toParameter(val) {
  if (val === null || val === undefined) return { tag: "null" };
  if (val instanceof Uint8Array) return { tag: "blob", val };
  if (Number.isSafeInteger(val)) return { tag: "integer", val: BigInt(val) };
  if (typeof val === "bigint") {
    return BigInt.asIntN(64, val) === val ? { tag: "integer", val } : { tag: "decimal", val: `${val}` };
  }
  const tag = { boolean: "boolean", number: "real", string: "text" }[typeof val];
  if (!tag) throw new TypeError(`a query's parameter cannot be ${val}`);
  return { tag, val };
}

function fromCell({ tag, val }) {
  if (tag === "null") return null;
  return tag === "integer" && Number.isSafeInteger(Number(val)) ? Number(val) : val;
}
