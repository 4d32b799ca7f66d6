/** A job is work that is too long for one call, or that must follow a change. It is done a step at a time. */
import type { Scope } from "../platform/scope.ts";
import { wokenAt } from "./due.ts";
import type { Leasable } from "./lease.ts";

/** What to do. Each subject declares its own tasks, and `functions/jobs/work.ts` lists them all. */
export interface Task {
  type: string;
}

/** How many deliveries or requests a bulk job has left alone, by the sentence that says why. */
type Skips = Record<string, number>;

export interface Counts {
  enqueued: number;
  /** Released requests that became duplicates. */
  duplicates?: number;
  skipped?: Skips;
}

/** Some reasons quote a time, and a job is one item. */
const MOST_REASONS = 50;

/** Its counts are the sums of its steps'. */
export interface Job<T extends Task = Task> extends Leasable, Counts {
  kind: "job";
  id: string;
  task: T;
  state: "running" | "done" | "failed" | "cancelled";
  createdAt: number;
  /** Where the next step begins. */
  cursor?: string;
  /** The next step waits until then. */
  notBefore?: number;
  /** Runs that began since the last one made progress. */
  stalls?: number;
  /** A person has stopped it. One last step counts what the step that was under way had done. */
  stopping?: true;
  error?: string;
}

/** What a step did. Without a `cursor` the job is over; with an `error`, it has failed. */
export interface Progress extends Partial<Counts & Pick<Job, "cursor" | "notBefore" | "error">> {
  /** How far the last step got. A job that was stopped during that step keeps this as its cursor. */
  reached?: string;
}

export function newJob<T extends Task>(scope: Scope, task: T, id = scope.runtime.ids.short("job")): Job<T> {
  const key = scope.key(id);
  const createdAt = scope.now();
  return {
    ...key,
    ...wokenAt("jobs", key, createdAt),
    kind: "job",
    id,
    task,
    state: "running",
    createdAt,
    enqueued: 0,
  };
}

export function withCounts<T extends Counts>(before: T, { enqueued = 0, duplicates, skipped }: Partial<Counts>): T {
  return {
    ...before,
    enqueued: before.enqueued + enqueued,
    duplicates: duplicates ? (before.duplicates ?? 0) + duplicates : before.duplicates,
    skipped: skipped ? addSkips(before.skipped, skipped) : before.skipped,
  };
}

function addSkips(before: Skips | undefined, more: Skips): Skips {
  const total = { ...before };
  for (const [given, count] of Object.entries(more)) {
    const reason = given in total || Object.keys(total).length < MOST_REASONS ? given : "Other reasons.";
    total[reason] = (total[reason] ?? 0) + count;
  }
  return total;
}
