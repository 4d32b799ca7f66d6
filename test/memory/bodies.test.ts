import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../lib/topology.ts";
import { IS_FULL_SIZE } from "../support/samples.ts";
import type { Shape } from "./bodies.ts";

const PROGRAM = fileURLToPath(new URL("read-bodies.ts", import.meta.url));
const ID = "1152921506151679042";

/** Left for what the program does not hold: the AWS clients, and the stored bytes of a batch of ten. */
const RESERVE_MB = 140;

async function read(reader: string, cases: [Shape, "plain" | "gzip"][]) {
  const args = ["--max-old-space-size=160", PROGRAM, JSON.stringify([reader, cases])];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env: {} })).stdout);
}

test.runIf(IS_FULL_SIZE)(
  "keys, types, search, masking and summaries read the largest bodies within a function's memory",
  async () => {
    const { results, peakMb } = await read("views", [
      ["numbers", "gzip"],
      ["objects", "gzip"],
      ["deep", "plain"],
      ["keys", "plain"],
      ["escapes", "plain"],
      ["long name", "plain"],
      ["not UTF-8", "plain"],
      ["fields", "plain"],
      ["spaces", "gzip"],
    ]);
    expect(results).toEqual([...Array(7).fill({ id: ID, isFound: true }), ...Array(2).fill({ isFound: false })]);
    expect(peakMb).toBeLessThan(Math.min(FUNCTIONS.ingest.memoryMb, FUNCTIONS.jobs.memoryMb) - RESERVE_MB);
  },
);

/** Each with what its key reads as. The first always runs. */
const FORMATS: [Shape, string][] = [
  ["XML elements", "7"],
  ["form brackets", "7"],
  ["XML names", "7"],
  ["XML deep", "7"],
  ["XML entities", "7"],
  ["XML past the limit", "The body has more than 500000 fields."],
  ["fields", "The body has more than 500000 fields."],
  ["form names", "7"],
  ["form quotes", "7"],
  ["parts", "7"],
  ["lines", "json_lines"],
  ["marks", "json"],
];

test.for(IS_FULL_SIZE ? FORMATS : FORMATS.slice(0, 1))("16 MiB of %s fit in memory", async ([shape, key]) => {
  const fields = await read("fields", [[shape, "gzip"]]);
  expect(fields.results).toEqual([key]);
  expect(fields.peakMb).toBeLessThan(FUNCTIONS.ingest.memoryMb - RESERVE_MB);
  if (!IS_FULL_SIZE) return;
  const texts = await read("texts", [[shape, "gzip"]]);
  expect(texts.results).toEqual([false]);
  expect(texts.peakMb).toBeLessThan(Math.min(FUNCTIONS.api.memoryMb, FUNCTIONS.jobs.memoryMb) - RESERVE_MB);
});

test.runIf(IS_FULL_SIZE)(
  "transforms of the largest bodies run, or fail by the sandbox's limit, within a worker's memory",
  async () => {
    const { results, peakMb } = await read("transforms", [
      ["numbers", "plain"],
      ["objects", "gzip"],
    ]);
    expect(results).toEqual([`[${ID}]`, expect.stringContaining("64 MiB")]);
    expect(peakMb).toBeLessThan(FUNCTIONS.jobs.memoryMb - RESERVE_MB);
  },
);
