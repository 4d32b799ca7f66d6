/**
 * Counts a connection's unfinished deliveries. No counter holds that number, since it would cost a write for each
 * event. But each unfinished delivery is in a marked slice of the log, in the due index or in a lane, so those three
 * are read.
 */
import pMap from "p-map";
import type { Connection } from "../config/connection.ts";
import { isFinished, isLoose, isVoid } from "../deliveries/delivery.ts";
import { holdLane, paceLane, parseLane, pullLane } from "../deliveries/lane.ts";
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

const PAGE = 500;
const AT_ONCE = { concurrency: 16 };

export async function backlogOf(project: Project, connection: Connection): Promise<Backlog> {
  const { searchTime, backlog: limit } = project.runtime.pageSizes;
  const eventIds = new Set<string>();
  let truncated = false;
  // The slices and the index also hold other connections' work, so they must leave the lanes half of the time.
  let deadline = project.now() + searchTime / 2;

  function mustStop(): boolean {
    const isOver = eventIds.size >= limit || project.now() > deadline;
    truncated ||= isOver;
    return isOver;
  }
  // Entries and index keys can be out of date, so each delivery is read too.
  async function collect(candidates: AsyncIterable<string | undefined>): Promise<void> {
    for await (const eventId of candidates) {
      if (mustStop()) return;
      if (eventId) eventIds.add(eventId);
    }
  }
  // A delivery moves on in this order, so none that is moving is missed.
  await collect(looseOn(project, connection));
  const partitions = dueKeys(project.runtime, "deliveries", Number.MAX_SAFE_INTEGER, PAGE);
  await pMap(partitions, (keys) => collect(dueOn(project, connection, keys)), AT_ONCE);
  deadline = Math.max(deadline, project.now()) + searchTime / 2;
  await pMap(lanesOf(project, connection, mustStop), (lane) => collect(waitingIn(project, connection, lane)), AT_ONCE);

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

/** Gives undefined for each entry of another connection, so that the caller can still watch the time. */
async function* waitingIn(project: Project, { id }: Connection, lane: string): AsyncGenerator<string | undefined> {
  for (let after: string | undefined; ; ) {
    const entries = await project.lanes.entries(lane, PAGE, after);
    yield* entries.map(({ connectionId, eventId }) => (connectionId === id ? eventId : undefined));
    if (entries.length < PAGE) return;
    after = entries.at(-1)?.sk;
  }
}

/** The index holds only keys, and those of every project. Gives undefined for each that is not this connection's. */
async function* dueOn(
  project: Project,
  { id }: Connection,
  keys: AsyncIterable<DueKey>,
): AsyncGenerator<string | undefined> {
  for await (const key of keys) {
    const [eventId, connectionId] = key.sk.split("#");
    yield ownerOf(key) === project.id && connectionId === id ? eventId : undefined;
  }
}

/** Gives undefined for each event that has no loose delivery on this connection. */
async function* looseOn({ slices, log }: Project, connection: Connection): AsyncGenerator<string | undefined> {
  for await (const { start, partition } of slices.marked()) {
    // A mark on one partition comes from a later attempt.
    if (partition !== undefined) continue;
    for await (const { id, deliveries } of log.walk({ from: start, to: start + slices.length - 1 })) {
      yield deliveries.some((each) => each.connectionId === connection.id && isLoose(each)) ? id : undefined;
    }
  }
}
