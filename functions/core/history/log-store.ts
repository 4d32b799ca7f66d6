/**
 * Reads events together with their deliveries, in order of arrival, and deletes them.
 *
 * A delivery has no item until a worker first writes it. Until then it exists only as a target in its event. So a row
 * that comes from the table must be `completed` with those unstarted deliveries, before anyone asks whether the event
 * is finished or shows its status.
 */
import pMap from "p-map";
import { hasAttemptItems } from "../deliveries/attempt-store.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import type { Intake } from "../events/intake-store.ts";
import { detailKey, logKey, logPartition } from "../events/keys.ts";
import { type EventItem, RESERVED } from "../events/store.ts";
import { MissingObjectError } from "../platform/bucket.ts";
import { idFloor, isId, timeOf } from "../platform/ids.ts";
import { chunks, type Item, type Key, keyOf } from "../platform/item.ts";
import { reportFault } from "../platform/runtime.ts";
import { type Range, UNREADABLE } from "../platform/table.ts";
import type { Project } from "../project.ts";
import { eventIdOf, mergedItems } from "./merge-store.ts";

/** All that the log holds under one event's id. */
export interface Row {
  id: string;
  /** Absent if the event's write failed, or if its deletion was cut short. */
  item?: EventItem;
  /** In place of `item`, once it is marked as erased. */
  erased?: EventItem;
  /** With those that are unstarted. */
  deliveries: Delivery[];
  /** It may yet turn out to come from a repeated call, so it is neither shown nor counted. */
  isProvisional?: boolean;
  /** A newer release has written a part of it. */
  isUnreadable?: boolean;
  /** Only its event has been read so far. */
  isPartial?: true;
  /** Only in format 1: some of its deliveries may be missing. */
  intake?: Intake;
}

/** An event that people can see. */
export type Entry = Row & { item: EventItem };

export interface Span {
  /** Inclusive bounds on the time in an event's id, which is that of its arrival or its release. */
  from?: number;
  to?: number;
  /** The id of the last event already seen. */
  after?: string;
  /** Further bounds, as sort keys that fall between two events. */
  above?: string;
  below?: string;
  descending?: boolean;
}

export interface Reading {
  /** It is expected to go far, so it reads further ahead. */
  isScan?: boolean;
  /** Leaves the deliveries for `completed` to fetch, which pays where few rows are kept. */
  eventsOnly?: boolean;
}

/** What a recount needs: nearly everything but the bodies and heads that make up most of the log. */
const OUTLINE = [
  ...["sourceId", "routing", "once", "duplicateOf", "verdict", "terms", "release", "erasedBy"],
  ...["rev", "connectionId", "status", "last", "latency", "pulled", "due", "parkedIn", "leaseUntil"],
];

const AT_ONCE = { concurrency: 8 };

export function isEntry(row: Row | undefined): row is Entry {
  return row?.item !== undefined && !row.isProvisional && !row.isUnreadable;
}

export class Log {
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  async entry(id: string): Promise<Entry | undefined> {
    const row = await this.row(id);
    return isEntry(row) ? row : undefined;
  }

  async row(id: string): Promise<Row | undefined> {
    const row = await this.stored(id);
    return row && this.completed(row);
  }

  /** Like `row`, but not yet `completed`. */
  async stored(id: string): Promise<Row | undefined> {
    if (!isId("evt", id)) return undefined;
    const range = { from: id, to: `${id}~`, tolerant: true };
    return rowsOf(await Array.fromAsync(this.#project.table.walk(logKey(this.#project, id).pk, range)))[0];
  }

  /** `expected` is about how many the caller will take. */
  async *walk(span: Span, expected = 400): AsyncGenerator<Entry, undefined> {
    for await (const row of this.rows(span, expected)) if (isEntry(row)) yield row;
  }

  /** Like `walk`, but also gives what is not shown. */
  async *rows(span: Span, expected: number): AsyncGenerator<Row, undefined> {
    for await (const batch of this.batches(span, expected)) for (const row of batch) yield await this.completed(row);
  }

  /** Like `rows`, but many at a time and not yet `completed`. */
  async *batches(span: Span, expected: number, { isScan = false, eventsOnly }: Reading = {}): AsyncGenerator<Row[]> {
    const project = this.#project;
    const partitions = (await project.layout.partitions(span.to)).map((each) => logPartition(project, each));
    const range = { ...rangeOf(span), limit: Math.ceil((3 * expected) / partitions.length) + 4, tolerant: true };
    const kind = eventsOnly ? "event" : undefined;
    for await (const items of mergedItems(project.table, partitions, { ...range, kind }, isScan)) {
      const rows = rowsOf(items);
      if (eventsOnly) for (const row of rows) row.isPartial = true;
      yield rows.sort((a, b) => (a.id < b.id === !span.descending ? -1 : 1));
    }
  }

  /** The rows of one partition, with only the attributes in `OUTLINE`. */
  async *outlines(partition: number, span: Span): AsyncGenerator<Row, undefined> {
    const range = { ...rangeOf(span), only: OUTLINE, tolerant: true };
    const partitions = [logPartition(this.#project, partition)];
    for await (const items of mergedItems(this.#project.table, partitions, range, false)) {
      for (const row of rowsOf(items)) yield await this.completed(row);
    }
  }

  /**
   * The event goes before its deliveries, or its targets would look unstarted and be sent again. Attempts go before
   * both, because only the deliveries say that there are any, and so do index entries. A caller that finds its rows by
   * a term names it as `foundBy`. That entry goes last, so that what a crash leaves is found again.
   */
  async remove(rows: Row[], foundBy?: string): Promise<void> {
    const { table, index } = this.#project;
    const removeAll = (keys: Key[]): Promise<unknown> =>
      pMap(chunks(keys, 25), (batch) => table.removeAll(batch), AT_ONCE);
    const detailsOf = ({ id }: Row): Promise<Key[]> =>
      Array.fromAsync(table.walk(detailKey(this.#project, id).pk), keyOf);

    const detailed = rows.filter(({ item, deliveries }) => !item || item.fannedOut || deliveries.some(hasAttemptItems));
    const entries = rows.flatMap(({ id, item }) =>
      index.keys({ sk: id, terms: item?.terms?.filter((term) => term !== foundBy) }),
    );
    await removeAll([...entries, ...(await pMap(detailed, detailsOf, AT_ONCE)).flat()]);
    await removeAll(rows.flatMap(({ item }) => item ?? []));
    await removeAll(rows.flatMap(({ deliveries }) => deliveries));
    if (foundBy) await removeAll(rows.flatMap(({ id }) => index.keys({ sk: id, terms: [foundBy] })));
  }

  /**
   * Adds the unstarted deliveries, and whether the event is provisional. What cannot be read is reported, and keeps no
   * other event from being read.
   */
  async completed(row: Row): Promise<Row> {
    if (row.isPartial) return (await this.row(row.id)) ?? { id: row.id, deliveries: [] };
    const { item, deliveries, intake } = row;
    try {
      if (row.isUnreadable) throw new Error("A newer Hookrail has written this event or one of its deliveries");
      if (!item) return row;
      const started = new Set(deliveries.map(({ connectionId }) => connectionId));
      const owed = await this.#project.deliveries.owedBy(item, ({ connectionId }) => !started.has(connectionId));
      const isProvisional = intake ? isUndecided(intake) : started.size === 0 && (await this.#mayBeRepeat(item));
      const all = [...deliveries, ...owed].sort((a, b) => (a.connectionId < b.connectionId ? -1 : 1));
      return { ...row, deliveries: all, isProvisional };
    } catch (error) {
      if (!row.isUnreadable && !isDamage(error)) throw error;
      reportFault(this.#project.runtime, error, { project_id: this.#project.id, event_id: row.id });
      return { ...row, isUnreadable: true };
    }
  }

  async #mayBeRepeat({ sk: id, once, duplicateOf, release }: EventItem): Promise<boolean> {
    // Only a release is known to be a duplicate before it has taken its own key.
    if (!once || (duplicateOf && !release)) return false;
    const holder = await this.#project.identities.holder(once, id);
    return holder ? holder !== id : this.#project.now() < timeOf(id) + once.window;
  }
}

export function rangeOf({ from = 0, to, after, above = "", below, descending }: Span): Range {
  return {
    from: [idFloor("evt", from), above].sort()[1],
    // An undefined bound sorts last.
    to: [to === undefined ? undefined : idFloor("evt", to + 1), below].sort()[0],
    // Going forward, also pass what sits beside the last event seen.
    after: after && !descending ? `${after}~` : after,
    descending,
  };
}

/** The items of one event must be next to each other. */
function rowsOf(items: Item[]): Row[] {
  const rows: Row[] = [];
  let row: Row | undefined;
  for (const item of items) {
    const id = eventIdOf(item.sk);
    if (row?.id !== id) {
      row = { id, deliveries: [] };
      rows.push(row);
    }
    addTo(row, item);
  }
  return rows;
}

function addTo(row: Row, item: Item): void {
  if (item.kind === UNREADABLE) row.isUnreadable = true;
  else if (item.kind === "event") row["erasedBy" in item ? "erased" : "item"] = item as EventItem;
  else if (item.kind === "delivery") row.deliveries.push(item as Delivery);
  else if (item.kind !== RESERVED) row.intake = item as Intake;
}

function isUndecided({ once, verdict }: Intake): boolean {
  return once !== undefined && (!verdict || verdict.repeats !== undefined);
}

/** An object is missing, or bytes do not decompress. Unlike a failed call, that will not go away on another try. */
function isDamage(error: unknown): boolean {
  return error instanceof MissingObjectError || String((error as { code?: unknown }).code).startsWith("Z_");
}
