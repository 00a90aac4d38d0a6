import { object } from "./schema.js";

/** @import { Fields, Values } from "./schema.js" */

/** An image or a sound to return. */
export class Media {
  /**
   * @param {string} mimeType Starts with image/ or audio/.
   * @param {Uint8Array} data
   */
  constructor(mimeType, data) {
    this.mimeType = mimeType;
    this.data = data;
  }
}

/**
 * Makes a tool, to be exported from `tools.js` under its name.
 * @template {Fields} Input
 * @template Result
 * @param {object} declared
 * @param {string} declared.description What the model reads.
 * @param {("read" | "write" | "database")[]} [declared.needs] What a call gets: by default, nothing.
 * @param {Input} [declared.input] The arguments.
 * @param {Fields} [declared.output] The fields of a structured result.
 * @param {(input: Values<Input>) => Result} declared.run Returns text, `Media`, or anything that
 *   fits JSON. It may be `async`.
 */
export function tool({ description, needs = [], input, output, run, ...unknown }) {
  for (const key of Object.keys(unknown)) {
    throw new TypeError(`a tool has no "${key}"; use description, needs, input, output and run`);
  }
  if (!description || !run) throw new TypeError("a tool must have `description` and `run`");
  const inputSchema = object(input ?? {}).json;
  const outputSchema = output && object(output).json;
  return { definition: { description, needs, inputSchema, outputSchema }, run };
}
