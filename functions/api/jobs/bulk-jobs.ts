/** Starting and finding the jobs that people ask for. */

import type { z } from "zod";
import { RELEASE_JOB, type ReleaseTask } from "../../core/admission/bulk-release.ts";
import { DELIVERIES_JOB, type DeliveriesTask } from "../../core/history/bulk-deliveries.ts";
import { DISCARD_JOB, type DiscardTask } from "../../core/history/bulk-discard.ts";
import { ERASE_JOB, type EraseTask } from "../../core/history/bulk-erase.ts";
import { type BulkType, dryRun } from "../../core/history/bulk-phases.ts";
import { isId } from "../../core/platform/ids.ts";
import { reportFault } from "../../core/platform/runtime.ts";
import type { Project } from "../../core/project.ts";
import type { ErasureTask } from "../../core/tenants/erasure.ts";
import { type Job, newJob } from "../../core/work/job.ts";
import { type JobType, runJob } from "../../core/work/job-runner.ts";
import { jobReply, presentCounts, presentSkips } from "./presenter.ts";
import type * as Schema from "./schema.ts";

type BulkTask = DeliveriesTask | ReleaseTask | DiscardTask | EraseTask;
export type ListedTask = BulkTask | ErasureTask;

const TYPES: { [Task in BulkTask as Task["type"]]: Pick<BulkType<Task>, "step"> } = {
  cancel: DELIVERIES_JOB,
  discard: DISCARD_JOB,
  erase: ERASE_JOB,
  release: RELEASE_JOB,
  replay: DELIVERIES_JOB,
  retry: DELIVERIES_JOB,
};

export function typeOf({ type }: BulkTask): BulkType<BulkTask> {
  return TYPES[type] as BulkType<BulkTask>;
}

export async function startOrCount(
  { project, callId, body }: { project: Project; callId: string; body: { dry_run?: boolean } },
  task: BulkTask,
): Promise<z.output<typeof Schema.BulkReply>> {
  if (!body.dry_run) return startBulk(project, callId, task);
  const { truncated, ...counts } = await dryRun(project, bulkJob(project, callId, task), typeOf(task));
  return { dry_run: true, ...presentCounts(task, counts), skipped: presentSkips(counts), truncated };
}

/** A small job ends within the call. One that goes in phases needs several steps for that, and gets a little time. */
export async function startBulk(
  project: Project,
  callId: string,
  task: BulkTask,
): Promise<z.output<typeof Schema.JobReply>> {
  const job = bulkJob(project, callId, task);
  const type = typeOf(task);
  await project.bulkJobs.add(job.id);
  const budget = type.counting.length > 1 ? project.runtime.pageSizes.searchTime / 4 : 0;
  return runFirstStep(project, await project.jobs.ensure(job), type, budget);
}

/** It stops at what existed when it was asked for. */
function bulkJob(project: Project, callId: string, task: BulkTask): Job<BulkTask> {
  const filter = { ...task.filter, until: project.now() };
  return newJob(project, { ...task, filter }, project.runtime.ids.short("job", callId));
}

export async function runFirstStep<T extends ListedTask>(
  project: Project,
  job: Job<T>,
  type: JobType<T>,
  budget = 0,
): Promise<z.output<typeof Schema.JobReply>> {
  try {
    return jobReply(await runJob(project, job, type, budget));
  } catch (error) {
    // The job is stored and will go on. An error here would invite the caller to start a second one.
    reportFault(project.runtime, error, { job_id: job.id });
    return jobReply(job);
  }
}

export async function findBulkJob(project: Project, id: string): Promise<Job<ListedTask> | undefined> {
  const job = isId("job", id) ? await project.jobs.get(id) : undefined;
  return job && "filter" in job.task ? (job as Job<ListedTask>) : undefined;
}
