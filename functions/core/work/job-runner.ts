/** Runs a job's steps under a lease. A step can run twice, after a crash. Its count is added only once. */
import { DAY, SECOND } from "../platform/clock.ts";
import { expiresAt } from "../platform/item.ts";
import type { Project } from "../project.ts";
import { dueIn, NOT_DUE, wokenAt } from "./due.ts";
import { type Job, type Progress, type Task, withCounts } from "./job.ts";
import { isLeased, LEASE, Lease, NO_LEASE, newLease } from "./lease.ts";

export interface JobType<T extends Task> {
  step(project: Project, job: Job<T>): Promise<Progress>;
  /** What a person has asked for may fail. Housekeeping keeps trying, ever less often. */
  mayGiveUp?: true;
  /** What is kept of its task once it has ended, if not all of it. */
  endedTask?(task: T): T;
  afterEnd?(project: Project, job: Job<T>): Promise<void>;
}

const TIME_BUDGET = 20 * SECOND;
const MAX_STALLS = 10;

/** Longer than an outbox can take to be emptied, so that it never starts the job again. */
export const KEPT_FOR = 7 * DAY;

/** Runs steps for `budget` milliseconds, at least one, and leaves the rest to the jobs queue. Gives the stored job. */
export async function runJob<T extends Task>(
  project: Project,
  job: Job<T>,
  type: JobType<T>,
  budget = TIME_BUDGET,
): Promise<Job<T>> {
  // A delayed wake-up may come a moment early. Any earlier, and it is a repeat: the right one is still to come.
  const early = (job.notBefore ?? 0) - project.now();
  if (job.state !== "running" || isLeased(job, project.now()) || early > SECOND) return job;
  if (early > 0) await project.runtime.clock.sleep(early);

  const since = project.now();
  const stalls = (job.stalls ?? 0) + 1;
  const givesUp = type.mayGiveUp && stalls > MAX_STALLS;
  const taken = await project.jobs.replace(
    givesUp ? ended(job, type, since, "The job kept failing. The logs say why.") : leased({ ...job, stalls }, since),
  );
  if (!taken) return job;

  const after = givesUp ? taken : await runSteps(project, taken, type, since, since + budget);
  if (after && after.state !== "running") await type.afterEnd?.(project, after);
  else if (after) await project.jobs.wake(after, after.notBefore);
  return after ?? taken;
}

/** If a step may have begun since the job's count was saved, the job is left `stopping`, for a runner to finish. */
export async function stopJob<T extends Task>(project: Project, { id }: Job<T>, type: JobType<T>): Promise<void> {
  const stopped = await project.jobs.change<T>(id, (job) => {
    if (job?.state !== "running" || job.stopping) return undefined;
    const stopping = { ...job, stopping: true } as const;
    return job.leaseUntil === undefined ? ended(stopping, type, project.now()) : stopping;
  });
  if (stopped && !stopped.stopping) await type.afterEnd?.(project, stopped);
}

/** Gives the job once it has ended or is back in the queue, or undefined if another worker has taken over. */
async function runSteps<T extends Task>(
  project: Project,
  taken: Job<T>,
  type: JobType<T>,
  since: number,
  deadline: number,
): Promise<Job<T> | undefined> {
  await using _lease = new Lease(project.runtime, taken, since);
  let job: Job<T> | undefined = taken;
  while (job?.leaseId) {
    const progress: Progress = await type.step(project, job);
    const advance = (current?: Job<T>): Job<T> | undefined =>
      current && current.leaseId === taken.leaseId
        ? advanced(current, type, progress, project.now(), deadline)
        : undefined;
    // The job is read again only if it has changed during the step, as when it is stopped or its lease is renewed.
    const saved: Job<T> | undefined = await project.jobs.replace(advance(job) ?? job);
    job = saved ?? (await project.jobs.change(taken.id, advance));
  }
  return job;
}

function advanced<T extends Task>(
  job: Job<T>,
  type: JobType<T>,
  progress: Progress,
  now: number,
  deadline: number,
): Job<T> {
  const { cursor = job.stopping && (progress.reached ?? job.cursor), notBefore, error } = progress;
  const next = { ...withCounts(job, progress), cursor, notBefore, stalls: undefined };
  if (cursor === undefined || error !== undefined || job.stopping) return ended(next, type, now, error);
  if (now < deadline && notBefore === undefined) return { ...next, leaseUntil: now + LEASE };
  return { ...next, ...NO_LEASE, ...wokenAt("jobs", job, notBefore ?? now) };
}

/** Should this run fail too, the sweeper waits longer each time. */
function leased<T extends Task>(job: Job<T>, now: number): Job<T> {
  return { ...job, ...newLease(now), ...dueIn("jobs", job, now + LEASE * Math.min(job.stalls ?? 1, 75)) };
}

function ended<T extends Task>(job: Job<T>, type: JobType<T>, now: number, error?: string): Job<T> {
  const state = job.stopping ? "cancelled" : error ? "failed" : "done";
  const task = type.endedTask?.(job.task) ?? job.task;
  return { ...job, ...NOT_DUE, ...NO_LEASE, ...expiresAt(now + KEPT_FOR), task, stopping: undefined, state, error };
}
