// The component's entry point. `build.js` puts `CODE`, the bundle of `plugin.js`, before it.

import * as client from "enclos:plugin/client@1.1.0";
import * as context from "enclos:plugin/context@1.1.0";
import * as database from "enclos:plugin/database@1.1.0";
import * as files from "enclos:plugin/files@1.1.0";
import * as history from "enclos:plugin/history@1.1.0";
import * as store from "enclos:plugin/store@1.1.0";
import * as toolbox from "enclos:plugin/toolbox@1.1.0";

const AsyncFunction = (async () => {}).constructor;

/** Runs a bundle, and gives the exports that it has set. */
async function load(code) {
  const component = { imports: { client, context, database, files, history, store, toolbox } };
  await new AsyncFunction("component", `"use strict";${code}`)(component);
  return component.exports;
}

const snapshot = await load(CODE);
let current;

function loadEdits() {
  const edited = context.bundledFile("/.enclos-code/edited.js");
  return edited ? load(new TextDecoder().decode(edited)) : snapshot;
}

/** The functions of one interface, each passed on to the newest code. */
function forward(name) {
  const call = (key) => async (...parameters) => (await (current ??= loadEdits()))[name][key](...parameters);
  return Object.fromEntries(Object.keys(snapshot[name]).map((key) => [key, call(key)]));
}

export const about = forward("about");
export const tools = forward("tools");
export const resources = forward("resources");
export const prompts = forward("prompts");
