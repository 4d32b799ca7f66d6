/**
 * The event log is looked over in slices of time: a minute on AWS, five seconds locally. A slice is marked while
 * anything in it may still change, and a scheduled task goes through the marked ones. It recounts their metrics, so a
 * crash or a repeated message cannot skew a counter, and it adopts deliveries whose first wake-up was lost.
 *
 * A mark says "keep looking until `until`", so one write covers all that an instance does to the slice until then. For
 * new events, that is one write for each slice and instance.
 *
 * An event must never land under a mark that has just been cleared. So a mark lasts some seconds past its slice, and a
 * writer marks both before and after its write. A mark is cleared only by a recount that began after the mark ran out,
 * and only if nobody has written it again since.
 */
import { SECOND, windowStart } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import type { Item, Key } from "../platform/item.ts";
import { perInstance } from "../platform/per-instance.ts";
import type { Scope } from "../platform/scope.ts";
import { dueIn } from "./due.ts";

export interface Mark extends Item {
  kind: "dirty";
  start: number;
  until: number;
  /** Only this partition of the log has changed, as after one late retry. */
  partition?: number;
}

const COVER = 5 * SECOND;

/** A write that starts under a mark should land under it too. */
const MARGIN = 2 * SECOND;

/** How far the scheduled task's clock may be ahead of a writer's. */
const SKEW = 2 * SECOND;

interface OwnMark extends Pick<Mark, "until" | "partition"> {
  usedAt: number;
  written: Promise<unknown>;
}

const ownMarks = perInstance(() => new Map<string, OwnMark>());

export class Slices {
  readonly length: number;
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
    this.length = scope.runtime.settings.metricsSliceSeconds * SECOND;
  }

  startOf(eventId: string): number {
    return windowStart(timeOf(eventId), this.length);
  }

  /**
   * Once this returns, the event's slice, or that `partition` of it, will be looked over by a pass that begins later.
   */
  async mark(eventId: string, partition?: number): Promise<void> {
    const marks = ownMarks(this.#scope.runtime);
    const now = this.#scope.now();
    const start = this.startOf(eventId);
    const name = `${this.#scope.id}#${start}`;
    let mark = marks.get(name);
    // If the clock has been set back, the mark may have been cleared while it was ahead.
    if (mark && (mark.until < now + MARGIN || now < mark.usedAt)) mark = undefined;
    if (!mark || ![undefined, partition].includes(mark.partition)) {
      for (const [other, { until }] of marks) if (until < now) marks.delete(other);
      const until = Math.max(start + this.length, now) + COVER;
      // Where more changes are likely, one mark for the whole slice is cheaper than one for each partition.
      const only = mark || now < start + this.length ? undefined : partition;
      mark = { usedAt: now, until, partition: only, written: this.#write(start, until, only) };
      marks.set(name, mark);
      mark.written.catch(() => marks.delete(name));
    }
    mark.usedAt = now;
    await mark.written;
  }

  /** Marks before `write` in case of a crash, and after it in case it outlasted the mark. */
  async around<T>(eventId: string, write: () => Promise<T>, partition?: number): Promise<T> {
    await this.mark(eventId, partition);
    const result = await write();
    await this.mark(eventId, partition);
    return result;
  }

  get(key: Key): Promise<Mark | undefined> {
    return this.#scope.table.get<Mark>(key);
  }

  /** Oldest first. */
  marked(): AsyncGenerator<Mark> {
    return this.#scope.table.walk<Mark>(this.#scope.partition("dirty"));
  }

  /** Whether a pass that begins now sees every write that the mark covers. */
  isOver(mark: Mark): boolean {
    return this.#scope.now() > mark.until + SKEW;
  }

  /** Does nothing if the mark has been written again since it was read. */
  async clear(mark: Mark): Promise<void> {
    await this.#scope.table.removeUnchanged(mark);
  }

  #write(start: number, until: number, partition: number | undefined): Promise<unknown> {
    const isWhole = partition === undefined;
    const key = this.#scope.key("dirty", isWhole ? String(start) : `${start}#${partition}`);
    const { due, dueAt } = dueIn("metrics", key, start);
    return this.#scope.table.update(key, {
      creates: "dirty",
      expression: `SET #start = :start, #until = :until, #due = :due, #dueAt = :dueAt${isWhole ? "" : ", #partition = :partition"}`,
      condition: "attribute_not_exists(#until) OR #until < :until",
      values: { ":start": start, ":until": until, ":due": due, ":dueAt": dueAt, ":partition": partition },
    });
  }
}
