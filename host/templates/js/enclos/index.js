// Write enclos plugins in JavaScript: a description, typed arguments and a function make a tool.

export { listDirectory, locate, readBytes, readText, writeFile } from "./files.js";
export { ToolError, log, progress, query, settings } from "./host.js";
export * as schema from "./schema.js";
export { Media, tool } from "./tool.js";
