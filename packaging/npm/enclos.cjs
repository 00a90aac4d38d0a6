#!/usr/bin/env node
// Runs the executable in this platform's package, on the same streams.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const name = `enclos-${process.platform}-${process.arch}`;

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`enclos: ${message}`);
  process.exit(2);
};

/** @returns {string} */
function executable() {
  try {
    return require.resolve(`${name}/enclos${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is missing: either optional dependencies were left out, or there is none for this system`);
  }
}

const child = spawn(executable(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
process.on("SIGTERM", () => child.kill("SIGTERM"));
// A terminal's Ctrl-C reaches both processes, and a second one would cut the server's calls short.
process.on("SIGINT", () => process.stderr.isTTY || child.kill("SIGINT"));
