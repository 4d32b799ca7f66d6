/** Puts each compression dictionary beside a bundle as its bytes. Reading those is quicker than parsing them as source. */
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";

const BYTES = "dictionary-bytes";

export const dictionaryFiles: Plugin = {
  name: "dictionary-files",
  setup(build) {
    build.onLoad({ filter: /[/\\]platform[/\\]dictionaries[/\\][\w-]+\.ts$/, namespace: "file" }, () => ({
      contents: `
        const { readFileSync } = process.getBuiltinModule("node:fs");
        import file from "${BYTES}";
        export const DICTIONARY = readFileSync(new URL(file, import.meta.url));`,
    }));
    build.onResolve({ filter: new RegExp(`^${BYTES}$`) }, ({ importer }) => ({
      path: `${basename(importer, ".ts")}.bin`,
      namespace: BYTES,
      pluginData: importer,
    }));
    build.onLoad({ filter: /./, namespace: BYTES }, async ({ pluginData: source }) => ({
      contents: (await import(pathToFileURL(source).href)).DICTIONARY,
      loader: "file",
    }));
  },
};
