/**
 * Accepts an event, whether it was received, published, released from quarantine or written by a bot.
 *
 * 1. The present slice of time is marked, unless this instance has done so already.
 * 2. One write stores the event with its targets: the connections whose rules it matches.
 * 3. With dedupe or an idempotency key, the event takes the key, or finds the event that has it.
 * 4. Ordered and held targets take their place in a lane, each target gets a wake-up, and the event is indexed.
 *
 * Anyone can do again whatever follows step 2. If the caller dies there, the scheduled task that goes through the
 * marked slices does so, which is called adopting the event. So does a copy of the event, before it is acknowledged,
 * because the original's own sender may have got an error.
 */
import type { Connection } from "../config/connection.ts";
import type { Source } from "../config/source.ts";
import { isLoose } from "../deliveries/delivery.ts";
import { type JustAdmitted, launch } from "../deliveries/launch.ts";
import { selectTargets } from "../deliveries/targets.ts";
import { isHeavy } from "../deliveries/weight.ts";
import type { EventItem, NewEvent } from "../events/store.ts";
import { copyTerm, termsOf } from "../events/terms.ts";
import type { RemainsTask } from "../history/erase.ts";
import type { Entry } from "../history/log-store.ts";
import type { BodyView } from "../message/body-view.ts";
import { DAY } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import { bestEffort } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { credentialsInBody } from "../providers/body-credentials.ts";
import { newJob } from "../work/job.ts";
import { isLeased } from "../work/lease.ts";
import { requireStillConnected, unretired } from "./retirement.ts";

export interface Arrival extends NewEvent {
  view: BodyView;
  source: Pick<Source, "provider" | "searchKeys" | "split">;
  /** Those that might want it. */
  connections: Connection[];
}

/** A repeated call leaves no event of its own, and gets the id of the first. */
export type Admitted = { id: string; entry: Entry } | { id: string; entry?: undefined };

/** Once this returns, nothing can lose the event or its deliveries. */
export async function admit(project: Project, arrival: Arrival): Promise<Admitted> {
  const { id } = arrival;
  const item = await prepare(project, arrival);
  await project.events.add(item).catch(async (error: unknown) => {
    // A write that timed out may have landed after its mark was cleared. Without a mark it would never be sent.
    await bestEffort(project.runtime, project.slices.mark(id));
    throw error;
  });
  // After a very long stall, as in a laptop's sleep, pruning may have taken the body in S3 for an orphan.
  if (project.now() > timeOf(id) + DAY) throw new Error("The event took too long to store");

  const { entry, firstId } = await followUp(project, arrival, item);
  const owed = entry.deliveries.map(({ connectionId }) => connectionId);
  await requireStillConnected(project, id, owed);
  return firstId ? { id: firstId } : { id, entry };
}

/**
 * Like `admit`, for one item of a batch. Two workers can be splitting the same batch, so the item may be stored already.
 * It needs no time limit: the record of the split makes pruning, and the deletion of a connection, wait for it.
 */
export async function admitItem(project: Project, arrival: Arrival): Promise<void> {
  if (await project.events.get(arrival.id)) return adopt(project, arrival.id);
  const item = await prepare(project, arrival);
  if (await project.events.addUnlessStored(item)) await followUp(project, arrival, item);
  else await Promise.all([adopt(project, arrival.id), eraseObjectsIfGone(project, item)]);
}

/** Does for a stored event whatever its admission may have left undone. */
export async function adopt(project: Project, eventId: string): Promise<void> {
  const row = await project.log.row(eventId);
  if (row?.isUnreadable) throw new Error(`The event ${eventId} cannot be read`);
  if (!row?.item) return;
  if (row.isProvisional || row.deliveries.some(isLoose)) {
    await Promise.all([project.slices.mark(eventId), launchUnlessCopy(project, { ...row, item: row.item })]);
  } else {
    await project.index.restore([row.item]);
  }
}

/** Chooses the event's targets, makes its item, and marks its slice. */
async function prepare(project: Project, arrival: Arrival): Promise<EventItem> {
  const { events, slices } = project;
  const { id, head, view, source, connections } = arrival;
  const secrets = arrival.secrets ?? credentialsInBody(source.provider, view);
  // Viewers read why a connection was skipped, so the reason must not quote a body that holds credentials.
  const routing = await selectTargets(unretired(connections, id), head, view, { showsValues: secrets.length === 0 });
  for (const target of routing.targets) if (source.split && target.orderLane) target.followsBatches = true;
  const terms = termsOf(project, head, view, source);
  // Marked before the write, so that an event is found even if its sender never gets an answer.
  const [item] = await Promise.all([events.pack({ ...arrival, terms, secrets }, routing), slices.mark(id)]);
  return item;
}

/** All that comes after the write of a new event. `firstId` is set if the event came from a repeated call. */
async function followUp(
  project: Project,
  { id, connections }: Arrival,
  item: EventItem,
): Promise<{ entry: Entry; firstId?: string }> {
  const { slices } = project;
  const entry = { id, item, deliveries: await project.deliveries.owedBy(item) };
  const heavy = new Set(connections.flatMap((each) => (isHeavy(item.size, each) ? each.id : [])));
  const [firstId] = await Promise.all([
    launchUnlessCopy(project, entry, { isHeavy: ({ connectionId }) => heavy.has(connectionId) }),
    // The write may have outlasted the mark. A refusal now would make the sender's retry a second event, so try twice.
    slices.mark(id).catch(() => slices.mark(id)),
  ]);
  return { entry, firstId };
}

/**
 * Decides whether the event is a copy, and if not, launches its deliveries. It is indexed meanwhile, unless it comes
 * from a repeated call: then this gives the first event's id.
 */
async function launchUnlessCopy(project: Project, entry: Entry, admitted?: JustAdmitted): Promise<string | undefined> {
  const { events, identities } = project;
  const { id, item, deliveries } = entry;
  // A key that has expired can pass to a later event. So once a delivery has begun, the event is an original for good.
  const isUndecided = deliveries.every(({ rev }) => rev === undefined);

  const firstId = isUndecided && item.once && (await identities.take(item.once, id));
  const originalId = firstId || (isUndecided && item.dedupe && (await identities.take(item.dedupe, id)));
  const index = (indexed = item): Promise<unknown> =>
    admitted ? project.index.addOrOverflow(indexed) : project.index.restore([indexed]);
  if (!originalId) {
    const waiting = deliveries.filter((delivery) => isLoose(delivery) && !isLeased(delivery, project.now()));
    await Promise.all([launch(project, waiting, admitted), index()]);
    return undefined;
  }
  // A copy is acknowledged on behalf of its original, whose own sender may have got an error.
  await adopt(project, originalId);
  if (firstId) {
    await events.discard(item);
    await eraseObjectsIfGone(project, item);
    return firstId;
  }
  const terms = [...(item.terms ?? []), copyTerm(project, originalId)];
  await Promise.all([events.markDuplicate(id, originalId), index({ ...item, terms })]);
  return undefined;
}

/** Our write did not stay, so its body in S3 may have no event, and no erasure would ever find it. A job checks. */
async function eraseObjectsIfGone(project: Project, { sk: eventId, body }: EventItem): Promise<void> {
  if (typeof body !== "string") return;
  await bestEffort(
    project.runtime,
    project.jobs.start(newJob<RemainsTask>(project, { type: "erase_remains", eventId })),
  );
}
