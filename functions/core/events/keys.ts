/**
 * Where an event's items are stored. The log is a set of partitions, and an event's id picks its partition. There the
 * event and its deliveries sit side by side, sorted by arrival, so the same keys serve the list, replay, metrics and
 * pruning without an index.
 *
 * How an id picks its partition is part of the stored format, and must never change.
 */
import { bare, ULID_LENGTH } from "../platform/ids.ts";
import type { Key } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";

/** A log has one to four groups of this many partitions. */
export const GROUP_SIZE = 16;

const BASE32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** The last character of an id's ULID is random, and picks a partition. Outside the first group, a digit follows it. */
export function partitionOf(eventId: string): number {
  const [last = "", group = "0"] = bare(eventId).slice(ULID_LENGTH - 1);
  return GROUP_SIZE * Number(group) + (BASE32.indexOf(last) % GROUP_SIZE);
}

export function logPartition(scope: Scope, partition: number): string {
  return scope.partition(`events#${partition}`);
}

/** The key of an event, or of an item that sits beside it. */
export function logKey(scope: Scope, eventId: string, beside?: string): Key {
  return { pk: logPartition(scope, partitionOf(eventId)), sk: beside ? `${eventId}#${beside}` : eventId };
}

export function isLogKey({ pk }: Key): boolean {
  return pk.split("#")[1] === "events";
}

/** Attempts are kept out of the log, so that reading the log does not pay for them. */
export function detailKey(scope: Scope, eventId: string, sk?: string): Key {
  return scope.key(`details#${eventId}`, sk);
}

/** Every S3 object of an event has a name that starts with this. */
export function objectPrefix(scope: Scope, eventId: string): string {
  return `${scope.id}/events/${eventId}`;
}
