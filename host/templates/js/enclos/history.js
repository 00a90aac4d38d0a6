// The changes that calls have made (need "history"). See `wit/history.wit`.

import { current } from "./host.js";

/**
 * Newest first: those that touch `path`, and are older than the entry `before`.
 * @param {{path?: string, before?: string, limit?: number}} filter
 */
export const entries = ({ path, before, limit = 100 } = {}) => current().changes(path, before, limit);

/**
 * Takes back one entry, by default the latest that still stands, and gives it.
 * @param {string} [id]
 */
export const undo = (id) => current().undo(id);
