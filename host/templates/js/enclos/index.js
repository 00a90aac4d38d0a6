// Write enclos plugins in JavaScript: a description, typed arguments and a function make a tool.

export * as client from "./client.js";
export { Contents, Link, Media } from "./content.js";
export * as database from "./database.js";
export { query } from "./database.js";
export { declareSettings, prompt, resource, tool } from "./declare.js";
export * from "./files.js";
export * as history from "./history.js";
export { ToolError, limits, log, mounts, progress, settings } from "./host.js";
export * as schema from "./schema.js";
export * as store from "./store.js";
export * as toolbox from "./toolbox.js";
