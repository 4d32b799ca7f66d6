/**
 * Makes an event of each item of a batch. The batch is stored whole before its sender is answered, and so are its first
 * items. A job does the rest, a page at a time. It waits in the outbox of the split's record, so a small batch needs no
 * job unless ingest dies.
 *
 * Items are read under the source's settings of that moment. A split neither loses nor doubles one, and ordered
 * connections get them in the batch's order, before anything that is sent later (`events/split-store.ts`).
 */
import pMap from "p-map";
import type { Source } from "../config/source.ts";
import type { EventHead } from "../events/event.ts";
import { identityOf } from "../events/identity-store.ts";
import { DONE, itemId, type Split, type Waiter } from "../events/split-store.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { type BodyView, MAX_BODY_BYTES, viewOf } from "../message/body-view.ts";
import { ENCODING_AND_DIGEST_HEADERS, omitted } from "../message/message.ts";
import { SECOND } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import { reportFault } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { splitPath } from "../providers/catalogue.ts";
import type { Content } from "../providers/types.ts";
import { type Job, newJob, type Progress } from "../work/job.ts";
import { dispatch, withJobs } from "../work/outbox.ts";
import { type Arrival, admit, admitItem } from "./admit.ts";
import type { Inlet } from "./inlets.ts";
import { LANDING_TIME } from "./intake.ts";
import { dedupeIdentity, labelsOf, typesOf } from "./labels.ts";
import { requireStillConnected, unretired } from "./retirement.ts";

export const MAX_ITEMS = 5000;

const AT_ONCE = { concurrency: 20, stopOnError: false };

export interface SplitTask {
  type: "split";
  sourceId: string;
  batchId: string;
}

interface Batch extends Pick<EventItem, "release"> {
  head: EventHead;
  body: Buffer;
  view: BodyView;
  items: Buffer[];
}

/** Undefined if the body is an ordinary event. Only an inflated body can hold an item that is too large for one. */
export function itemsOf(view: BodyView, path: string | undefined): Buffer[] | undefined {
  const items = view
    .listAt(path)
    ?.items()
    .take(MAX_ITEMS + 1)
    .map(({ bytes }) => bytes)
    .toArray();
  return items && items.length <= MAX_ITEMS && items.every(({ length }) => length <= MAX_BODY_BYTES)
    ? items
    : undefined;
}

/** Like `admit`. Once it returns, nothing can lose an item. `arrival.dedupe` is set only if it comes from a header. */
export async function admitBatch(
  project: Project,
  inlet: Inlet,
  arrival: Arrival & { body: Buffer },
  items: Buffer[],
): Promise<string> {
  const { id: batchId, sourceId, dedupe: byHeader } = arrival;
  const batch = { ...arrival, items };
  const blank = project.splits.blank({ sourceId, batchId, path: splitPath(inlet.source), byHeader });
  const record = (): Promise<Split> =>
    project.splits.add(withJobs(project, blank, newJob<SplitTask>(project, { type: "split", sourceId, batchId })));
  let split = await record();
  const owed = unretired(inlet.connections, batchId).map(({ id }) => id);
  await requireStillConnected(project, batchId, owed);

  const read = itemReader(inlet.source, batch);
  const types = items.values().flatMap((item) => read(item).types);
  const head = { ...arrival.head, ...labelsOf(inlet.source, contentOf(batch), types), batchSize: items.length };
  const admitted = await admit(project, { ...arrival, head, connections: [], dedupe: undefined });

  // After a stall, the job may have found no batch and given up.
  if (project.now() > timeOf(batchId) + LANDING_TIME / 2) split = await record();

  // The batch is stored, so its sender must not be made to send it again.
  const begun = admitted.entry ? admitPage(project, inlet, split, batch) : advance(project, split, DONE);
  const { cursor } = await begun.catch((error: unknown) => {
    reportFault(project.runtime, error, { event_id: batchId });
    return { cursor: "0" };
  });
  if (cursor) await dispatch(project, split);
  return admitted.id;
}

export async function splitPage(project: Project, { task: { sourceId, batchId } }: Job<SplitTask>): Promise<Progress> {
  const readAt = project.now();
  const split = await project.splits.get(sourceId, batchId);
  if (!split) return {};
  const [row, inlet] = await Promise.all([project.log.row(batchId), project.sources.forIngest(sourceId)]);
  if (row?.isUnreadable) throw new Error(`The batch ${batchId} cannot be read`);
  if (row?.erased) return advance(project, split, DONE);
  if (!row?.item || row.isProvisional) {
    // No lane waits for a batch that is not stored. One that is provisional gets its verdict when it is adopted.
    const neverLanded = !row?.item && readAt > timeOf(batchId) + LANDING_TIME;
    if (neverLanded && (await project.splits.removeUnchanged(split))) return {};
    return { cursor: "0", notBefore: project.now() + 10 * SECOND };
  }
  if (!inlet || split.next === DONE) return advance(project, split, DONE);

  const head = eventOf(row.item);
  const body = await project.events.body(row.item);
  const view = viewOf(inlet.source, { headers: head.headers, body });
  const connections = inlet.connections.filter(({ enabledAt }) => enabledAt <= timeOf(batchId));
  const batch = { head, body, view, release: row.item.release, items: itemsOf(view, split.path) ?? [] };
  return admitPage(project, { ...inlet, connections }, split, batch);
}

/** A page can run twice. */
async function admitPage(project: Project, inlet: Inlet, split: Split, batch: Batch): Promise<Progress> {
  const { source } = inlet;
  const end = Math.min(split.next + project.runtime.pageSizes.split, batch.items.length);
  const read = itemReader(source, batch);
  const arrivals = batch.items.slice(split.next, end).map((body, offset): Arrival => {
    const index = split.next + offset;
    const { head, item, types } = read(body);
    const { byHeader, batchId } = split;
    // All items share a header, so its value names a batch, and an item is a copy of the one at the same place.
    const dedupe = byHeader
      ? identityOf([byHeader.identity, String(index)], byHeader.window)
      : dedupeIdentity(source, { ...item, headers: {} });
    const id = itemId(batchId, index);
    const labelled = { ...head, ...labelsOf(source, item, types), batchId };
    return { ...inlet, id, sourceId: source.id, head: labelled, body, view: item.view, dedupe, release: batch.release };
  });

  // Copies within the page go one after another, so that the first is the original.
  const copies = Map.groupBy(arrivals, ({ id, dedupe }) => dedupe?.identity ?? id);
  const admitInOrder = async (same: Arrival[]): Promise<void> => {
    for (const item of same) await admitItem(project, item);
  };
  await pMap(copies.values(), admitInOrder, AT_ONCE);
  return advance(project, split, end < batch.items.length ? end : DONE);
}

/** Wakes the ordered lanes that were waiting for the items before `next`. */
async function advance({ splits, lanes }: Project, split: Split, next: number): Promise<Progress> {
  await splits.advance(split, next);
  const wake = async (waiter: Waiter): Promise<void> => {
    await lanes.wake(waiter.lane, { urgent: true });
    await splits.removeWaiter(waiter);
  };
  await pMap(splits.waiters(split, next), wake, AT_ONCE);
  if (next !== DONE) return { cursor: String(next) };
  await splits.remove(split);
  return {};
}

/** An item is a request of its own. One that has no type takes the batch's. */
function itemReader(
  source: Source,
  batch: Batch,
): (body: Buffer) => { head: EventHead; item: Content; types: string[] } {
  const { method, path, query, proof } = batch.head;
  const headers = {
    ...omitted(batch.head.headers, [...ENCODING_AND_DIGEST_HEADERS, "content-length"]),
    "content-type": "application/json",
  };
  const head = { method, path, query, headers, proof };
  const ofBatch = typesOf(source, contentOf(batch));
  return (body) => {
    const item = { ...head, body, view: viewOf(source, { headers, body }), batch: batch.view };
    const own = typesOf(source, item);
    return { head, item, types: own.some(Boolean) ? own : ofBatch.length === 1 ? ofBatch : [""] };
  };
}

function contentOf({ head, body, view }: Batch): Content {
  return { ...head, body, view };
}
