// The exports of `wit/`, made from those of `tools.js`. `component` comes from `component.js`.

import manifest from "../package.json";
import * as exported from "../tools.js";
import { Contents, Link, Media } from "./content.js";
import { ToolError, install } from "./host.js";
import { server } from "./server.js";

function declared(kind) {
  const items = Object.entries(exported).filter(([, item]) => item?.kind === kind);
  return new Map(items.map(([key, item]) => [item.definition.name ?? key, item]));
}

const [tools, resources, prompts] = ["tool", "resource", "prompt"].map(declared);

const describe = (items) => () =>
  JSON.stringify([...items].map(([name, item]) => ({ ...item.definition, name })));

/** Finds the item that is named first, and runs `action` on it. */
function entering(items, action) {
  return async (name, ...parameters) => {
    install(server);
    try {
      return await action(items.get(name), ...parameters);
    } catch (error) {
      // Throwing a string gives the `err` of the result; anything else would be a trap.
      if (error instanceof ToolError) throw error.message;
      console.error(`${error}\n${error?.stack ?? ""}`);
      throw String(error);
    }
  };
}

const complete = async (item, argument, typed) =>
  Array.from((await item.complete?.(argument, typed)) ?? [], String);

component.exports = {
  about: {
    describe() {
      const { name, version, description } = manifest;
      const [settings] = declared("settings").values();
      return JSON.stringify({ name, version, description, settings: settings?.definition });
    },
  },
  tools: {
    describe: describe(tools),
    call: entering(tools, async (tool, input) => {
      const result = await tool.run(JSON.parse(input));
      const structured = tool.definition.outputSchema && toJson(result);
      return { content: parts(result).map(content), structured };
    }),
  },
  resources: {
    describe: describe(resources),
    page: entering(resources, async (resource, cursor) => toJson(await resource.list(cursor))),
    read: entering(resources, async (resource, uri, variables) => {
      const result = await resource.read(JSON.parse(variables));
      const { mimeType, data } = result instanceof Contents ? result : { data: result };
      return [contents({ uri, mimeType: mimeType ?? resource.definition.mimeType, data })];
    }),
    complete: entering(resources, complete),
  },
  prompts: {
    describe: describe(prompts),
    get: entering(prompts, async (prompt, input) => {
      const result = await prompt.get(JSON.parse(input));
      const messages = Array.isArray(result) ? result : [{ role: "user", content: result }];
      return messages.map((message) => ({ role: message.role, content: content(message.content) }));
    }),
    complete: entering(prompts, complete),
  },
};

function parts(result) {
  const isBlock = (part) => [Contents, Link, Media].some((kind) => part instanceof kind);
  if (Array.isArray(result) && result.some(isBlock)) return result;
  return result === undefined ? [] : [result];
}

function content(part) {
  if (part instanceof Media) {
    return { tag: part.mimeType.startsWith("audio/") ? "audio" : "image", val: part };
  }
  if (part instanceof Contents) return { tag: "embedded", val: contents(part) };
  if (part instanceof Link) return { tag: "json", val: toJson({ type: "resource_link", ...part }) };
  return text(part);
}

function contents({ uri, mimeType, data }) {
  return { uri, mimeType, body: data instanceof Uint8Array ? { tag: "blob", val: data } : text(data) };
}

function text(value) {
  return { tag: "text", val: typeof value === "string" ? value : toJson(value) };
}

/** What JSON has no number for becomes a string, not an error or null. */
function toJson(result) {
  return JSON.stringify(result, (_key, value) => {
    const isInfinite = typeof value === "number" && !Number.isFinite(value);
    return isInfinite || typeof value === "bigint" ? String(value) : value;
  });
}
