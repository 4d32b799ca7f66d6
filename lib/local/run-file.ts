/**
 * Tells the operator's commands how to reach the gateway that has the data folder. Only the folder's lock says
 * whether one has: a run file that a crash or a copy left behind is removed by whoever takes the lock next.
 */
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "../../functions/core/runtime/settings.ts";
import type { Access } from "./access.ts";

export interface Run {
  access: Access;
  settings: Settings;
}

function pathIn(dataDir: string): string {
  return join(dataDir, "run.json");
}

export async function writeRunFile(dataDir: string, run: Run): Promise<void> {
  const path = pathIn(dataDir);
  await writeFile(`${path}.part`, JSON.stringify(run), { mode: 0o600 });
  await rename(`${path}.part`, path);
}

export async function readRunFile(dataDir: string): Promise<Run | undefined> {
  try {
    return JSON.parse(await readFile(pathIn(dataDir), "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function removeRunFile(dataDir: string): Promise<void> {
  return rm(pathIn(dataDir), { force: true });
}
