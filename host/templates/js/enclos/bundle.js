// Makes one script of the project and its packages, and refuses what could not run in a component.

import { isBuiltin } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";

/** jco has its stand-ins for Node's modules in files that it does not export. Its version is pinned. */
export const inJco = (file) => new URL(file, import.meta.resolve("@bytecodealliance/jco"));

/** Node's modules that only compute. The others need files, processes or a network. */
const SUPPORTED = "assert async_hooks buffer events path querystring stream string_decoder timers url util";

/** @param {string} entry It exports nothing, so the result is fit to be a function's body. */
export async function bundle(entry) {
  const { bundleComponentChunk } = await import(inJco("bundle.js"));
  const { engineCompatPlugin } = await import(inJco("engine-compat.js"));
  const { nodeBuiltinPlugin, nodeGlobals } = await import(inJco("node-builtins/index.js"));
  const refused = new Set();
  const { code, imports } = await bundleComponentChunk(entry, {
    config: {
      transform: { target: "es2022", define: { "import.meta": "{}" } },
      // Many packages say there what to leave out where Node is absent.
      resolve: { aliasFields: [["browser"]] },
      output: { keepNames: true },
      logLevel: "silent",
    },
    inject: nodeGlobals(),
    plugins: [guard(refused), nodeBuiltinPlugin({ imports: [], exports: [] }), engineCompatPlugin()],
  });
  if (refused.size === 0) imports.forEach((name) => refused.add(`something imports ${name}`));
  if (refused.size > 0) {
    throw new Error(
      `These imports cannot work in a component:\n  ${[...refused].join("\n  ")}\n` +
        `help: reach files through enclos/index.js. Of Node's modules there are: ${SUPPORTED}`,
    );
  }
  return code;
}

/** @param {Set<string>} refused */
function guard(refused) {
  return {
    name: "enclos",
    transform(code, id) {
      const own = JSON.stringify(fileURLToPath(new URL("environment.js", import.meta.url)));
      return id.startsWith("\0") ? code.replace(/"wasi:cli\/environment@[\d.]+"/, () => own) : null;
    },
    async resolveId(id, importer, options) {
      const isStandIn = /^\0|node_modules.(@bytecodealliance|unenv)./.test(importer ?? "\0");
      if (isStandIn || id.startsWith("\0")) return null;
      const name = id.replace(/^node:/, "").split("/")[0];
      const found = await this.resolve(id, importer, { ...options, skipSelf: true });
      const isPackage = found && !found.external && !found.id.startsWith("\0");
      const works = isPackage
        ? !found.id.endsWith(".node")
        : found && !found.external && (!isBuiltin(id) || SUPPORTED.split(" ").includes(name));
      if (works) return found;
      refused.add(`${relative(".", importer)} imports ${id}`);
      return { id, external: true };
    },
  };
}
