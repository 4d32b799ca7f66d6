/** Erases events whatever their age. Pruning, which takes only finished ones, deletes them by the same `Log.remove`. */
import pMap from "p-map";
import { hasAttemptItems } from "../deliveries/attempt-store.ts";
import { type Delivery, isFinished } from "../deliveries/delivery.ts";
import { cancel, settle } from "../deliveries/moves.ts";
import { objectPrefix } from "../events/keys.ts";
import { everyItem } from "../platform/paging.ts";
import type { Project } from "../project.ts";
import type { Job, Progress } from "../work/job.ts";
import { isLeased, LEASE } from "../work/lease.ts";
import type { Row } from "./log-store.ts";

/** Removes what was written for an event that is gone: an erased one, or that of a repeated call. */
export interface RemainsTask {
  type: "erase_remains";
  eventId: string;
}

const AT_ONCE = { concurrency: 16 };

/** Nothing more will happen to it. A finished delivery that is still due has yet to wake its lane. */
export function isDone({ intake, deliveries }: Row): boolean {
  return !intake && deliveries.every((delivery) => isFinished(delivery) && delivery.due === undefined);
}

/**
 * Cancels the events' deliveries, and deletes their keys, bodies, attempts and index entries. False if a worker is busy
 * with one of them: then read the rows again, and repeat. `foundBy` is as for `Log.remove`.
 *
 * A worker that has read an event may start on it for one lease longer, so first make sure that none would.
 */
export async function eraseEvents(project: Project, rows: Row[], foundBy?: string): Promise<boolean> {
  const unreadable = rows.find(({ isUnreadable }) => isUnreadable);
  if (unreadable) throw new Error(`The event ${unreadable.id} cannot be read, and so cannot be erased`);
  const stop = async (row: Row): Promise<Row> => ({
    ...row,
    deliveries: await Promise.all(row.deliveries.map((delivery) => stopped(project, delivery))),
  });
  const done = (await pMap(rows, stop, AT_ONCE)).filter(isDone);

  // Only the event says which keys and objects it has, so they go before it.
  async function removeParts({ id, item, deliveries }: Row): Promise<void> {
    for (const identity of [item?.once, item?.dedupe]) if (identity) await project.identities.release(identity, id);
    const isInline = item && [item.body, item.routing].every((blob) => typeof blob !== "string");
    if (!isInline || deliveries.some(hasAttemptItems)) await removeObjects(project, id);
  }
  await pMap(done, removeParts, AT_ONCE);
  await project.log.remove(done, foundBy);
  return done.length === rows.length;
}

export async function eraseRemains(project: Project, { task: { eventId } }: Job<RemainsTask>): Promise<Progress> {
  const row = (await project.log.row(eventId)) ?? { id: eventId, deliveries: [] };
  // An erasure that is under way still needs the deliveries, and may have looked for objects already.
  const isOver = row.item || (!row.erased && (await eraseEvents(project, [row])));
  return isOver ? {} : { cursor: "", notBefore: project.now() + (row.erased ? LEASE : 1000) };
}

/** Of one event. Pruning finds its objects by listing them all, which is cheaper for many. */
async function removeObjects(project: Project, eventId: string): Promise<void> {
  const { bucket } = project.runtime;
  const names = everyItem((after) => bucket.list(`${objectPrefix(project, eventId)}/`, after));
  await bucket.removeAll(await Array.fromAsync(names));
}

/** Gives it as it was if a worker holds it, or has moved it first. */
async function stopped(project: Project, delivery: Delivery): Promise<Delivery> {
  if (isLeased(delivery, project.now())) return delivery;
  return (await (isFinished(delivery) ? settle(project, delivery) : cancel(project, delivery, "deleted"))) ?? delivery;
}
