/**
 * What the stores of sources, destinations and connections share.
 *
 * Each record is stored where the event path can read it in one call, so the records of one kind are not side by side.
 * Lists are therefore made of pointer items. There are no transactions, so a pointer is written before its record and
 * readers check it against the record: one that a crash has left behind is passed over.
 */
import { UnreadableItemError } from "../platform/formats.ts";
import { isId } from "../platform/ids.ts";
import type { Key } from "../platform/item.ts";
import { everyItem } from "../platform/paging.ts";
import { bestEffort, reportFault } from "../platform/runtime.ts";
import type { Scope } from "../platform/scope.ts";
import type { Page } from "../platform/table.ts";
import { ConfigCache } from "./cache-store.ts";
import type { Configuration } from "./configuration.ts";
import { Keys } from "./key-store.ts";

export abstract class RecordStore<T extends Configuration> {
  protected readonly scope: Scope;
  protected abstract readonly prefix: "src" | "dst" | "con";

  constructor(scope: Scope) {
    this.scope = scope;
  }

  key(id: string): Key {
    return this.scope.key(id);
  }

  /** The `key` by which a configuration document names a record. It has nothing to do with the table's keys. */
  get keys(): Keys<T> {
    return new Keys(this.scope, this.prefix, (id) => this.getEvenIfDeleted(id));
  }

  async get(id: string): Promise<T | undefined> {
    const item = await this.getEvenIfDeleted(id);
    return item?.deleted ? undefined : item;
  }

  async getEvenIfDeleted(id: string): Promise<T | undefined> {
    return isId(this.prefix, id) ? this.scope.table.get<T>(this.key(id)) : undefined;
  }

  /** Safe to repeat: if the id exists, that item stands. */
  async create(item: T): Promise<T> {
    if (item.key) await this.keys.reserve(item.key, item);
    await this.scope.table.put({ ...this.#listing(item.id), kind: "pointer" });
    return this.scope.table.ensure(item);
  }

  /** Undefined if it is gone, or if `change` returned undefined. */
  async change(id: string, change: (current: T) => T | undefined | Promise<T | undefined>): Promise<T | undefined> {
    if (!isId(this.prefix, id)) return undefined;
    let oldKey: string | undefined;
    const changed = await this.scope.table.mutate<T>(this.key(id), async (current) => {
      const next = current && !current.deleted ? await change(current) : undefined;
      oldKey = current?.key;
      if (next?.key && next.key !== oldKey) await this.keys.reserve(next.key, next);
      return next;
    });
    // Also if nothing was written: this may be the repeat of a call that failed at this very point.
    await new ConfigCache(this.scope).raiseVersion();
    if (changed && oldKey && changed.key !== oldKey) await bestEffort(this.scope.runtime, this.keys.release(oldKey));
    return changed;
  }

  /** Oldest first. One that a newer release has written is left out, so that the others can still be listed. */
  page(after: string | undefined, limit: number): Promise<Page<T>> {
    return this.follow(this.#listing("").pk, after, limit, (error) => {
      if (!(error instanceof UnreadableItemError)) throw error;
      reportFault(this.scope.runtime, error);
    });
  }

  async hasAny(): Promise<boolean> {
    return !(await everyItem((after) => this.page(after, after === undefined ? 1 : 100)).next()).done;
  }

  all(): AsyncGenerator<T> {
    return everyItem((after) => this.page(after, 100));
  }

  /** Removes a record that is marked as deleted. */
  async purge(item: T): Promise<void> {
    await Promise.all([item.key && this.keys.release(item.key), this.scope.table.remove(this.#listing(item.id))]);
    await this.scope.table.remove(item);
  }

  /** Reads a page of the pointers in one partition, and then the records that they name. */
  protected async follow(
    pointers: string,
    after: string | undefined,
    limit: number,
    onError?: (error: unknown) => undefined,
  ): Promise<Page<T>> {
    const page = await this.scope.table.page(pointers, { after, limit });
    const items = await Promise.all(page.items.map(({ sk }) => this.get(sk).catch(onError)));
    return { items: items.flatMap((item) => item ?? []), next: page.next };
  }

  #listing(id: string): Key {
    return this.scope.key(`list#${this.prefix}`, id);
  }
}
