/** How long a fresh process takes to import each deployed bundle, against a bare handler built with the same options. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { bundleFunction, writeBundle } from "../../../lib/aws/bundle.ts";
import { scratchFolder } from "../rig/folder.ts";
import { median } from "../rig/statistics.ts";

const TIME_IMPORT = `
  const start = performance.now();
  const { handler } = await import(process.argv[1]);
  const ms = performance.now() - start;
  if (typeof handler !== "function") throw new Error("The bundle has no handler");
  console.log(ms);`;

export async function measureColdImport({ ms }) {
  await using folder = await scratchFolder();
  const [ingest, deliver, floor] = await Promise.all([
    bundleFunction("ingest", join(folder.path, "ingest")),
    bundleFunction("deliver", join(folder.path, "deliver")),
    writeBundle({ handler: "test/bench/programs/bare-handler.ts" }, join(folder.path, "floor")),
  ]);

  const times = { ingest: [], deliver: [], floor: [] };
  for (const deadline = Date.now() + ms; Date.now() < deadline || times.floor.length < 3; ) {
    times.ingest.push(await importMs(ingest));
    times.deliver.push(await importMs(deliver));
    times.floor.push(await importMs(floor));
  }
  return {
    cold_import_vs_floor: median(times.ingest) / median(times.floor),
    deliver_import_vs_floor: median(times.deliver) / median(times.floor),
    cold_import_ms: {
      ingest: median(times.ingest),
      deliver: median(times.deliver),
      floor: median(times.floor),
      samples: times.floor.length,
    },
  };
}

/** The empty environment keeps out a compile cache, which Lambda would not have. */
async function importMs(file: string) {
  const args = ["--input-type=module", "--eval", TIME_IMPORT, pathToFileURL(file).href];
  return Number((await promisify(execFile)(process.execPath, args, { env: {} })).stdout);
}
