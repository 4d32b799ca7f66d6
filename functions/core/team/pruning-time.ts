import { DAY, HOUR } from "../platform/clock.ts";

/** The hour, in UTC, at which what is past retention is deleted each day. */
const PRUNING_HOUR = 3;

export function nextPruningAfter(time: number): number {
  const offset = PRUNING_HOUR * HOUR;
  return (Math.floor((time - offset) / DAY) + 1) * DAY + offset;
}
