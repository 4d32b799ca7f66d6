/**
 * A lease lets one worker at a time act on an item. It ends by itself, so that work resumes after a crash. A worker
 * that was only stalled wakes up unaware that another has taken over, so it asks its lease before each step that
 * no conditional write protects, such as sending a request.
 *
 * Deliveries, lanes and jobs are all held in this way. A receiver therefore sees a repeat only when an outcome went
 * unrecorded or a reused socket broke, and then with the same `webhook-id`.
 */
import { SECOND } from "../platform/clock.ts";
import { randomToken } from "../platform/ids.ts";
import type { Item } from "../platform/item.ts";
import { bestEffort, type Runtime } from "../platform/runtime.ts";
import { renewLease } from "./lease-store.ts";

export interface Leasable extends Item {
  /** Names the holder. Only it may record a result. */
  leaseId?: string;
  leaseUntil?: number;
}

export const NO_LEASE = { leaseId: undefined, leaseUntil: undefined };

export function newLease(now: number): { leaseId: string; leaseUntil: number } {
  return { leaseId: randomToken(6), leaseUntil: now + LEASE };
}

export function isLeased({ leaseUntil = 0 }: Pick<Leasable, "leaseUntil">, now: number): boolean {
  return leaseUntil > now;
}

/** Short, so that work cut off by a crash resumes soon. Work that takes longer keeps renewing it. */
export const LEASE = 12 * SECOND;

const RENEW_EVERY = LEASE / 3;

/** Allows for another worker's clock being ahead, and for a request's time on the wire. */
const MARGIN = 2 * SECOND;

/** A timer may stand still while a laptop sleeps, so it is the clock that says when to renew. */
const CHECK_EVERY = 100;

export class LeaseLapsedError extends Error {
  constructor() {
    super("Another worker may have taken over");
  }
}

/** The holder's view of a lease. It renews the lease until it is disposed of; short work costs no write. */
export class Lease<T extends Leasable = Leasable> implements AsyncDisposable {
  /** Called after each renewal, with the item as it is stored, or with nothing if the lease is lost. */
  onRenewal?(stored: Partial<T> | undefined): void;
  readonly #runtime: Runtime;
  readonly #item: T;
  readonly #timer: NodeJS.Timeout;
  readonly #renewals = new Set<Promise<void>>();
  readonly #lost = new AbortController();
  #until: number;
  #renewAt: number;
  #hadGap = false;

  /** `item` carries the stored lease, and `since` is no later than the time from which that runs. */
  constructor(runtime: Runtime, item: T, since: number) {
    this.#runtime = runtime;
    this.#item = item;
    this.#until = since + LEASE;
    this.#renewAt = since + RENEW_EVERY;
    this.#timer = setInterval(() => this.#renewIfDue(), CHECK_EVERY);
  }

  /** Aborted once another worker is known to have taken over. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /**
   * Whether the holder must start nothing more. A late renewal does not undo that: what the holder read before
   * the gap, and the signatures that it made, are out of date.
   */
  hasLapsed(): boolean {
    return this.#hadGap || this.#isInDoubt();
  }

  throwIfLapsed(): void {
    if (this.hasLapsed()) throw new LeaseLapsedError();
  }

  /** Whether the holder may finish what it has begun. When the clock leaves that in doubt, the table decides. */
  async confirm(): Promise<boolean> {
    while (this.#isInDoubt() && !this.lost.aborted) await this.#extend();
    return !this.lost.aborted;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#renewals);
  }

  #isInDoubt(): boolean {
    return this.lost.aborted || this.#runtime.clock.now() >= this.#until - MARGIN;
  }

  #renewIfDue(): void {
    if (this.lost.aborted || this.#runtime.clock.now() < this.#renewAt) return;
    const renewal = bestEffort(this.#runtime, this.#extend()).finally(() => this.#renewals.delete(renewal));
    this.#renewals.add(renewal);
  }

  async #extend(): Promise<void> {
    const now = this.#runtime.clock.now();
    this.#renewAt = now + RENEW_EVERY;
    const stored = await renewLease(this.#runtime, this.#item, now + LEASE);
    if (!stored) this.#lost.abort(new LeaseLapsedError());
    this.#hadGap = this.hasLapsed();
    // Not the greater of the two: if renewals overtake each other, the table keeps the one that lands last.
    this.#until = now + LEASE;
    this.onRenewal?.(stored);
  }
}
