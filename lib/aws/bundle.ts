/** Builds the functions' bundles. The construct only reads them, so an installed package needs no esbuild. */
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { FUNCTIONS } from "../topology.ts";
import { type BundleName, bundleFolder, PACKAGE_ROOT } from "./assets.ts";
import { builtins } from "./bundle-plugins/builtins.ts";
import { dictionaryFiles } from "./bundle-plugins/dictionary-files.ts";
import { lateImports } from "./bundle-plugins/late-imports.ts";
import { withoutHelp } from "./bundle-plugins/without-help.ts";

export const BUNDLE_OPTIONS = {
  absWorkingDir: PACKAGE_ROOT,
  bundle: true,
  platform: "node",
  target: "node24",
  format: "esm",
  // What is imported lazily gets a file of its own, which a cold start does not read.
  splitting: true,
  outExtension: { ".js": ".mjs" },
  // The AWS SDK's CommonJS build cannot be tree-shaken.
  mainFields: ["module", "main"],
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  // Names are kept, so that a logged stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  logLevel: "warning",
} satisfies BuildOptions;

/** The sandbox loads its thread from `worker.mjs`, beside its own chunk. */
export const SANDBOX_WORKER = { worker: "functions/core/payload/sandbox/worker.ts" };

/** The body view loads these from `parsers.mjs`, beside its own chunk. */
export const BODY_PARSERS = { parsers: "functions/core/message/formats/parsers.ts" };

const RUNS_TRANSFORMS: BundleName[] = ["jobs", "api", "configure"];

/** Those of the functions that only some stacks have. */
const OPTIONAL_HANDLERS: Partial<Record<BundleName, string>> = {
  pages: "lib/aws/pages-handler.ts",
  configure: "functions/api/stack/handler.ts",
};

/** Writes `handler.mjs` and its chunks into `folder`, removes whatever else is there, and gives the handler's path. */
export async function bundleFunction(name: BundleName, folder = bundleFolder(name)): Promise<string> {
  const entryPoints = {
    handler: OPTIONAL_HANDLERS[name] ?? `functions/${name}/handler.ts`,
    ...(name !== "pages" && BODY_PARSERS),
    ...(RUNS_TRANSFORMS.includes(name) && SANDBOX_WORKER),
  };
  return writeBundle(entryPoints, folder);
}

/** The entry points are paths from the package's root. */
export async function writeBundle(entryPoints: { handler: string }, folder: string): Promise<string> {
  const options = { ...BUNDLE_OPTIONS, entryPoints, outdir: folder, write: false } as const;
  const { handler, ...others } = entryPoints;
  const { inputs } = (await build({ ...options, metafile: true })).metafile;
  const trimmed = handler.startsWith("functions/api/") ? [] : [withoutHelp];
  const { outputFiles } = await build({
    ...options,
    plugins: [dictionaryFiles, builtins, ...trimmed, lateImports(inputs, handler, Object.values(others))],
  });

  // Each file is replaced in one step, because another synthesis may be reading the folder.
  await mkdir(folder, { recursive: true });
  for (const { path, contents } of outputFiles) {
    const draft = `${folder}.${randomUUID()}`;
    await writeFile(draft, contents);
    await rename(draft, path);
  }
  for (const file of await readdir(folder)) {
    const isStale = !outputFiles.some(({ path }) => path === join(folder, file));
    if (isStale) await rm(join(folder, file), { force: true });
  }
  return join(folder, "handler.mjs");
}

export async function bundleFunctions(): Promise<void> {
  const names = Object.keys({ ...FUNCTIONS, ...OPTIONAL_HANDLERS }) as BundleName[];
  await Promise.all(names.map((name) => bundleFunction(name)));
}
