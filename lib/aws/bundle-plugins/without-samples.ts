/**
 * A preset's file also holds its sample event and its notes for users, which only the API and the command read. A cold
 * start pays for every byte that it parses, so the other bundles leave them out. The formatter keeps each one in the
 * shape matched here.
 */
import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

const SAMPLE = /^ {2}(?:sample|notes): (?:.*,|.*[[{(]\n(?: {4}.*\n|\n)* {2}[\]})]+,)\n/gm;

export const withoutSamples: Plugin = {
  name: "without-samples",
  setup: (build) =>
    build.onLoad({ filter: /providers[\\/]presets[\\/].*\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(SAMPLE, ""),
      loader: "ts",
    })),
};
