/**
 * A configuration document names each source, destination and connection by a `key`, which must be unique for its kind
 * in a project. Each key has a reservation item that names the record which holds it. The reservation is written first,
 * and counts only while that record has the key or its write may still be on its way. So one that a crash has left
 * behind blocks nobody for long.
 */
import { HOUR, LONGEST_REQUEST } from "../platform/clock.ts";
import type { Item, Key } from "../platform/item.ts";
import { invalid } from "../platform/refusal.ts";
import type { Scope } from "../platform/scope.ts";
import type { Configuration } from "./configuration.ts";

interface Reservation extends Item {
  id: string;
  at: number;
  /** The holder's revision before the write that gives it the key. Absent if that write creates it. */
  holderRev?: string;
  manager?: string;
}

export class Keys<T extends Configuration> {
  readonly #scope: Scope;
  readonly #partition: string;
  readonly #read: (id: string) => Promise<T | undefined>;

  /** `read` also gives a deleted record. */
  constructor(scope: Scope, prefix: string, read: (id: string) => Promise<T | undefined>) {
    this.#scope = scope;
    this.#partition = `keys#${prefix}`;
    this.#read = read;
  }

  /** Call it just before the record is written with this key. It refuses a key that another record has. */
  async reserve(key: string, { id, rev, manager }: T): Promise<void> {
    await this.#scope.table.mutate<Reservation>(this.#key(key), async (current) => {
      await this.#requireFree(current, id);
      return { ...this.#key(key), kind: "key", id, at: this.#scope.now(), holderRev: rev, manager };
    });
  }

  /** For a caller that has other things to write before it can reserve the key. */
  async requireFree(key: string, id: string): Promise<void> {
    await this.#requireFree(await this.#get(key), id);
  }

  /** Call it once a record has lost the key, or is deleted. */
  async release(key: string): Promise<void> {
    const reservation = await this.#get(key);
    if (reservation && !(await this.#isLive(reservation))) await this.#scope.table.removeUnchanged(reservation);
  }

  /** The id under which `manager` began to create a record. Creating it again under that id makes no second one. */
  async unfinished(key: string, manager: string): Promise<string | undefined> {
    const begun = await this.#get(key);
    if (begun?.manager !== manager || begun.holderRev || this.#scope.now() > begun.at + HOUR) return undefined;
    const holder = await this.#read(begun.id);
    return !holder || (await this.#isLive(begun)) ? begun.id : undefined;
  }

  /** Every record that has a key, by that key. */
  async holders(): Promise<Map<string, T>> {
    const reservations = await Array.fromAsync(this.#scope.table.walk<Reservation>(this.#key("").pk));
    const read = await Promise.all(reservations.map(async ({ sk, id }) => [sk, await this.#read(id)] as const));
    return new Map(read.flatMap(([key, holder]) => (holder?.key === key && !holder.deleted ? [[key, holder]] : [])));
  }

  async #requireFree(reservation: Reservation | undefined, id: string): Promise<void> {
    if (reservation && reservation.id !== id && (await this.#isLive(reservation))) {
      throw invalid("key", `is already the key of ${reservation.id}`);
    }
  }

  /** Writes are conditional on the revision, so once the holder has another, the write can no longer come. */
  async #isLive({ sk: key, id, at, holderRev }: Reservation): Promise<boolean> {
    const holder = await this.#read(id);
    if (holder?.key === key) return !holder.deleted;
    return holder?.rev === holderRev && this.#scope.now() < at + LONGEST_REQUEST;
  }

  #get(key: string): Promise<Reservation | undefined> {
    return this.#scope.table.get<Reservation>(this.#key(key));
  }

  #key(key: string): Key {
    return this.#scope.key(this.#partition, key);
  }
}
