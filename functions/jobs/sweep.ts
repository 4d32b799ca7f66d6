/**
 * Sends a new hint for everything that is overdue, which is what makes a lost message harmless.
 *
 * An overdue item whose hint is still queued looks the same as one whose hint was lost. So while a queue has a
 * backlog, only the few that have waited longest get another; lost ones rise to that spot as the rest finish.
 */
import { QUEUE_NAMES, type QueueName } from "../core/queues/names.ts";
import { MINUTE, SECOND } from "../core/runtime/clock.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { DUE_SHARDS } from "../core/store/item.ts";

/** A working queue shows a few messages now and then. */
const BACKLOG = 20;

/** For each partition of the index, in one sweep. */
const HINTS = { idle: 500, backlog: 2 };

const LONG_OVERDUE = 15 * MINUTE;

export async function sweep(runtime: Runtime): Promise<void> {
  const now = runtime.clock.now();
  const sweeps = QUEUE_NAMES.map((queue) => sweepQueue(runtime, queue, now));
  // One queue's fault must not cut the others short.
  await Promise.allSettled(sweeps);
  const oldest = Math.min(...(await Promise.all(sweeps)));
  runtime.meter.record("OverdueSeconds", (now - oldest) / SECOND);
}

/** Gives the earliest due time that it saw. */
async function sweepQueue(runtime: Runtime, queue: QueueName, now: number): Promise<number> {
  const isBacklogged = (await runtime.queues.depth(queue)) > BACKLOG;
  const limit = isBacklogged ? HINTS.backlog : HINTS.idle;
  const oldest = await Promise.all(
    Array.from({ length: DUE_SHARDS[queue] }, async (_, shard) => {
      const overdue = [];
      for await (const key of runtime.table.due(`${queue}#${shard}`, now, limit)) {
        if (overdue.push(key) === limit) break;
      }
      const hints = overdue.filter(({ dueAt }) => !isBacklogged || dueAt < now - LONG_OVERDUE);
      await runtime.queues.send(queue, hints, String(now));
      return overdue[0]?.dueAt ?? now;
    }),
  );
  return Math.min(...oldest);
}
