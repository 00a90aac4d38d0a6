// Questions for the person (need "ask") and for the client's model (need "sample").
//
// A new question ends the call, which runs again from its start once the client has answered. So
// ask before changing anything, and keep a `key` the same in each run.

import { ToolError, current } from "./host.js";
import { object } from "./schema.js";

/** @import { Question } from "./host.js" */
/** @import { Fields, Values } from "./schema.js" */

export const canAsk = () => current().canAsk();
export const canSample = () => current().canSample();

/**
 * Shows a form. `null` if the person declines.
 * @type {<F extends Fields>(key: string, message: string, fields: F) => Values<F> | null}
 */
export function ask(key, message, fields) {
  const answer = askAll({ [key]: form(message, fields) })[key];
  return answer.action === "accept" ? answer.content : null;
}

/**
 * What the client's model says to `prompt`.
 * @type {(key: string, prompt: string, maxTokens: number) => string}
 */
export function sample(key, prompt, maxTokens) {
  const messages = [{ role: "user", content: { type: "text", text: prompt } }];
  const { content } = askAll({ [key]: sampling({ messages, maxTokens }) })[key];
  const texts = [content].flat().flatMap((block) => block.text ?? []);
  if (texts.length === 0) throw new ToolError("the model's answer holds no text");
  return texts.join("\n");
}

/**
 * The folders of this call's mounts that lie in the client's roots.
 * @type {() => string[]}
 */
export const roots = () => askAll({ client_roots: { tag: "roots" } }).client_roots;

/**
 * Asks up to 8 in one round. Each answer is MCP's JSON, under its question's key.
 * @type {(questions: Record<string, Question>) => Record<string, any>}
 */
export function askAll(questions) {
  const asked = Object.entries(questions);
  return Object.fromEntries(current().ask(asked).map((answer, index) => [asked[index][0], answer]));
}

/** @type {(message: string, fields: Fields) => Question} */
export function form(message, fields) {
  return { tag: "form", val: { message, schema: JSON.stringify(object(fields).json) } };
}

/**
 * `request` holds the parameters of MCP's `sampling/createMessage`.
 * @type {(request: object) => Question}
 */
export const sampling = (request) => ({ tag: "sample", val: JSON.stringify(request) });
