/**
 * Stored formats. Data written by one release opens in every later one.
 *
 * Each kind of item has a version of its own, in `v`. To change a kind's shape, add a step to its list below. The table
 * applies the missing steps to whatever it reads, so no other code sees an old shape. Nothing is rewritten in bulk, and
 * a partial update leaves the version alone, because the attributes that it does not touch keep their old shape. A step
 * describes what an earlier release stored, so it is never edited.
 *
 * An item of a newer version is refused, without failing the items that are read with it. So there is no way back to an
 * earlier release.
 *
 * The formats so far are named after the version of their events. `test/format` holds samples of each.
 *
 * 1. Release 0.1.0. Every target has a delivery item from the start, or an intake that will make one. Bodies are in
 *    Brotli, and alerts are not jobs.
 * 2. Never released. A `webhook-id` is a digest alone, as in format 1, and events have no index terms.
 * 3. Later releases.
 *
 * The compression dictionaries, the way an id picks its partition, and the length of a slice are part of the format
 * too. Queue messages are not: they can all be thrown away.
 */
import type { Item } from "./item.ts";

type Stored = Item & Record<string, unknown>;

/**
 * The first step leads from version 1 to 2, and so on. A step may get only some attributes, and may change the kind.
 */
const UPGRADES: Record<string, ((item: Stored) => Stored)[]> = {
  event: [(event) => ({ ...event, v: 2, packing: "brotli" }), (event) => ({ ...event, v: 3, opaqueIds: true })],
  delivery: [(delivery) => ({ ...delivery, v: 2, opaqueId: true })],
  quarantined: [(request) => ({ ...request, v: 2, packing: "brotli" })],
  alert: [
    ({ type, occurredAt, data, owed, ...rest }) => ({
      ...rest,
      kind: "job",
      v: 1,
      task: { type: "alert", alert: { id: rest.id, type, occurredAt, data } },
      state: rest.due ? "running" : "done",
      createdAt: occurredAt,
      cursor: owed && JSON.stringify(owed),
      enqueued: 0,
    }),
  ],
};

export class UnreadableItemError extends Error {}

export function currentVersion(kind: string): number {
  return 1 + (UPGRADES[kind]?.length ?? 0);
}

export function upgrade<T extends Item>(item: Item): T {
  const { kind, v = 1 } = item;
  if (v > currentVersion(kind)) {
    throw new UnreadableItemError(`A stored ${kind} has format ${v}, written by a newer Hookrail`);
  }
  const step = UPGRADES[kind]?.[v - 1];
  return step ? upgrade(step(item as Stored)) : (item as T);
}

/** For an item that is stored inside another, where the table does not see it. */
export function versioned<T extends Item>(item: T): T {
  return { ...item, v: currentVersion(item.kind) };
}
