/**
 * What holds a destination's requests back, apart from its rate limit: the time that its `Retry-After` named, and a
 * semaphore for its `max_concurrency`.
 *
 * A request needs a permit. A permit is never renewed, and outlasts the request's timeout, so a request that a dead or
 * stalled worker left open still counts. A lane that finds none free joins a line, so that a busy lane cannot take
 * every permit for ever, and sleeps until it is woken by the return of one.
 */
import type { Item } from "../platform/item.ts";

/** When it expires, a space, and whose it is. DynamoDB can change and count a set of strings in one atomic write. */
export type Ticket = `${number} ${string}`;

export interface Throttle extends Partial<Item> {
  heldUntil?: number;
  /** The API call that last ended a hold early. The audit log reads it to learn whether that call took effect. */
  liftedBy?: string;
  permits?: Set<Ticket>;
  /** Lanes. The one that expires first has waited longest. */
  waiters?: Set<Ticket>;
  /** The limit that the latest waiter knew. A long request may have begun under another. */
  limit?: number;
}

export function expiryOf(ticket: Ticket): number {
  return Number.parseInt(ticket, 10);
}

export function holderOf(ticket: Ticket): string {
  return ticket.split(" ")[1] ?? "";
}

/** Those that have not expired, soonest first. */
export function current(tickets: Set<Ticket> | undefined, now: number): Ticket[] {
  return [...(tickets ?? [])].filter((ticket) => expiryOf(ticket) > now).sort();
}

/** The lanes that must be left a permit each before `lane` takes one. Whoever is not in the line comes after all. */
export function waitersAhead({ waiters }: Throttle, lane: string | undefined, now: number): number {
  const line = current(waiters, now);
  const place = line.findIndex((ticket) => holderOf(ticket) === lane);
  return place < 0 ? line.length : place;
}

/** How many permits `lane` may have. Those that `runnerId` holds already are part of that. */
export function permitsFor(throttle: Throttle, limit: number, now: number, lane?: string, runnerId?: string): number {
  const others = current(throttle.permits, now).filter((ticket) => holderOf(ticket) !== runnerId);
  return limit - others.length - waitersAhead(throttle, lane, now);
}

/** Just after a permit was returned: the one lane that has room now and had none before. */
export function nextInLine({ permits, waiters, limit = 0 }: Throttle, now: number): string | undefined {
  const ticket = current(waiters, now)[limit - current(permits, now).length - 1];
  return ticket && holderOf(ticket);
}

/** When room can next appear without anyone's doing. */
export function nextExpiry({ permits, waiters }: Throttle, now: number): number {
  return Math.min(...[...current(permits, now), ...current(waiters, now)].map(expiryOf));
}
