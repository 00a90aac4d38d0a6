// The server's other tools (need "tools"). See `wit/toolbox.wit`.

import { current } from "./host.js";

export const names = () => current().toolNames();

/**
 * A tool as `tools/list` has it.
 * @param {string} name
 */
export const definition = (name) => current().toolDefinition(name);

/**
 * Gives a tool's structured result, or its one block, or an array of its blocks.
 * @param {string} name
 */
export const call = (name, input = {}) => current().callTool(name, input);
