/**
 * A preset's file also holds what helps a person to set it up: its other names, where to find its secret, the
 * credentials that get pasted by mistake, notes and a sample event. Only the API and the command read those. A cold
 * start pays for every byte that it parses, so the other bundles leave them out. The formatter keeps each one in the
 * shape matched here.
 */
import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

const HELP =
  /^ {2}(?:(?:aliases|secret|mistake)(?=: \[)|notes|sample): (?:.*,|.*[[{(]\n(?: {4}.*\n|\n)* {2}[\]})]+,)\n/gm;

export const withoutHelp: Plugin = {
  name: "without-help",
  setup: (build) =>
    build.onLoad({ filter: /providers[\\/]presets[\\/].*\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(HELP, ""),
      loader: "ts",
    })),
};
