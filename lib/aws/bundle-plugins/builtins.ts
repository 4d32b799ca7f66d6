/**
 * Gives a bundle only those exports of Node's own modules that it uses. A real `import` reads all of a module's
 * exports, and many of them are getters that load more of Node: `node:buffer` brings web streams with it, and
 * `node:http` brings fetch. That would all be part of every cold start.
 */
import type { Plugin } from "esbuild";

/**
 * Kinesis's client imports the SDK's HTTP/2 handler, which esbuild then keeps beside the HTTP/1 handler that every
 * function starts with. That handler takes `constants` as it loads, so even those must wait until one is read.
 */
const LAZY_HTTP2 = `
  const load = () => process.getBuiltinModule("node:http2");
  const constants = new Proxy({}, { get: (_, name) => load().constants[name] });
  export default new Proxy({}, { get: (_, name) => (name === "constants" ? constants : load()[name]) });`;

export const builtins: Plugin = {
  name: "builtins",
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: path === "node:http2" ? LAZY_HTTP2 : exportsOf(path),
    }));
  },
};

/** Each is marked as pure, so that esbuild drops those that nothing imports. */
function exportsOf(id: string): string {
  const names = Object.keys(process.getBuiltinModule(id) ?? {});
  return [
    `const load = () => process.getBuiltinModule("${id}");`,
    "const read = (name) => load()[name];",
    "export default /* @__PURE__ */ load();",
    ...names.map((name) => `const _${name} = /* @__PURE__ */ read("${name}"); export { _${name} as ${name} };`),
  ].join("\n");
}
