/**
 * Reads several partitions of the log as one, in order of arrival. Each partition is read a page at a time. An event is
 * given out only once every partition has been read past its time, so that no earlier one can turn up afterwards.
 */
import pMap from "p-map";
import type { Item } from "../platform/item.ts";
import type { Range, Table } from "../platform/table.ts";

/** What a scan holds at most, over all partitions. DynamoDB also ends each partition's page at 1 MB. */
const LARGEST_ROUND = 8000;

interface Reader {
  partition: string;
  /** Read, and not yet given. */
  items: Item[];
  /** The key of the last item read, unless the partition has no more. */
  next?: string;
}

export function eventIdOf(sortKey: string): string {
  const end = sortKey.indexOf("#");
  return end < 0 ? sortKey : sortKey.slice(0, end);
}

/**
 * Gives the items in batches, each with all the items of its events, one partition after another. A scan is expected to
 * go far, so its pages grow, and whenever one partition must be read, all that are running low are read with it.
 */
export async function* mergedItems(
  table: Table,
  partitions: string[],
  range: Range,
  isScan: boolean,
): AsyncGenerator<Item[]> {
  const precedes = (a: string, b: string): boolean => (range.descending ? a > b : a < b);
  const readers = partitions.map((partition): Reader => ({ partition, items: [], next: range.after }));
  let { limit = LARGEST_ROUND } = range;
  for (let due = readers; due.length > 0; ) {
    await pMap(due, async (reader) => {
      const page = await table.query(reader.partition, { ...range, after: reader.next, limit });
      reader.items.push(...page.items);
      reader.next = page.next;
    });

    // Every event before the nearest place at which a partition was cut off has been read whole.
    const cuts = readers.flatMap(({ next }) => (next === undefined ? [] : eventIdOf(next))).sort();
    const horizon = range.descending ? cuts.at(-1) : cuts[0];
    const whole = readers.flatMap(({ items }) => {
      const end = horizon === undefined ? -1 : items.findIndex(({ sk }) => !precedes(eventIdOf(sk), horizon));
      return items.splice(0, end < 0 ? items.length : end);
    });

    // A round gives nothing if it ends inside one event's deliveries, of which there can be thousands.
    const mustGrow = isScan || whole.length === 0;
    yield whole;

    if (mustGrow) limit = Math.max(limit, Math.min(2 * limit, Math.ceil(LARGEST_ROUND / readers.length)));
    const isLow = ({ items }: Reader): boolean => isScan && items.length < limit / 2;
    due = readers.filter((each) => each.next !== undefined && (eventIdOf(each.next) === horizon || isLow(each)));
  }
}
