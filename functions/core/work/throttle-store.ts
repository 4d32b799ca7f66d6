import { HOUR } from "../platform/clock.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import type { Update } from "../platform/table.ts";
import { current, expiryOf, holderOf, type Throttle, type Ticket } from "./throttle.ts";

/** Longer than anything in the item lasts. */
const KEPT_FOR = 3 * HOUR;

/** One item for each destination that needs it, apart from its configuration, so that no cache or ETag changes. */
export class Throttles {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  async get(destinationId: string): Promise<Throttle> {
    return (await this.#scope.table.get<Item & Throttle>(this.key(destinationId))) ?? {};
  }

  /** Never shortens a hold. */
  async hold(destinationId: string, until: number): Promise<void> {
    await this.#update(destinationId, {
      expression: ", #heldUntil = :until",
      condition: "attribute_not_exists(#heldUntil) OR #heldUntil < :until",
      values: { ":until": until },
    });
  }

  /** Ends a hold now, if there is one. */
  async lift(destinationId: string, callId: string): Promise<void> {
    await this.#update(destinationId, {
      expression: ", #heldUntil = :now, #liftedBy = :callId",
      condition: "#heldUntil > :now",
      values: { ":now": this.#scope.now(), ":callId": callId },
    });
  }

  /** Takes `lane` out of the line too. False if `most` permits are out. `seen` is the item as it was just read. */
  async take(destinationId: string, seen: Throttle, permit: Ticket, most: number, lane?: string): Promise<boolean> {
    const now = this.#scope.now();
    const abandoned = [...(seen.permits ?? [])].filter((ticket) => expiryOf(ticket) <= now);
    if (abandoned.length > 0) await this.giveBack(destinationId, ...abandoned);
    const served = [...(seen.waiters ?? [])].filter((ticket) => expiryOf(ticket) <= now || holderOf(ticket) === lane);
    const taken = await this.#update(destinationId, {
      expression: ` ADD #permits :permits${served.length > 0 ? " DELETE #waiters :served" : ""}`,
      // If the SDK retries a write whose reply was lost, it finds its own permit.
      condition: "attribute_not_exists(#permits) OR size(#permits) < :most OR contains(#permits, :permit)",
      values: {
        ":permits": new Set([permit]),
        ":permit": permit,
        ":most": most,
        ":served": served.length > 0 ? new Set(served) : undefined,
      },
    });
    return taken !== undefined;
  }

  async giveBack(destinationId: string, ...permits: Ticket[]): Promise<Throttle> {
    const values = { ":permits": new Set(permits) };
    return (await this.#update(destinationId, { expression: " DELETE #permits :permits", values })) ?? {};
  }

  /** Puts `lane` at the end of the line until about `until`, unless it has a place there. */
  async wait(destinationId: string, seen: Throttle, lane: string, limit: number, until: number): Promise<Throttle> {
    const line = current(seen.waiters, this.#scope.now());
    const last = Math.max(until, ...line.map((ticket) => expiryOf(ticket) + 1));
    const place = line.find((ticket) => holderOf(ticket) === lane) ?? `${last} ${lane}`;
    const values = { ":limit": limit, ":place": new Set([place]) };
    return (await this.#update(destinationId, { expression: ", #limit = :limit ADD #waiters :place", values })) ?? {};
  }

  /** Gives the lanes that were in it. */
  async emptyLine(destinationId: string): Promise<string[]> {
    const before = await this.#update(destinationId, {
      expression: " REMOVE #waiters",
      condition: "attribute_exists(#waiters)",
      returns: "ALL_OLD",
    });
    return current(before?.waiters, this.#scope.now()).map(holderOf);
  }

  /** `expression` goes on from the SET clause that keeps the item alive. */
  #update(destinationId: string, { expression, values, ...rest }: Update): Promise<Throttle | undefined> {
    return this.#scope.table.update<Item & Throttle>(this.key(destinationId), {
      creates: "throttle",
      expression: `SET #ttl = :ttl${expression}`,
      values: { ...values, ":ttl": expiresAt(this.#scope.now() + KEPT_FOR).ttl },
      returns: "ALL_NEW",
      ...rest,
    });
  }

  key(destinationId: string): Key {
    return this.#scope.key(`throttle#${destinationId}`);
  }
}
