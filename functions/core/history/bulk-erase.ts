/**
 * Erases the events that match a filter, with their duplicates and the bots' replies to them.
 *
 * 1. It notes their ids.
 * 2. It marks each event as erased, after which every reader takes it for gone, and cancels its deliveries.
 * 3. A worker that read an event just before its mark may still start on it for the length of one lease, and only the
 *    cancelled delivery stops it. So the job waits that long, and then removes everything, the marked event last.
 *
 * A split or a release from quarantine that has stalled could make an erased event again. So the id of a batch's item,
 * and the key of a release, stay blocked for a day.
 */
import pMap from "p-map";
import { cancelByHand, placesOf } from "../deliveries/cancellation.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import { replyIdentity } from "../deliveries/webhook-id.ts";
import { partitionOf } from "../events/keys.ts";
import { itemId } from "../events/split-store.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { copyTerm } from "../events/terms.ts";
import { ifMissing } from "../platform/bucket.ts";
import { SECOND } from "../platform/clock.ts";
import type { Project } from "../project.ts";
import type { Progress } from "../work/job.ts";
import { isLeased, LEASE } from "../work/lease.ts";
import { removeSome, StoredNotes } from "../work/note-store.ts";
import { inPhases, type Step } from "./bulk-phases.ts";
import { eraseEvents } from "./erase.ts";
import type { EventFilter } from "./filter.ts";
import type { Row } from "./log-store.ts";
import { searchEvents } from "./search.ts";
import type { ShownEvent } from "./shown.ts";

export interface EraseTask {
  type: "erase";
  filter: EventFilter;
}

type Marked = Row & { erased: EventItem };

/** The note of an item of a batch, which its split may not have made yet. */
const MAY_BE_UNMADE = "item";

/** Each event takes several calls in a row, so many must overlap. */
const AT_ONCE = { concurrency: 50 };

const LOOK_AGAIN = 2 * SECOND;

export const ERASE_JOB = inPhases<EraseTask>([noteEvents, markPage], [removePage]);

async function noteEvents({ project, job, notes, after, deadline }: Step<EraseTask>): Promise<Progress> {
  const { filter } = job.task;
  // A batch holds other people's items too. They go with it only if it was named, and else must match by themselves.
  const isNamed = (filter.ids ?? filter.eventId) !== undefined;
  const itemsOf = ({ event: { id, batchSize = 0 } }: ShownEvent): string[] =>
    Array.from({ length: isNamed ? batchSize : 0 }, (_, index) => itemId(id, index));
  const rowsOf = (shown: ShownEvent): number => 1 + itemsOf(shown).length;
  const page = { after, limit: project.runtime.pageSizes.bulk, timeBudget: deadline - project.now(), rowsOf };
  const { items: found, next } = await searchEvents(project, filter, page);

  const batches = isNamed ? [] : found.flatMap(({ event }) => (event.batchSize === undefined ? [] : event));
  const splits = await Promise.all(batches.map(({ sourceId, id }) => project.splits.get(sourceId, id)));
  if (splits.some(Boolean)) return { cursor: after ?? "", notBefore: project.now() + LOOK_AGAIN };

  const noted = new Map<string, unknown>(found.map(({ event }) => [event.id, true]));
  for (const id of found.flatMap(itemsOf)) noted.set(id, MAY_BE_UNMADE);
  const read = new Map(
    found.map(({ item, deliveries }): [string, Row] => [item.sk, { id: item.sk, item, deliveries }]),
  );
  const rowOf = async (id: string): Promise<Row | undefined> => read.get(id) ?? project.log.stored(id);
  for (let fresh = [...noted.keys()]; fresh.length > 0; ) {
    const copies = await pMap(fresh, async (id) => copiesOf(project, await rowOf(id)), AT_ONCE);
    fresh = [...new Set(copies.flat())].filter((id) => !noted.has(id));
    for (const id of fresh) noted.set(id, true);
  }
  await notes.write(noted);
  return { cursor: next };
}

/** Newest first, because an ordered lane goes on to the next event as soon as its head is cancelled. */
async function markPage({ project, job, notes, after, isDryRun }: Step<EraseTask>): Promise<Progress> {
  const { items, next } = await notes.page("evt_", { after, limit: project.runtime.pageSizes.bulk, descending: true });
  const ids = items.map(([id]) => id);
  if (isDryRun) {
    return { cursor: next, enqueued: (await pMap(ids, (id) => project.events.get(id))).filter(Boolean).length };
  }
  await pMap(items, ([id, note]) => (note === MAY_BE_UNMADE ? project.events.reserve(id) : undefined), AT_ONCE);
  const enqueued = await mark(project, job.id, ids);
  const mustWait = next === undefined && ids.length > 0;
  return { cursor: next, enqueued, notBefore: mustWait ? project.now() + LEASE : undefined };
}

/** It takes each note away once its event is gone, so every page starts from the first that is left. */
async function removePage({ project, job, notes }: Step<EraseTask>): Promise<Progress> {
  const ids = (await notes.page("evt_", { limit: project.runtime.pageSizes.bulk })).items.map(([id]) => id);
  if (ids.length === 0) return {};
  const rows = await pMap(ids, (id) => project.log.stored(id), AT_ONCE);
  // Copies that the last page found are noted, but not marked yet. They too must wait for one lease.
  const late = rows.flatMap((row) => row?.item?.sk ?? []);
  if (late.length > 0)
    return { cursor: "", enqueued: await mark(project, job.id, late), notBefore: project.now() + LEASE };

  const own = rows.filter((row): row is Marked => row?.erased?.erasedBy === job.id);
  const halted = await pMap(own, (row) => halt(project, job.id, row), AT_ONCE);
  const later = { cursor: "", notBefore: project.now() + LOOK_AGAIN };
  if ((await pMap(halted, (row) => isInUse(project, row), AT_ONCE)).includes(true)) return later;

  // A bot may have answered a request that was under way, or a copy have been on its way in.
  const copies = await pMap(halted, (row) => copiesOf(project, row), AT_ONCE);
  await notes.write(new Map(copies.flat().map((id) => [id, true])));
  if (!(await eraseEvents(project, halted))) return later;
  const batchIds = new Set(halted.flatMap(({ erased }) => eventOf(erased).batchId ?? []));
  await pMap(batchIds, (id) => project.events.eraseBody(id), AT_ONCE);
  await pMap(halted, ({ erased }) => project.index.remove(erased).then(() => project.events.erase(erased)), AT_ONCE);
  await notes.remove(ids);
  return { cursor: "" };
}

/** Gives how many of the events are this job's. One that another erasure has marked is left to that. */
async function mark(project: Project, jobId: string, ids: string[]): Promise<number> {
  const markOne = (id: string): Promise<boolean> =>
    project.slices.around(id, () => project.events.markErased(id, jobId), partitionOf(id));
  const isOwn = await pMap(ids, markOne, AT_ONCE);
  const own = ids.filter((_, index) => isOwn[index]);
  async function haltOne(id: string): Promise<void> {
    const row = await project.log.stored(id);
    if (row?.erased) await halt(project, jobId, { ...row, erased: row.erased });
  }
  await pMap(own, haltOne, AT_ONCE);
  return own.length;
}

/**
 * Cancels a marked event's deliveries, frees its keys, and removes the quarantined request that it was. Gives the row
 * with its deliveries as they are then.
 */
async function halt(project: Project, jobId: string, row: Marked): Promise<Marked> {
  const { id, erased: item } = row;
  const { identities, lanes } = project;
  async function stop(delivery: Delivery): Promise<Delivery[]> {
    const stopped = await cancelByHand(project, delivery, jobId);
    if (delivery.status === "cancelled") {
      await pMap(await placesOf(project, delivery), (entry) => lanes.leave(entry));
      // Only its runner can remove the copy of an entry that a listener has pinned.
      if (delivery.pulled && delivery.orderLane) await lanes.wake(delivery.orderLane);
    }
    return stopped ? [stopped] : [];
  }
  const deliveries = await pMap([...row.deliveries, ...(await unstartedOf(project, row))], stop, AT_ONCE);

  if (item.dedupe) await identities.release(item.dedupe, id);
  // A release that has stalled would make the event again, if it found its key free.
  if (item.once) await (item.release ? identities.block(item.once) : identities.release(item.once, id));
  if (item.release) {
    await project.quarantine.discard([item.release.requestId]);
    const keptReplies = new StoredNotes(project, item.release.requestId);
    while (await removeSome(keptReplies));
  }
  return { ...row, deliveries: deliveries.flat() };
}

/** A removal that was cut off may have taken its list of targets already. */
async function unstartedOf(project: Project, { erased, deliveries }: Marked): Promise<Delivery[]> {
  const started = new Set(deliveries.map(({ connectionId }) => connectionId));
  return project.deliveries.owedBy(erased, ({ connectionId }) => !started.has(connectionId)).catch(ifMissing([]));
}

/** A worker is sending it, or a split still needs it or its batch. */
async function isInUse(project: Project, { id, erased, deliveries }: Marked): Promise<boolean> {
  if (deliveries.some((delivery) => isLeased(delivery, project.now()))) return true;
  const { sourceId, batchSize, batchId = batchSize === undefined ? undefined : id } = eventOf(erased);
  return batchId !== undefined && (await project.splits.get(sourceId, batchId)) !== undefined;
}

/** The events that can repeat what this one says: its duplicates, those of its batch, and the replies of bots. */
async function copiesOf(project: Project, row: Row | undefined): Promise<string[]> {
  const item = row?.item ?? row?.erased;
  if (!row || !item) return [];
  const originals = [row.id, eventOf(item).batchId ?? []].flat();
  const sent = row.deliveries.flatMap((delivery) =>
    Array.from({ length: delivery.claims ? delivery.run + 1 : 0 }, (_, run) => replyIdentity({ ...delivery, run })),
  );
  const [duplicates, replies] = await Promise.all([
    Promise.all(originals.map((id) => project.index.all(copyTerm(project, id)))),
    Promise.all(sent.map((identity) => project.identities.holder(identity, row.id))),
  ]);
  return [...duplicates.flat(), ...replies.flatMap((id) => id ?? [])];
}
