/**
 * Counts the deliveries that die on one connection, for its `delivery.dead` alert. Each death is listed, and a job
 * counts the list. A crash can list a death again after it was counted, so the job also takes a receipt for each, and
 * counts only those whose receipt is its own.
 */
import { DAY, MINUTE, SECOND } from "../platform/clock.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import { sha256 } from "../platform/vault.ts";
import { newJob } from "../work/job.ts";
import { dispatch, type HasOutbox, withJobs } from "../work/outbox.ts";
import type { Delivery } from "./delivery.ts";

export const ALERT_INTERVAL = 15 * MINUTE;

/** Lets deliveries that die together be in one alert. */
export const GATHERING = 5 * SECOND;

const KEPT_FOR = 30 * DAY;
const PAGE = 100;

export interface DeathsTask {
  type: "count_deaths";
  connectionId: string;
  startAt: number;
  /** Gives the alert its id. */
  position: string;
}

interface Schedule extends HasOutbox {
  /** The job that is still to begin, and so will see whatever is listed now. */
  nextJobId?: string;
  lastBeganAt?: number;
}

interface Receipt extends Item {
  jobId: string;
}

export class Deaths {
  readonly #scope: Scope;
  readonly #connectionId: string;

  constructor(scope: Scope, connectionId: string) {
    this.#scope = scope;
    this.#connectionId = connectionId;
  }

  /** Lists the death, and sees to it that a job will count it. Safe to repeat. */
  async add({ eventId, position, attempts }: Delivery): Promise<void> {
    const scope = this.#scope;
    const connectionId = this.#connectionId;
    // A digest, so that nothing here names an event that has been erased.
    const death = sha256(JSON.stringify([eventId, connectionId, position, attempts]));
    await scope.table.put({ ...scope.key(`deaths#${connectionId}`, death), ...this.#expiry(), kind: "death" });
    const scheduled = await this.#changeSchedule((schedule) => {
      if (schedule.nextJobId) return undefined;
      const startAt = Math.max(scope.now() + GATHERING, (schedule.lastBeganAt ?? 0) + ALERT_INTERVAL);
      const task = { type: "count_deaths", connectionId, startAt, position: scope.runtime.ids.position() } as const;
      const job = newJob<DeathsTask>(scope, task);
      return withJobs(scope, { ...schedule, nextJobId: job.id }, job);
    });
    await dispatch(scope, scheduled);
  }

  /** Call it before the job reads the list. Deaths from now on get another job. */
  async begin(jobId: string): Promise<void> {
    await this.#changeSchedule((schedule) =>
      schedule.nextJobId === jobId ? { ...schedule, nextJobId: undefined, lastBeganAt: this.#scope.now() } : undefined,
    );
  }

  /** Counts one page of the list. Repeating it gives the same count. */
  async count(jobId: string, after: string | undefined): Promise<{ count: number; next?: string }> {
    const { table } = this.#scope;
    const { items, next } = await table.page(this.#list(), { after, limit: PAGE });
    const receipts = await Promise.all(
      items.map((death) => table.ensure<Receipt>({ ...this.#receipt(death), ...this.#expiry(), kind: "death", jobId })),
    );
    return { count: receipts.filter((receipt) => receipt.jobId === jobId).length, next };
  }

  /** Takes one page of what the job has counted off the list, and gives where the next begins. */
  async clear(jobId: string, after: string | undefined): Promise<string | undefined> {
    const { table } = this.#scope;
    const { items, next } = await table.page(this.#list(), { after, limit: PAGE });
    const receipts = await Promise.all(items.map((death) => table.get<Receipt>(this.#receipt(death))));
    await table.removeAll(items.filter((_, index) => receipts[index]?.jobId === jobId));
    return next;
  }

  #changeSchedule(change: (current: Schedule) => Schedule | undefined): Promise<Schedule | undefined> {
    const key = this.#scope.key(`dead-alert#${this.#connectionId}`);
    return this.#scope.table.mutate<Schedule>(key, (current) =>
      change({ ...current, ...key, ...this.#expiry(), kind: "lastAlert" }),
    );
  }

  #list(): string {
    return this.#scope.partition(`deaths#${this.#connectionId}`);
  }

  #receipt({ sk }: Key): Key {
    return this.#scope.key(`counted#${sk}`);
  }

  #expiry(): { ttl: number } {
    return expiresAt(this.#scope.now() + KEPT_FOR);
  }
}
