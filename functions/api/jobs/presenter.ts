/** Bulk jobs as the API shows them. */
import type { z } from "zod";
import { isoTime } from "../../core/platform/clock.ts";
import { isId, timeOf } from "../../core/platform/ids.ts";
import type { Counts, Job } from "../../core/work/job.ts";
import type { ListedTask } from "./bulk-jobs.ts";
import type * as Schema from "./schema.ts";

export function jobReply(job: Job<ListedTask>): z.output<typeof Schema.JobReply> {
  return { ...presentCounts(job.task, job), job: presentJob(job) };
}

export function presentJob(job: Job<ListedTask>): z.output<typeof Schema.Job> {
  const { task } = job;
  const [last = ""] = job.cursor?.split(" ") ?? [];
  const isLimited = task.type === "retry" || task.type === "cancel";
  return {
    id: job.id,
    type: task.type,
    connection_id: (task.type === "replay" ? task.connectionId : isLimited && task.filter.connectionId) || null,
    state: job.stopping ? "cancelled" : job.state,
    stopping: job.stopping === true,
    ...presentCounts(task, job),
    skipped: presentSkips(job),
    reached: isId("evt", last) || isId("qrn", last) ? isoTime(timeOf(last)) : null,
    error: job.error ?? null,
    created_at: isoTime(job.createdAt),
  };
}

export function presentCounts(task: ListedTask, counts: Counts): Omit<z.output<typeof Schema.JobReply>, "job"> {
  const refusals = task.type === "release" ? Object.values(counts.skipped ?? {}) : [];
  const refused = refusals.reduce((sum, count) => sum + count, 0);
  return { enqueued: counts.enqueued, refused, duplicates: counts.duplicates ?? 0 };
}

export function presentSkips({ skipped = {} }: Counts): z.output<typeof Schema.Job>["skipped"] {
  return Object.entries(skipped)
    .map(([reason, count]) => ({ reason, count }))
    .sort((a, b) => b.count - a.count);
}
