/**
 * Sends a new wake-up for everything in the due index that is overdue, which is what makes a lost message harmless.
 *
 * An overdue item whose wake-up is still queued looks the same as one whose wake-up was lost. So while a queue has a
 * backlog, only the few that have waited longest get another; lost ones rise to that spot as the rest finish.
 */
import pMap from "p-map";
import { SECOND } from "../core/platform/clock.ts";
import { firstItems } from "../core/platform/paging.ts";
import { QUEUE_NAMES, type QueueName, type StandardQueue } from "../core/platform/queue-names.ts";
import type { Runtime } from "../core/platform/runtime.ts";
import { type DueGroup, LONG_OVERDUE, WAKE_UP_GRACE } from "../core/work/due.ts";
import { type DueKey, dueKeys } from "../core/work/due-store.ts";

interface Route {
  /** Where its wake-ups usually wait. */
  home: QueueName;
  /** Where new ones go. Never to the FIFO queue, where a crash blocks a lane's message group for some minutes. */
  to: StandardQueue;
  /** Another queue with the same worker, by which the longest overdue can pass a backlog. */
  bypass?: QueueName;
}

const DELIVERIES: Route = { home: "deliveries", to: "deliveries", bypass: "lanes" };
const LANES: Route = { ...DELIVERIES, home: "lanes" };
const JOBS: Route = { home: "jobs", to: "jobs" };

const ROUTES = Object.entries({ deliveries: DELIVERIES, lanes: LANES, paced: LANES, jobs: JOBS, alerts: JOBS }) as [
  DueGroup,
  Route,
][];

/** For each partition of the index, in one sweep. */
const MOST = { clear: 500, backlog: 5 };

/** With no way round, a wake-up joins the backlog, so only a few that are long overdue are worth one. */
const MOST_LONG_OVERDUE = 20;

export async function sweep(runtime: Runtime): Promise<void> {
  const now = runtime.clock.now();
  const backlogs = new Map(QUEUE_NAMES.map((queue) => [queue, runtime.queues.hasBacklog(queue)]));
  const isClear = async (queue: QueueName): Promise<boolean> => !(await backlogs.get(queue));
  const sweeps = ROUTES.map(([group, route]) => sweepGroup(runtime, group, route, now, isClear));
  // One queue's fault must not cut the others short.
  await Promise.allSettled([...sweeps, ...backlogs.values()]);
  const oldest = Math.min(...(await Promise.all(sweeps)));
  runtime.meter.record("OverdueSeconds", (now - oldest) / SECOND);
}

/** Sends the wake-ups that would be in empty queues, each for its own time. Sweeps find any that this leaves out. */
export async function wakeAll(runtime: Runtime): Promise<void> {
  for (const [group, { to }] of ROUTES) {
    const keys = await oldestDue(runtime, group, Number.MAX_SAFE_INTEGER, MOST.clear);
    await pMap(keys, (key) => runtime.queues.sendAt(to, key, key.dueAt - WAKE_UP_GRACE), { concurrency: 10 });
  }
}

/** Gives the earliest due time that it saw. */
async function sweepGroup(
  runtime: Runtime,
  group: DueGroup,
  { home, to, bypass }: Route,
  now: number,
  isClear: (queue: QueueName) => Promise<boolean>,
): Promise<number> {
  const { queues } = runtime;
  const [isHomeClear, isWayClear] = await Promise.all([isClear(home), isClear(to)]);
  const overdue = await oldestDue(runtime, group, now, isHomeClear && isWayClear ? MOST.clear : MOST.backlog);
  if (isWayClear) await queues.send(to, overdue);
  else if (bypass && (await isClear(bypass))) await queues.send(bypass, overdue);
  else await queues.send(to, overdue.filter(({ dueAt }) => dueAt < now - LONG_OVERDUE).slice(0, MOST_LONG_OVERDUE));
  return overdue[0]?.dueAt ?? now;
}

/** Up to `limit` from each partition of the group. */
async function oldestDue(runtime: Runtime, group: DueGroup, time: number, limit: number): Promise<DueKey[]> {
  const taken = dueKeys(runtime, group, time, limit).map((partition) => firstItems(partition, limit));
  return (await Promise.all(taken)).flat().sort((a, b) => a.dueAt - b.dueAt);
}
