// What `tools.js` can export. Each is offered under the name of its export.

import { object } from "./schema.js";

/** @import { Fields, Values } from "./schema.js" */
/** @typedef {"read" | "write" | "database" | "history" | "store" | "tools" | "ask" | "sample"} Need */
/**
 * @typedef {object} Common
 * @property {string} description What the model reads.
 * @property {Need[]} [needs] What a call gets: by default, nothing.
 * @property {Need[]} [wants] Like `needs`, but it is listed without them.
 * @property {string} [name] In place of the export's.
 * @property {string} [title] For people.
 */
/** @typedef {(argument: string, typed: string) => string[]} Complete */

/**
 * `run` returns text, `Media`, `Link`, `Contents`, an array of those, or anything that fits JSON.
 * It may be `async`. `output` has the fields of a structured result. A tool that `takesTurns` never
 * runs at the same time as another that does. `idempotent` and `additive` are hints about a writer.
 * @template {Fields} Input
 * @template Result
 * @param {Common & {input?: Input, output?: Fields, takesTurns?: boolean, idempotent?: boolean,
 *   additive?: boolean, run: (input: Values<Input>) => Result}} declared
 */
export function tool(declared) {
  const { input, output, takesTurns, idempotent = false, additive = false, run } = declared;
  const keys = common("tool", declared, ["run"], "input output takesTurns idempotent additive");
  const writes = [...keys.needs, ...(keys.wants ?? [])].includes("write");
  const definition = {
    ...keys,
    inputSchema: object(input ?? {}).json,
    outputSchema: output && object(output).json,
    annotations: writes ? { destructiveHint: !additive, idempotentHint: idempotent } : undefined,
    takesTurns,
  };
  return { kind: "tool", definition, run };
}

/**
 * `read` gets the `{variables}` of `uri`, and returns text, a `Uint8Array` or `Contents`. The
 * resource is withdrawn whenever the tool `withTool` is.
 * @template Result
 * @param {Common & {uri: string, mimeType?: string, withTool?: string, complete?: Complete,
 *   list?: (cursor?: string) => {resources: {uri: string, name: string}[], nextCursor?: string},
 *   read: (variables: Record<string, string>) => Result}} declared
 */
export function resource(declared) {
  const { uri, mimeType, withTool, list, complete, read } = declared;
  const definition = {
    ...common("resource", declared, ["uri", "read"], "mimeType withTool list complete"),
    [uri.includes("{") ? "uriTemplate" : "uri"]: uri,
    mimeType,
    withTool,
    listable: list && true,
  };
  return { kind: "resource", definition, read, list, complete };
}

/**
 * `input` has strings. `get` returns text, or an array of `{role: "user" | "assistant", content}`.
 * @template {Fields} Input
 * @template Result
 * @param {Common & {input?: Input, complete?: Complete, get: (input: Values<Input>) => Result}} declared
 */
export function prompt(declared) {
  const { input, complete, get } = declared;
  const keys = common("prompt", declared, ["get"], "input complete");
  const { properties, required } = object(input ?? {}).json;
  const argument = ([name, { description }]) => ({ name, description, required: required.includes(name) });
  const definition = { ...keys, arguments: Object.entries(properties).map(argument) };
  return { kind: "prompt", definition, get, complete };
}

/**
 * Has the server check the operator's settings against these fields.
 * @param {Fields} fields
 */
export function declareSettings(fields) {
  return { kind: "settings", definition: object(fields).json };
}

/** @type {(kind: string, declared: Common, required: string[], optional: string) => Common & {needs: Need[]}} */
function common(kind, declared, required, optional) {
  const known = ["description", ...required, ...`needs wants name title ${optional}`.split(" ")];
  const unknown = Object.keys(declared).find((key) => !known.includes(key));
  if (unknown) throw new TypeError(`a ${kind} has no "${unknown}"; use ${known.join(", ")}`);
  const missing = ["description", ...required].find((key) => !(/** @type {any} */ (declared)[key]));
  if (missing) throw new TypeError(`a ${kind} must have \`${missing}\``);
  const { name, title, description, needs = [], wants } = declared;
  return { name, title, description, needs, wants };
}
