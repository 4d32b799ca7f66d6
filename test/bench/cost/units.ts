/** How DynamoDB counts. dynalite's own `ConsumedCapacity` leaves out indexes and refused writes, so it is not used. */
import { isDeepStrictEqual } from "node:util";
import { TABLE } from "../../../lib/topology.ts";
import { itemBytes } from "../../support/aws-limits.ts";
import { sum } from "../rig/statistics.ts";

/** In DynamoDB's own form, such as `{ pk: { S: "a" } }`. Undefined if it does not exist. */
type Item = object | undefined;

const INDEX_KEYS = [TABLE.dueIndex.partitionKey, TABLE.dueIndex.numericSortKey];

/** A write is billed by the larger of the two, even if its condition fails. */
export function writeUnits(before: Item, after: Item) {
  return units(Math.max(itemBytes(before ?? {}), itemBytes(after ?? {})), 1024);
}

/** The index holds keys only. So an unchanged key costs nothing, and a changed one a delete and a put. */
export function indexUnits(before: Item, after: Item) {
  const entries = [before, after].map(indexEntry);
  if (isDeepStrictEqual(...entries)) return 0;
  return sum(entries.map((entry) => (entry ? writeUnits(undefined, entry) : 0)));
}

/** For one key, or for all that one query read. Finding nothing costs as much as a small item. */
export function readUnits(items: object[], isConsistent: boolean) {
  return units(sum(items.map(itemBytes)), 4096) / (isConsistent ? 1 : 2);
}

function indexEntry(item: Item) {
  if (!INDEX_KEYS.every((name) => item?.[name])) return undefined;
  return Object.fromEntries([TABLE.partitionKey, TABLE.sortKey, ...INDEX_KEYS].map((name) => [name, item[name]]));
}

export function units(bytes: number, unitBytes: number) {
  return Math.max(1, Math.ceil(bytes / unitBytes));
}
