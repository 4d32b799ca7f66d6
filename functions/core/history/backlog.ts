/**
 * Counts a connection's unfinished deliveries. No counter holds that number, since it would cost a write for each
 * event. But each unfinished delivery is in a marked slice of the log, in the due index or in a lane, so those three
 * are read.
 */
import pMap from "p-map";
import type { Connection } from "../config/connection.ts";
import { type DeliveryId, isFinished, isLoose, isVoid } from "../deliveries/delivery.ts";
import { holdLane, paceLane, parseLane, pullLane } from "../deliveries/lane.ts";
import { deliveryIdOf } from "../deliveries/store.ts";
import { timeOf } from "../platform/ids.ts";
import { ownerOf } from "../platform/item.ts";
import { everyItem } from "../platform/paging.ts";
import type { Project } from "../project.ts";
import { type DueKey, dueKeys } from "../work/due-store.ts";

export interface Backlog {
  count: number;
  /** When the oldest of their events arrived. */
  oldestAt?: number;
  /** There was too much to read, so there may be more. */
  truncated: boolean;
}

/** The events that may have an unfinished delivery on one connection. */
interface Candidates {
  eventIds: Set<string>;
  truncated?: boolean;
}

const PAGE = 500;
const AT_ONCE = { concurrency: 16 };

export async function backlogOf(project: Project, connection: Connection): Promise<Backlog> {
  return (await backlogsOf(project, [connection]))[0] as Backlog;
}

/** In the order of `connections`. The slices and the index hold every connection's work, so they are read only once. */
export async function backlogsOf(project: Project, connections: Connection[]): Promise<Backlog[]> {
  const { searchTime, backlog: limit } = project.runtime.pageSizes;
  const counts = new Map(connections.map(({ id }): [string, Candidates] => [id, { eventIds: new Set() }]));
  // The slices and the index must leave the lanes half of the time.
  let deadline = project.now() + searchTime / 2;

  /** Whether none of these may take more. That is noted on each one that may not. */
  function mustStop(wanted: Candidates[]): boolean {
    const isLate = project.now() > deadline;
    for (const each of wanted) each.truncated ||= isLate || each.eventIds.size >= limit;
    return isLate || wanted.every(({ eventIds }) => eventIds.size >= limit);
  }
  async function collect(found: AsyncIterable<DeliveryId[]>, wanted: Candidates[]): Promise<void> {
    for await (const deliveries of found) {
      if (mustStop(wanted)) return;
      for (const { connectionId, eventId } of deliveries) {
        const own = counts.get(connectionId);
        if (own && wanted.includes(own) && own.eventIds.size < limit) own.eventIds.add(eventId);
      }
    }
  }

  // A delivery moves on in this order, so none that is moving is missed.
  const all = [...counts.values()];
  await collect(looseIn(project), all);
  const partitions = dueKeys(project.runtime, "deliveries", Number.MAX_SAFE_INTEGER, PAGE);
  await pMap(partitions, (keys) => collect(dueIn(project, keys), all), AT_ONCE);
  deadline = Math.max(deadline, project.now()) + searchTime / 2;
  return pMap(connections, async (connection) => {
    const own = counts.get(connection.id) as Candidates;
    const lanes = lanesOf(project, connection, () => mustStop([own]));
    await pMap(lanes, (lane) => collect(waitingIn(project, lane), [own]), AT_ONCE);
    return confirmed(project, connection, own);
  });
}

/** Lane entries and index keys can be out of date, so each delivery is read too. */
async function confirmed(project: Project, connection: Connection, candidates: Candidates): Promise<Backlog> {
  const { eventIds, truncated = false } = candidates;
  const unfinished = await pMap(
    [...eventIds].sort(),
    async (eventId) => {
      const delivery = await project.deliveries.get({ eventId, connectionId: connection.id });
      return delivery && !isFinished(delivery) && !isVoid(delivery, connection) ? [eventId] : [];
    },
    { concurrency: PAGE },
  );
  const [oldest, ...rest] = unfinished.flat();
  return oldest ? { count: 1 + rest.length, oldestAt: timeOf(oldest), truncated } : { count: 0, truncated };
}

async function* lanesOf(project: Project, connection: Connection, mustStop: () => boolean): AsyncGenerator<string> {
  yield* [holdLane(connection), pullLane(connection), paceLane(connection.destinationId)];
  for await (const { sk: lane } of everyItem((after) =>
    project.lanes.statesOf(connection.id, { after, limit: PAGE }),
  )) {
    if (parseLane(lane).type !== "order") continue;
    if (mustStop()) return;
    yield lane;
  }
}

// These three give a list for each item that they read, also an empty one, so that the caller can watch the time.

async function* waitingIn(project: Project, lane: string): AsyncGenerator<DeliveryId[]> {
  for (let after: string | undefined; ; ) {
    const entries = await project.lanes.entries(lane, PAGE, after);
    yield* entries.map((entry) => [entry]);
    if (entries.length < PAGE) return;
    after = entries.at(-1)?.sk;
  }
}

/** The index holds only keys, and those of every project. */
async function* dueIn(project: Project, keys: AsyncIterable<DueKey>): AsyncGenerator<DeliveryId[]> {
  for await (const key of keys) {
    const delivery = deliveryIdOf(key);
    yield delivery && ownerOf(key) === project.id ? [delivery] : [];
  }
}

async function* looseIn({ slices, log }: Project): AsyncGenerator<DeliveryId[]> {
  for await (const { start, partition } of slices.marked()) {
    // A mark on one partition comes from a later attempt.
    if (partition !== undefined) continue;
    for await (const { deliveries } of log.walk({ from: start, to: start + slices.length - 1 })) {
      yield deliveries.filter(isLoose);
    }
  }
}
