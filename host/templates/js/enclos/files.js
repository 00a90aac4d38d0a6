// Files in the mounts. A path is absolute, or relative to any mount.

import { ToolError, current } from "./host.js";

/**
 * The absolute path of an existing file or directory.
 * @param {string} path
 */
export function locate(path) {
  const mounts = current().mounts();
  if (mounts.length === 0) throw new ToolError('no directory is granted; declare needs: ["read"]');
  const found = places(path, mounts).filter((place) => current().exists(place));
  if (found.length === 0) {
    throw new ToolError(`${path} was not found in ${mounts.map((mount) => mount.path).join(", ")}`);
  }
  return only(path, found);
}

/** @param {string} path */
export function readBytes(path) {
  return current().read(locate(path));
}

/**
 * @param {string} path
 * @param {string} encoding A name that `TextDecoder` knows.
 */
export function readText(path, encoding = "utf-8") {
  const [bytes, decoder] = [readBytes(path), new TextDecoder(encoding, { fatal: true })];
  try {
    return decoder.decode(bytes);
  } catch {
    throw new ToolError(`${path} is not text in ${encoding}`);
  }
}

/**
 * A directory's entries, in no particular order.
 * @param {string} path
 */
export function listDirectory(path) {
  return current().list(locate(path));
}

/**
 * Creates or replaces a file in one step: a call that is cut off leaves nothing.
 * @param {string} path
 * @param {string | Uint8Array} data
 * @returns The file's absolute path.
 */
export function writeFile(path, data) {
  const place = forWriting(path);
  current().write(place, toBytes(data));
  return place;
}

/** @param {string} path */
export const stat = (path) => current().stat(locate(path));

/**
 * A missing file is created, with its parents.
 * @type {(path: string, data: string | Uint8Array) => void}
 */
export const appendFile = (path, data) => current().append(forWriting(path), toBytes(data));

/**
 * A file or a directory. Fails if `destination` exists.
 * @type {(source: string, destination: string) => void}
 */
export const copy = (source, destination) => current().copy(locate(source), forWriting(destination));

/**
 * Fails if `destination` exists.
 * @type {(source: string, destination: string) => void}
 */
export const move = (source, destination) => current().move(locate(source), forWriting(destination));

/** @type {(path: string, options?: {recursive?: boolean}) => void} */
export const remove = (path, { recursive = false } = {}) => current().remove(locate(path), recursive);

/**
 * With its missing parents.
 * @param {string} path
 */
export const createDirectory = (path) => current().createDirectories(forWriting(path));

/** @param {string | Uint8Array} data */
function toBytes(data) {
  return typeof data === "string" ? new TextEncoder().encode(data) : data;
}

/** @param {string} path */
function forWriting(path) {
  const mounts = current().mounts().filter((mount) => mount.writable);
  if (mounts.length === 0) {
    throw new ToolError('no writable directory is granted; declare needs: ["write"]');
  }
  return only(path, places(path, mounts));
}

/** @type {(path: string, mounts: {path: string}[]) => string[]} */
function places(path, mounts) {
  if (path.startsWith("/")) return [path];
  return mounts.map((mount) => `${mount.path.replace(/\/$/, "")}/${path}`);
}

/** @type {(path: string, choices: string[]) => string} */
function only(path, choices) {
  if (choices.length > 1) {
    throw new ToolError(`${path} could be in several places. Give one: ${choices.join(", ")}`);
  }
  return choices[0];
}
