/**
 * How often anything is read again. Each read costs money on AWS, so it is frequent only while someone is at the
 * page. A hidden tab reads nothing, which is the query library's own rule.
 */
import { focusManager } from "@tanstack/react-query";
import { isTransient } from "./errors.ts";
import { slowedWait } from "./slowed-wait.ts";

const AWAY_MS = 60_000;

let lastInput = Date.now();
const lastChanges = new WeakMap<object, { shown: unknown; at: number }>();

/** Someone who comes back to the page gets it brought up to date at once. */
export function watchAttention(): void {
  function noteInput(): void {
    const wasAway = Date.now() - lastInput > AWAY_MS;
    lastInput = Date.now();
    if (wasAway) focusManager.onFocus();
  }
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel", "visibilitychange"]) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
}

/**
 * For a query's `refetchInterval`. `every` is the wait in milliseconds while someone is looking.
 * `shown` is the part of the data whose change is worth noticing.
 */
export function pollingWait(
  query: { state: { data: unknown; error: Error | null } },
  every: number | false | undefined,
  shown = query.state.data,
): number | false {
  const { error } = query.state;
  if (!every || (error && !isTransient(error))) return false;
  const now = Date.now();
  // The cache keeps the same object for as long as the replies are equal.
  const known = lastChanges.get(query);
  const change = known && known.shown === shown ? known : { shown, at: now };
  lastChanges.set(query, change);
  return slowedWait(every, { sinceInput: now - lastInput, sinceChange: now - change.at });
}
