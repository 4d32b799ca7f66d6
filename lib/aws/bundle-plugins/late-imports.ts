/**
 * Keeps the code that a handler loads at its start in one file. esbuild makes a file for each set of entry points that
 * share some code, and every `import()` is an entry point. So each module that is loaded late splits the handler's own
 * code further, and every file adds to a cold start. If late modules import the handler, which has run by then, they
 * all share the whole of it and nothing is split.
 */
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Metafile, Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../assets.ts";

/** `inputs` are from a first build without the plugin. `others` are entry points that run without the handler. */
export function lateImports(inputs: Metafile["inputs"], handler: string, others: string[]): Plugin {
  const importsOf = (file: string): Metafile["inputs"][string]["imports"] => inputs[file]?.imports ?? [];
  function reachedFrom(starts: string[], follows: (kind: string) => boolean): Set<string> {
    const reached = new Set(starts);
    for (const file of reached) for (const { path, kind } of importsOf(file)) if (follows(kind)) reached.add(path);
    return reached;
  }
  const atStart = reachedFrom([handler], (kind) => kind !== "dynamic-import");
  const elsewhere = reachedFrom(others, () => true);
  const late = Object.keys(inputs)
    .flatMap(importsOf)
    .filter(({ kind, path }) => kind === "dynamic-import" && inputs[path]?.format === "esm")
    .filter(({ path }) => !atStart.has(path) && !elsewhere.has(path));
  const files = new Set(late.map(({ path }) => resolve(PACKAGE_ROOT, path)));
  const line = `import ${JSON.stringify(resolve(PACKAGE_ROOT, handler))};`;
  return {
    name: "late-imports",
    setup: (build) =>
      build.onLoad({ filter: /\.m?[jt]s$/ }, async ({ path }) =>
        files.has(path) ? { contents: `${await readFile(path, "utf8")}\n${line}`, loader: "default" } : undefined,
      ),
  };
}
