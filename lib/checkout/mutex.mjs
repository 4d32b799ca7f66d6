/** Two installs at once, as from `npm start` and `npm test` in two terminals, would ruin each other's work. */
import { mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT } from "./packages.mjs";

/** Exists while an install runs, which touches it each second. One that was killed no longer does. */
const MARKER = join(ROOT, "node_modules/.installing");
const ABANDONED_AFTER_MS = 5000;

const removeMarker = () => rmSync(MARKER, { recursive: true, force: true });

/** @type {<T>(work: () => Promise<T>) => Promise<T>} */
export async function exclusively(work) {
  // `mkdirSync` gives a path only to the one who made the folder.
  for (let tries = 0; !mkdirSync(MARKER, { recursive: true }); tries++) {
    if (tries === 0) console.error("Waiting for another install in this folder.");
    await setTimeout(250);
    const marker = statSync(MARKER, { throwIfNoEntry: false });
    if (marker && Date.now() - marker.mtimeMs > ABANDONED_AFTER_MS) removeMarker();
  }
  const touching = setInterval(() => utimesSync(MARKER, new Date(), new Date()), 1000);
  try {
    return await work();
  } finally {
    clearInterval(touching);
    removeMarker();
  }
}
