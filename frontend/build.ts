/** Builds the admin app and the portal into dist/frontend, unless what is there came from the same sources. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

const ROOT = dirname(import.meta.dirname);
const OUTPUT = join(ROOT, "dist/frontend");
/** Outside the output, so that it is not published with it. */
const STAMP = join(ROOT, "dist/frontend.sha256");
/** The app uses the client, and may import a pure rule from anywhere in the functions. */
const SOURCE_FOLDERS = ["frontend", "lib/client", "functions"];
/** Vite and the type check write these, and neither changes the result. */
const NOT_SOURCE = /^(node_modules\b|generated\.ts$)/;
const PAGE = "index.html";
/** The files whose names never change, and which name all the others. */
const ENTRIES = ["portal.js", PAGE];
const MAX_WAIT_MS = 300_000;

/** Gives the folder that holds the built app. */
export async function ensureAppBuilt(): Promise<string> {
  const deadline = Date.now() + MAX_WAIT_MS;
  for (;;) {
    try {
      await buildIfStale();
      return OUTPUT;
    } catch (error) {
      // Vite refuses while it is building for someone else. Their result will probably serve us too.
      if (!String(error).includes("Found another Vite build process") || Date.now() > deadline) throw error;
      await setTimeout(1000);
    }
  }
}

async function buildIfStale(): Promise<void> {
  const wanted = await fingerprint();
  if (existsSync(join(OUTPUT, PAGE)) && existsSync(STAMP) && (await readFile(STAMP, "utf8")) === wanted) return;

  if (import.meta.main) console.error("Building the admin app.");
  await mkdir(join(OUTPUT, "assets"), { recursive: true });
  const staging = await mkdtemp(`${OUTPUT}-`);
  try {
    await runVite(staging);
    await publish(staging);
    await writeFile(STAMP, wanted);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Every start waits for this, and many small files are read fastest without promises. */
async function fingerprint(): Promise<string> {
  const hash = createHash("sha256").update(readFileSync(join(ROOT, "package-lock.json")));
  for (const folder of SOURCE_FOLDERS) {
    for (const file of await filesIn(join(ROOT, folder))) {
      if (!NOT_SOURCE.test(file)) hash.update(`\0${file}\0`).update(readFileSync(join(ROOT, folder, file)));
    }
  }
  return hash.digest("hex");
}

/** In a process of its own, because Vite takes its mode from NODE_ENV, which belongs to our caller. */
async function runVite(outDir: string): Promise<void> {
  const vite = join(ROOT, "node_modules/vite/bin/vite.js");
  await promisify(execFile)(process.execPath, [vite, "build", "--outDir", outDir], {
    cwd: import.meta.dirname,
    env: { ...process.env, NODE_ENV: "production" },
  });
}

/**
 * File by file, and the entries last, so that a reader never meets a page without its assets. Two builds that start
 * together both get past Vite's check, and do no harm: the same sources give the same files.
 */
async function publish(staging: string): Promise<void> {
  const built = await filesIn(staging);
  for (const file of [...built.filter((name) => !ENTRIES.includes(name)), ...ENTRIES]) {
    await rename(join(staging, file), join(OUTPUT, file));
  }
  for (const file of await filesIn(OUTPUT)) {
    if (!built.includes(file)) await rm(join(OUTPUT, file), { force: true });
  }
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

if (import.meta.main) await ensureAppBuilt();
