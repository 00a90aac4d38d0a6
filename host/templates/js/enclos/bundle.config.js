// The server provides the `enclos:` modules, so the bundler must leave their imports alone.
export default { external: /^enclos:/, transform: { target: "es2022" } };
