/**
 * The batches whose items are not all events yet. A batch gets a record here before it is stored, and keeps it until
 * its last item is an event. The record says which item is next, so a job can go on after a crash.
 *
 * An item's id follows from its batch's id and its position, so making an item twice changes nothing. It also lets an
 * ordered lane tell that an earlier item is still to come. The lane then leaves a "waiter" here, and is woken once the
 * split has passed that item.
 */
import { createHash } from "node:crypto";
import { bare, idFloor, TIME_LENGTH, timeOf, ULID_LENGTH } from "../platform/ids.ts";
import type { Item } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import type { HasOutbox } from "../work/outbox.ts";
import type { Identity } from "./identity-store.ts";

export interface Split extends HasOutbox {
  kind: "split";
  sourceId: string;
  batchId: string;
  /** Where the list was, whatever the source says by now. */
  path?: string;
  /** What a dedupe key that names a header made of the batch. Its header may be redacted since. */
  byHeader?: Identity;
  /** The first item that may not be an event yet, or `DONE`. */
  next: number;
}

export const DONE = 0xffff;

/** An ordered lane that sleeps until the split has passed one event. */
export interface Waiter extends Item {
  lane: string;
}

/** Upper-case hexadecimal is valid in a ULID, and sorts as its numbers do. */
const hex = (number: number): string => number.toString(16).toUpperCase().padStart(4, "0");

/** Always the same, so that an item cannot be made twice. Items share their batch's time, and sort in its order. */
export function itemId(batchId: string, index: number): string {
  return `${itemPrefix(batchId)}${hex(index)}${bare(batchId).slice(ULID_LENGTH)}`;
}

/** Not the batch's own random part, whose next values belong to the events that arrive in the same millisecond. */
function itemPrefix(batchId: string): string {
  const digest = createHash("sha256").update(batchId).digest("hex").toUpperCase();
  return `evt_${bare(batchId).slice(0, TIME_LENGTH)}${digest.slice(0, 12)}`;
}

export class Splits {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  blank(fields: Pick<Split, "sourceId" | "batchId" | "path" | "byHeader">): Split {
    return { ...this.#scope.key("splits", `${fields.sourceId}#${fields.batchId}`), kind: "split", ...fields, next: 0 };
  }

  add(split: Split): Promise<Split> {
    return this.#scope.table.put(split);
  }

  get(sourceId: string, batchId: string): Promise<Split | undefined> {
    return this.#scope.table.get<Split>(this.blank({ sourceId, batchId }));
  }

  async advance(split: Split, next: number): Promise<void> {
    await this.#scope.table.update(split, {
      expression: "SET #next = :next",
      condition: "#next < :next",
      values: { ":next": next },
    });
  }

  /** False if it has been written since it was read. */
  removeUnchanged(split: Split): Promise<boolean> {
    return this.#scope.table.removeUnchanged(split);
  }

  addWaiter({ batchId }: Split, eventId: string, lane: string): Promise<Waiter> {
    return this.#scope.table.put({
      ...this.#scope.key(`splits#${batchId}`, `${eventId}#${lane}`),
      kind: "waiter",
      lane,
    });
  }

  /** Those that need not wait once the split has reached `next`. */
  waiters({ batchId }: Split, next: number): AsyncGenerator<Waiter> {
    const to = next === DONE ? undefined : `${itemId(batchId, next)}~`;
    return this.#scope.table.walk<Waiter>(this.#scope.partition(`splits#${batchId}`), { to });
  }

  async removeWaiter(waiter: Waiter): Promise<void> {
    await this.#scope.table.removeUnchanged(waiter);
  }

  async remove(split: Split): Promise<void> {
    await this.#scope.table.remove(split);
  }

  /** The source's batches that may yet give an event which belongs before `eventId`. */
  async *aheadOf(sourceId: string, eventId: string): AsyncGenerator<Split> {
    const range = { from: `${sourceId}#`, to: `${sourceId}#${idFloor("evt", timeOf(eventId) + 1)}`, limit: 10 };
    for await (const split of this.#scope.table.walk<Split>(this.#scope.partition("splits"), range)) {
      if (split.next !== DONE && itemId(split.batchId, split.next) < eventId) yield split;
    }
  }

  async hasAnyBefore(time: number): Promise<boolean> {
    for await (const { batchId } of this.#scope.table.walk<Split>(this.#scope.partition("splits"))) {
      if (timeOf(batchId) < time) return true;
    }
    return false;
  }
}
