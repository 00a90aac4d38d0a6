// What `node:path` and `node:url` ask of WASI.

import { mounts } from "./host.js";

export const getEnvironment = () => [];

export function initialCwd() {
  try {
    return mounts()[0].path;
  } catch {
    // There is no mount, or no call yet.
    return "/";
  }
}
