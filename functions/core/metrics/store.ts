/**
 * Stored metrics: slices, hours and days. Each is overwritten whole, on condition that it has not changed since before
 * the count began, so a slow count never replaces a later one. Each must fit one item, so in a very large project the
 * rows of quiet connections are dropped, while the totals stay whole.
 *
 * Pruning must change no number, although a slice can be recounted after some of its events are gone. So before events
 * are deleted, one write adds their tally and their ids to the slice's `frozen` part. A recount is that part plus the
 * events which it does not name, and that is exact however far the deletion has come.
 */
import type { Entry } from "../history/log-store.ts";
import { DAY, HOUR, isoTime, windowStart } from "../platform/clock.ts";
import { expiresAt, type Item } from "../platform/item.ts";
import { packJson, unpackJson } from "../platform/packing.ts";
import type { Project } from "../project.ts";
import { addTally, countEvent, emptyTally, shownUntil, type Tally, trimTally } from "./tally.ts";

type Level = "part" | "slice" | "hour" | "day";

interface TallyItem extends Item {
  kind: "tally";
  tally?: Uint8Array;
  /** `page` is the latest page of a pruning to reach this slice. Its events, `ids`, may not all be gone yet. */
  frozen?: { tally: Uint8Array; page: string; ids: Uint8Array };
  /** A slice whose partitions of the log each get a tally too. */
  isSplit?: boolean;
  settles?: string;
}

/** The tally of one partition of the log within a slice. */
export interface Part {
  tally: Tally;
  /** The revisions of the slice's marks, if this count was the last that they need. */
  settles?: string;
  rev?: string;
}

/** What a recount of a slice starts from. */
export interface Counted {
  frozen?: Tally;
  frozenIds: Set<string>;
  /** By partition. Once pruning has begun, there are none. */
  parts: Map<number, Part>;
}

/** An item holds 400 KB, and a slice holds two tallies. */
const MAX_BYTES = { part: 350_000, slice: 170_000, hour: 350_000, day: 350_000 };

export class Tallies {
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  /** The tallies that start at `from` or later and before `until`, oldest first. */
  async *between(level: Level, from: number, until: number): AsyncGenerator<{ start: number; tally: Tally }> {
    const { pk } = this.#blank(level, from);
    for await (const item of this.#project.table.walk<TallyItem>(pk, { from: isoTime(from), to: isoTime(until - 1) })) {
      yield { start: Date.parse(item.sk), tally: unpack(item.tally) };
    }
  }

  /** The hours or days from `from` until now, with each released event moved back to that of its arrival. */
  async *byArrival(level: "hour" | "day", from: number): AsyncGenerator<{ start: number; tally: Tally }> {
    const tallies = new Map<number, Tally>();
    function add(time: number, tally: Tally): void {
      const start = windowStart(time, level === "hour" ? HOUR : DAY);
      if (start >= from) tallies.set(start, addTally(tallies.get(start) ?? emptyTally(), tally));
    }
    for await (const { start, tally } of this.between(level, from, this.#project.now() + 1)) {
      add(start, { ...tally, released: undefined });
      for (const [hour, released] of Object.entries(tally.released ?? {})) add(Number(hour), released);
    }
    for (const [start, tally] of tallies) yield { start, tally };
  }

  async recountSlice(
    start: number,
    count: (counted: Counted) => Promise<{ tally: Tally; isSplit: boolean }>,
  ): Promise<void> {
    await this.#overwrite("slice", start, async ({ frozen, isSplit: wasSplit }) => {
      const parts = wasSplit && !frozen ? await this.#parts(start) : new Map();
      const { tally, isSplit } = await count({
        frozen: frozen && unpack(frozen.tally),
        frozenIds: idsOf(frozen),
        parts,
      });
      return { tally: pack("slice", tally), isSplit: isSplit || undefined };
    });
  }

  async part(start: number, partition: number): Promise<Part | undefined> {
    const item = await this.#project.table.get<TallyItem>(this.#blankPart(start, partition));
    return item && partOf(item);
  }

  /** `part.rev` is that of the part which was read before the count began. False if it has changed since. */
  async savePart(start: number, partition: number, { tally, ...rest }: Part): Promise<boolean> {
    const part = { ...this.#blankPart(start, partition), ...rest, tally: pack("part", tally) };
    return (await this.#project.table.save(part)) !== undefined;
  }

  sumHour(start: number): Promise<void> {
    return this.#sum("hour", start, HOUR, "slice");
  }

  sumDay(start: number): Promise<void> {
    return this.#sum("day", start, DAY, "hour");
  }

  /**
   * Freezes events of one slice, and gives the ids that must now be deleted: these, and those of an earlier try at
   * the same page. Pages sort in the order they are run, and one begins only when the events of the last are gone.
   */
  async freeze(start: number, page: string, entries: Entry[]): Promise<Set<string>> {
    let ids = new Set<string>();
    await this.#overwrite("slice", start, async ({ frozen }) => {
      ids = idsOf(frozen?.page === page ? frozen : undefined);
      const fresh = entries.filter(({ item }) => !ids.has(item.sk));
      // If a later page has been frozen, this worker was stalled, and its events are counted and deleted already.
      if (fresh.length === 0 || (frozen && frozen.page > page)) return undefined;
      const tally = unpack(frozen?.tally);
      for (const entry of fresh) {
        countEvent(tally, entry);
        ids.add(entry.item.sk);
      }
      return { frozen: { tally: pack("slice", tally), page, ids: packJson([...ids]) } };
    });
    return ids;
  }

  async #parts(start: number): Promise<Map<number, Part>> {
    const { pk, sk } = this.#blank("part", start);
    const items = await Array.fromAsync(this.#project.table.walk<TallyItem>(pk, { from: sk, to: `${sk}~` }));
    return new Map(items.map((item) => [Number(item.sk.split("#")[1]), partOf(item)]));
  }

  #blankPart(start: number, partition: number): TallyItem {
    const blank = this.#blank("part", start);
    return { ...blank, sk: `${blank.sk}#${partition}` };
  }

  #sum(level: Level, start: number, length: number, parts: Level): Promise<void> {
    return this.#overwrite(level, start, async () => {
      const total = emptyTally();
      for await (const { tally } of this.between(parts, start, start + length)) addTally(total, tally);
      return { tally: pack(level, total) };
    });
  }

  async #overwrite(
    level: Level,
    start: number,
    count: (current: TallyItem) => Promise<Partial<TallyItem> | undefined>,
  ): Promise<void> {
    const blank = this.#blank(level, start);
    await this.#project.table.mutate<TallyItem>(blank, async (current = blank) => {
      const change = await count(current);
      return change && { ...current, ...change };
    });
  }

  /** Days are kept. Their parts expire once they can no longer be recounted. */
  #blank(level: Level, start: number): TallyItem {
    const expiry = level === "day" ? undefined : expiresAt(shownUntil(start) + DAY);
    return { ...this.#project.key(`tallies#${level}`, isoTime(start)), ...expiry, kind: "tally" };
  }
}

function partOf({ tally, settles, rev }: TallyItem): Part {
  return { tally: unpack(tally), settles, rev };
}

function pack(level: Level, tally: Tally): Uint8Array {
  const packed = packJson(tally);
  const share = MAX_BYTES[level] / packed.length;
  return share >= 1 ? packed : pack(level, trimTally(tally, 0.95 * share));
}

function unpack(packed: Uint8Array | undefined): Tally {
  return packed ? unpackJson<Tally>(packed) : emptyTally();
}

function idsOf(frozen: TallyItem["frozen"]): Set<string> {
  return new Set(frozen && unpackJson<string[]>(frozen.ids));
}
