import { setTimeout } from "node:timers/promises";

/** False if `isDone` has not come true within `patienceMs`. */
export async function within(patienceMs: number, isDone: () => unknown, everyMs = 10) {
  const deadline = Date.now() + patienceMs;
  while (!(await isDone())) {
    if (Date.now() > deadline) return false;
    await setTimeout(everyMs);
  }
  return true;
}

export async function until(what: string, isDone: () => unknown, everyMs?: number) {
  if (!(await within(180_000, isDone, everyMs))) throw new Error(`Gave up waiting until ${what}`);
}
