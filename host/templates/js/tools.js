// The plugin's tools. Each is named after its export.

import { ToolError, query, readText, schema, tool } from "./enclos/index.js";

export const count_words = tool({
  description: "Count the words in a text file.",
  needs: ["read"],
  input: { path: schema.string("The file to read.") },
  run: ({ path }) => readText(path).split(/\s+/).filter(Boolean).length,
});

export const order_status = tool({
  description: "Give the status and the total of one of the demo shop's orders.",
  needs: ["database"],
  input: { id: schema.integer("The order's number.") },
  output: { status: schema.string(), total: schema.number() },
  run({ id }) {
    const [order] = query("select statut, total from commandes where id = $1", [id]);
    if (!order) throw new ToolError(`there is no order ${id}`);
    return { status: order.statut, total: order.total };
  },
});
