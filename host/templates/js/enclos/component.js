// The component's entry point.

import * as exported from "../tools.js";
import { ToolError, install } from "./host.js";
import { server } from "./server.js";
import { Media } from "./tool.js";

const declared = new Map(Object.entries(exported).filter(([, value]) => value?.definition));

export const tools = {
  describe() {
    return JSON.stringify([...declared].map(([name, tool]) => ({ name, ...tool.definition })));
  },

  async call(name, input) {
    install(server);
    const tool = declared.get(name);
    try {
      const result = await tool.run(JSON.parse(input));
      return {
        content: result === undefined ? [] : [content(result)],
        structured: tool.definition.outputSchema && toJson(result),
      };
    } catch (error) {
      // Throwing a string gives the `err` of the result; anything else would be a trap.
      if (error instanceof ToolError) throw error.message;
      console.error(`${error}\n${error?.stack ?? ""}`);
      throw String(error);
    }
  },
};

function content(result) {
  if (result instanceof Media) {
    return { tag: result.mimeType.startsWith("audio/") ? "audio" : "image", val: result };
  }
  return { tag: "text", val: typeof result === "string" ? result : toJson(result) };
}

/** What JSON has no number for becomes a string, not an error or null. */
function toJson(result) {
  return JSON.stringify(result, (_key, value) => {
    const isInfinite = typeof value === "number" && !Number.isFinite(value);
    return isInfinite || typeof value === "bigint" ? String(value) : value;
  });
}
