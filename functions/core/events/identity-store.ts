/**
 * Dedupe keys and idempotency keys. Each key is one item, which names the event that holds it.
 *
 * An event is stored before it takes its key. So a key always names a stored event, and a request that was refused or
 * could not be stored never makes a later one a duplicate. Of copies that arrive together, one conditional write wins
 * the key, and that event is the original.
 *
 * The window runs from the original's arrival, and copies do not extend it. Whether an event falls within it is decided
 * by comparing the two times of arrival, never by the clock. The answer is therefore the same for a worker that comes
 * late, and for an expired item that DynamoDB has not removed yet.
 */
import { DAY } from "../platform/clock.ts";
import { idFloor, TIME_LENGTH, timeOf, ULID_LENGTH } from "../platform/ids.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import { sha256 } from "../platform/vault.ts";

/** A dedupe or idempotency key, which one event may hold for `window` milliseconds from its arrival. */
export interface Identity {
  identity: string;
  window: number;
  /** When the event arrived, if it came out of quarantine. Otherwise its id says. */
  receivedAt?: number;
}

interface Held extends Item, Pick<Identity, "receivedAt"> {
  eventId: string;
  /** The event that held it in the window before. That one, and those before it, are no copies of this one. */
  after?: string;
}

export function identityOf(parts: string[], window: number): Identity {
  return { identity: sha256(JSON.stringify(parts)), window };
}

export class Identities {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** The event that holds the key within the window of `eventId`, which may be that event itself. */
  async holder(wanted: Identity, eventId: string): Promise<string | undefined> {
    return holderIn(await this.#scope.table.get<Held>(this.key(wanted)), wanted, eventId);
  }

  /** Takes the key for `eventId`, or gives the other event that holds it. */
  async take(wanted: Identity, eventId: string): Promise<string | undefined> {
    const key = this.key(wanted);
    // Kept a day longer than needed, in case the source's window is lengthened.
    const expiry = expiresAt(timeOf(eventId) + wanted.window + DAY);
    const mine = { ...key, ...expiry, kind: "claim", eventId, receivedAt: wanted.receivedAt };
    for (let held: Held | undefined; ; ) {
      if (await this.#scope.table.save({ ...mine, rev: held?.rev, after: held?.eventId })) return undefined;
      held = await this.#scope.table.get<Held>(key);
      const holder = holderIn(held, wanted, eventId);
      if (holder && holder !== eventId) return holder;
      // A key that is ours already, or that belongs to a later window, stays as it is.
      if (held && (eventId <= (held.after ?? "") || arrivalOf(held) >= arrivalOf(mine))) return undefined;
    }
  }

  /** Frees the key, unless another event holds it. */
  async release(held: Identity, eventId: string): Promise<void> {
    await this.#scope.table.remove(this.key(held), "#eventId = :id", { ":id": eventId });
  }

  /** Keeps every event from taking the key for a day, by giving it to an id that no event has. */
  async block(held: Identity): Promise<void> {
    const now = this.#scope.now();
    const eventId = idFloor("evt", now) + "0".repeat(ULID_LENGTH - TIME_LENGTH);
    await this.#scope.table.put<Held>({ ...this.key(held), ...expiresAt(now + DAY), kind: "claim", eventId });
  }

  key({ identity }: Identity): Key {
    return this.#scope.key(`claim#${identity}`);
  }
}

function holderIn(held: Held | undefined, { window, receivedAt }: Identity, eventId: string): string | undefined {
  if (!held || eventId <= (held.after ?? "")) return undefined;
  return Math.abs(arrivalOf(held) - arrivalOf({ eventId, receivedAt })) < window ? held.eventId : undefined;
}

function arrivalOf({ eventId, receivedAt }: Pick<Held, "eventId" | "receivedAt">): number {
  return receivedAt ?? timeOf(eventId);
}
