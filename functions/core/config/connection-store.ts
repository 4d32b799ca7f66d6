/**
 * A connection is stored in its source's partition, so that ingest reads a source with all of its connections at once.
 * Three kinds of pointer find it in other ways:
 *
 * - `pairs#<destination>` lists a destination's connections, and keeps a source from being connected to it twice.
 * - `subscribers#<source>#<tenant>` lists those that a published event can go to, however many tenants there are.
 * - `tenant-connections#<tenant>` lists a tenant's connections, whatever their source.
 */
import { LONGEST_REQUEST } from "../platform/clock.ts";
import { sourceIdOf } from "../platform/ids.ts";
import type { Item, Key } from "../platform/item.ts";
import { everyItem } from "../platform/paging.ts";
import type { Page } from "../platform/table.ts";
import { sha256 } from "../platform/vault.ts";
import { ConfigCache } from "./cache-store.ts";
import type { Connection } from "./connection.ts";
import { RecordStore } from "./record-store.ts";

interface Pair extends Item {
  connectionId: string;
  claimedAt: number;
}

export class Connections extends RecordStore<Connection> {
  protected readonly prefix = "con";

  override key(id: string): Key {
    return this.scope.key(sourceIdOf(id), id);
  }

  /**
   * A new source or destination is in no cache yet, but a new connection changes what its source's events are owed to.
   */
  override async create(connection: Connection): Promise<Connection> {
    const created = await super.create(connection);
    await new ConfigCache(this.scope).raiseVersion();
    return created;
  }

  /** Gives it a new revision, so that a prune which has found it idle does not delete it. False if it is gone. */
  async noteReopened(id: string): Promise<boolean> {
    const noted = await this.scope.table.update(this.key(id), {
      expression: "SET #reopenedAt = :now",
      condition: "attribute_exists(#pk) AND attribute_not_exists(#deleted)",
      values: { ":now": this.scope.now() },
    });
    return noted !== undefined;
  }

  async ofSource(sourceId: string, after: string | undefined, limit: number): Promise<Page<Connection>> {
    const page = await this.scope.table.page<Connection>(this.scope.partition(sourceId), {
      from: "con_",
      after,
      limit,
    });
    return { ...page, items: page.items.filter(({ deleted }) => !deleted) };
  }

  allOfSource(sourceId: string): AsyncGenerator<Connection> {
    return everyItem((after) => this.ofSource(sourceId, after, 100));
  }

  /** Sorted by the id of their source, which is also the cursor. */
  async ofDestination(destinationId: string, after: string | undefined, limit: number): Promise<Page<Connection>> {
    const page = await this.scope.table.page<Pair>(this.#pair("", destinationId).pk, { after, limit });
    const connections = await Promise.all(page.items.map(({ connectionId }) => this.get(connectionId)));
    return { ...page, items: connections.flatMap((each) => (each?.destinationId === destinationId ? each : [])) };
  }

  /** Oldest first. One may since have been moved or deleted, so check each connection that is read by these ids. */
  async idsOfDestination(destinationId: string): Promise<string[]> {
    const pairs = await Array.fromAsync(this.scope.table.walk<Pair>(this.#pair("", destinationId).pk));
    return pairs.map(({ connectionId }) => connectionId).sort();
  }

  allOfDestination(destinationId: string): Promise<Connection[]> {
    return Array.fromAsync(everyItem((after) => this.ofDestination(destinationId, after, 100)));
  }

  /** The connections of one source that belong to one tenant. No other tenant's are read. */
  async subscribers(
    sourceId: string,
    tenant: string | undefined,
    after: string | undefined,
    limit: number,
  ): Promise<Page<Connection>> {
    const page = await this.follow(this.#subscription({ id: "", sourceId, tenant }).pk, after, limit);
    return { ...page, items: page.items.filter((connection) => connection.tenant === tenant) };
  }

  allSubscribers(sourceId: string, tenant: string | undefined): Promise<Connection[]> {
    return Array.fromAsync(everyItem((after) => this.subscribers(sourceId, tenant, after, 1000)));
  }

  async subscribe(connection: Pick<Connection, "id" | "sourceId" | "tenant">): Promise<void> {
    const pointer = { kind: "pointer", at: this.scope.now() };
    await Promise.all(this.#subscriptions(connection).map((key) => this.scope.table.put({ ...key, ...pointer })));
  }

  async unsubscribe(connection: Pick<Connection, "id" | "sourceId" | "tenant">): Promise<void> {
    await Promise.all(this.#subscriptions(connection).map((key) => this.scope.table.remove(key)));
  }

  /** Those of one tenant, whatever their source, oldest first. No other tenant's are read. */
  async ofTenant(tenant: string): Promise<Connection[]> {
    const all = everyItem((after) => this.follow(this.#ofTenant(tenant), after, 100));
    return (await Array.fromAsync(all)).filter((connection) => connection.tenant === tenant);
  }

  /** Whether a call that is still running may be about to give the tenant a connection. */
  async mayGainTenant(tenant: string): Promise<boolean> {
    for await (const { sk, at } of this.scope.table.walk<Item & { at: number }>(this.#ofTenant(tenant))) {
      if (this.scope.now() < at + LONGEST_REQUEST && (await this.getEvenIfDeleted(sk))?.tenant !== tenant) return true;
    }
    return false;
  }

  /** Reserves a source and destination for one connection. Undefined if another has them. */
  reservePair({ id, sourceId, destinationId }: Connection): Promise<Item | undefined> {
    const key = this.#pair(sourceId, destinationId);
    return this.scope.table.mutate<Pair>(key, async (pair) => {
      if (pair && pair.connectionId !== id) {
        const holder = await this.getEvenIfDeleted(pair.connectionId);
        // An older reservation whose connection never appeared was left by a crash.
        const isInUse = holder?.destinationId === destinationId || this.scope.now() < pair.claimedAt + LONGEST_REQUEST;
        if (isInUse && !holder?.deleted) return undefined;
      }
      return { ...key, kind: "pair", connectionId: id, claimedAt: this.scope.now() };
    });
  }

  /**
   * The pointers that a change makes obsolete. Read them before the change is written, and afterwards remove each
   * unless it has changed: a change back writes its pointer anew, and so keeps it.
   */
  async pointersLeftBehind(before: Connection, after: Connection): Promise<Item[]> {
    const { table } = this.scope;
    const [pair, ...subscriptions] = await Promise.all([
      before.destinationId !== after.destinationId &&
        table.get<Pair>(this.#pair(before.sourceId, before.destinationId)),
      ...this.#subscriptions(before).map((key) => before.tenant !== after.tenant && table.get(key)),
    ]);
    return [pair && pair.connectionId === before.id && pair, ...subscriptions].flatMap((pointer) => pointer || []);
  }

  /** Removes a pointer, or frees a reserved pair, unless it has been written again since it was read. */
  async removePointer(pointer: Item): Promise<void> {
    await this.scope.table.removeUnchanged(pointer);
  }

  override async purge(connection: Connection): Promise<void> {
    const { id, sourceId, destinationId } = connection;
    await Promise.all([
      this.scope.table.remove(this.#pair(sourceId, destinationId), "#connectionId = :id", { ":id": id }),
      this.unsubscribe(connection),
    ]);
    await super.purge(connection);
  }

  #pair(sourceId: string, destinationId: string): Key {
    return this.scope.key(`pairs#${destinationId}`, sourceId);
  }

  #ofTenant(tenant: string): string {
    return this.scope.partition(`tenant-connections#${sha256(tenant)}`);
  }

  /** It is listed under its source and tenant, and under its tenant alone. */
  #subscriptions(connection: Pick<Connection, "id" | "sourceId" | "tenant">): Key[] {
    const { id, tenant } = connection;
    return [this.#subscription(connection), ...(tenant === undefined ? [] : [{ pk: this.#ofTenant(tenant), sk: id }])];
  }

  #subscription({ id, sourceId, tenant }: Pick<Connection, "id" | "sourceId" | "tenant">): Key {
    return this.scope.key(`subscribers#${sourceId}#${tenant === undefined ? "" : sha256(tenant)}`, id);
  }
}
