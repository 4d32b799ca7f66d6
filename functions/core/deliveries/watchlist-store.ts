/**
 * The connections that may be paused or unhealthy, so that finding those few does not mean reading them all.
 * A connection is added before it gets into that state. Readers check each one, and drop those that are well again.
 */
import { LONGEST_REQUEST } from "../platform/clock.ts";
import type { Item } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import type { Page } from "../platform/table.ts";

export interface Watched extends Item {
  addedAt: number;
}

export class Watchlist {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  async add(connectionId: string): Promise<void> {
    const key = this.#scope.key("watchlist", connectionId);
    await this.#scope.table.put<Watched>({ ...key, kind: "pointer", addedAt: this.#scope.now() });
  }

  /** The sort key of each is its connection's id. */
  page(after: string | undefined, limit: number): Promise<Page<Watched>> {
    return this.#scope.table.page<Watched>(this.#scope.partition("watchlist"), { from: "con_", after, limit });
  }

  /** One that was added a moment ago stays, because the change that it announces may be yet to land. */
  async drop(watched: Watched): Promise<void> {
    if (this.#scope.now() > watched.addedAt + LONGEST_REQUEST) await this.#scope.table.removeUnchanged(watched);
  }

  /** For a connection that is deleted. */
  async remove(connectionId: string): Promise<void> {
    await this.#scope.table.remove(this.#scope.key("watchlist", connectionId));
  }
}
