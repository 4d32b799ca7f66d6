/**
 * The table is the truth, and a queue message only wakes a worker. The due index is what makes that so. An item with
 * unfinished work carries the time at which its wake-up counts as lost, and only such items are in the index. A
 * scheduled task, the sweeper, reads it and sends a new wake-up for whatever is overdue. So purging every queue loses
 * nothing.
 *
 * A first attempt is the exception. It is kept out of the index, and is found through `slice-store.ts`.
 */
import { crc32 } from "node:zlib";
import { MINUTE, SECOND } from "../platform/clock.ts";
import type { Key } from "../platform/item.ts";

/** How many partitions of the index each group of work has. */
export const DUE_PARTITIONS = {
  deliveries: 16,
  lanes: 4,
  jobs: 4,
  metrics: 1,
  // Only items of format 1 are in these.
  paced: 1,
  alerts: 1,
};

export type DueGroup = keyof typeof DUE_PARTITIONS;

export interface Due {
  due: string;
  dueAt: number;
}

/** How long a wake-up gets to arrive before another is sent. */
export const WAKE_UP_GRACE = 10 * SECOND;

/** Work that is this late gets another wake-up even if that must join a backlog. */
export const LONG_OVERDUE = 15 * MINUTE;

export const NOT_DUE = { due: undefined, dueAt: undefined };

export function dueIn(group: DueGroup, key: Key, dueAt: number): Due {
  return { due: `${group}#${crc32(key.pk + key.sk) % DUE_PARTITIONS[group]}`, dueAt };
}

/** For an item whose wake-up should arrive at `time`. */
export function wokenAt(group: DueGroup, key: Key, time: number): Due {
  return dueIn(group, key, time + WAKE_UP_GRACE);
}
