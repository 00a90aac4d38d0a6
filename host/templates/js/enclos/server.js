// The server's side of `host.js`, on the imports of `wit/`.

import { Contents, Media } from "./content.js";
import { ToolError } from "./host.js";

const { client, context, database, files, history, store, toolbox } = component.imports;

const BATCH_ROWS = 4096;
// The server bounds what one of its functions may carry.
const PIECE_BYTES = 4 << 20;
const DISPOSE = Symbol.dispose ?? Symbol.for("dispose");

/** @type {import("./host.js").Host} */
export const server = {
  ...explained({
    mounts: () => context.mounts(),
    exists,
    read,
    list,
    write,
    stat(path) {
      const { kind, size, modified } = files.stat(path, true);
      return { kind, size: Number(size), modified: new Date(Number(modified)) };
    },
    append: (path, bytes) => files.append(path, bytes),
    copy: (source, destination) => void files.copy(source, destination),
    move: (source, destination) => files.move(source, destination),
    remove: (path, recursive) => files.remove(path, recursive),
    createDirectories: (path) => files.createDirectories(path),
    databases: () => database.names(),
    query: (name, sql, params) =>
      connected(name, (to) => keyed(to.query(sql, params.map(toParameter), BATCH_ROWS))),
    tables: (name) => connected(name, (to) => JSON.parse(to.tables())),
    describe: (name, table) => connected(name, (to) => JSON.parse(to.describe(table))),
    dialect: (name) => connected(name, (to) => to.dialect()),
    canAsk: () => client.canAsk(),
    canSample: () => client.canSample(),
    ask: (questions) => client.ask(questions).map((answer) => JSON.parse(answer)),
    changes: (path, before, limit) => JSON.parse(history.entries(path, before, limit)),
    undo: (id) => JSON.parse(history.undo(id)),
    toolNames: () => toolbox.names(),
    toolDefinition: (name) => JSON.parse(toolbox.definition(name) ?? "null"),
    callTool,
    limits: () => ({
      maxRows: context.maxRows(),
      maxChars: context.maxChars(),
      pageBytes: context.pageBytes(),
      maxReplyChars: context.maxReplyChars(),
      maxReplyBytes: context.maxReplyBytes(),
      timeLeftMs: Number(context.timeLeftMs()),
    }),
    settings: () => JSON.parse(context.settings()),
    progress: (done, total, message) => context.progress(done, total, message),
    log: (level, message) => context.log(level, message),
  }),
  store: explained({
    attach: (schema, key, sources) => store.attach(schema, key, sources),
    attachScratch: (schema) => store.attachScratch(schema),
    detach: (schema) => store.detach(schema),
    execute: (sql, params) => Number(store.execute(sql, params.map(toParameter))),
    executeMany,
    query: (sql, params) => keyed(store.query(sql, params.map(toParameter), BATCH_ROWS)),
    onCrash: (sql, params) => store.onCrash(sql, params.map(toParameter)),
    stamps: (paths) => store.stamps(paths),
  }),
};

/** Has each function pass on the server's own reason for a refusal. */
function explained(actions) {
  const explain = (action) => (...parameters) => {
    try {
      return action(...parameters);
    } catch (error) {
      const { payload } = error;
      throw payload ? new ToolError(payload.message ?? payload.val ?? payload) : error;
    }
  };
  return Object.fromEntries(Object.entries(actions).map(([name, action]) => [name, explain(action)]));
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

function callTool(name, input) {
  const { content, structured } = toolbox.call(name, JSON.stringify(input));
  if (structured !== undefined) return JSON.parse(structured);
  const blocks = content.map(({ tag, val }) => {
    if (tag === "image" || tag === "audio") return new Media(val.mimeType, val.data);
    if (tag === "embedded") return new Contents(val.mimeType, val.body.val, val.uri);
    return tag === "json" ? JSON.parse(val) : val;
  });
  return blocks.length === 1 ? blocks[0] : blocks;
}

function connected(name, action) {
  return closing(database.Connection.open(name), action);
}

function keyed(rows) {
  return closing(rows, () => {
    const columns = rows.columns();
    const twice = columns.find((column, index) => columns.indexOf(column) !== index);
    if (twice) throw new ToolError(`two columns are named ${twice}; rename one with AS`);
    const named = (cell, index) => [columns[index], fromCell(cell)];
    return drain(rows).map((row) => Object.fromEntries(row.map(named)));
  });
}

function executeMany(sql, rows) {
  let [pieces, length] = [[], 0];
  const send = () => {
    const packed = new Uint8Array(length);
    pieces.reduce((start, piece) => (packed.set(piece, start), start + piece.length), 0);
    store.executeMany(sql, packed);
    [pieces, length] = [[], 0];
  };
  for (const row of rows) {
    for (const piece of row.map(toParameter).flatMap(pack)) {
      pieces.push(piece);
      length += piece.length;
    }
    if (length >= PIECE_BYTES) send();
  }
  if (length > 0) send();
}

/** The pieces of one value, in the form that `wit/store.wit` describes. */
function pack({ tag, val }) {
  const head = (kind, size, setter, number) => {
    const bytes = new Uint8Array(1 + size).fill(kind, 0, 1);
    new DataView(bytes.buffer)[setter](1, number, true);
    return bytes;
  };
  if (tag === "null") return [Uint8Array.of(0)];
  if (tag === "integer" || tag === "boolean") return [head(1, 8, "setBigInt64", BigInt(val))];
  if (tag === "real") return [head(2, 8, "setFloat64", val)];
  const bytes = tag === "blob" ? val : new TextEncoder().encode(val);
  return [head(tag === "blob" ? 4 : 3, 4, "setUint32", bytes.length), bytes];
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
