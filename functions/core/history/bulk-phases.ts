/**
 * What all bulk jobs share.
 *
 * A step of a job can run twice. A job that removes what it works on, such as an erasure, could not find or count it
 * the second time. So it goes in phases: the first writes down the ids that match, as the job's notes, and a later one
 * works through that list.
 *
 * A dry run is the same code, with its writes left out and its notes kept in memory.
 */
import { DAY } from "../platform/clock.ts";
import { bestEffort } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { type Counts, type Job, type Progress, type Task, withCounts } from "../work/job.ts";
import type { JobType } from "../work/job-runner.ts";
import { MemoryNotes, type Notes, removeSome, StoredNotes } from "../work/note-store.ts";

export interface Step<T extends Task> {
  project: Project;
  job: Job<T>;
  notes: Notes;
  /** The cursor that the last step of this phase gave. */
  after?: string;
  /** It starts on nothing more after this time, but always gets a little further. */
  deadline: number;
  isDryRun: boolean;
}

/** Does one page. Without a `cursor`, the phase is over. */
export type Phase<T extends Task> = (step: Step<T>) => Promise<Progress>;

export interface BulkType<T extends Task> extends JobType<T> {
  /** The phases up to the one that counts. A dry run goes through these. */
  counting: Phase<T>[];
}

/** A job that is stopped, or that fails, leaves its notes to expire. */
const NOTES_KEPT_FOR = 30 * DAY;

const BACKLOG_PAUSE = 250;

/** The cursor is the last id that was acted on, the number of the phase, and the place in that phase. */
export function inPhases<T extends Task>(
  counting: Phase<T>[],
  finishing: Phase<T>[],
  { mayGiveUp }: Pick<JobType<T>, "mayGiveUp"> = {},
): BulkType<T> {
  const phases = [...counting, ...finishing];
  async function step(project: Project, job: Job<T>): Promise<Progress> {
    const [last = "", phase = "0", place] = job.cursor?.split(" ") ?? [];
    const notes = new StoredNotes(project, job.id, mayGiveUp && NOTES_KEPT_FOR);
    const deadline = project.now() + project.runtime.pageSizes.searchTime;
    const after = place || undefined;
    const progress = await phases[Number(phase)]?.({ project, job, notes, after, deadline, isDryRun: false });
    const { cursor, reached = last } = progress ?? {};
    const next = Number(phase) + (cursor === undefined ? 1 : 0);
    return { ...progress, reached, cursor: next < phases.length ? `${reached} ${next} ${cursor ?? ""}` : undefined };
  }
  return { step, counting, mayGiveUp, endedTask: withoutFilter, afterEnd: unlist };
}

/** Takes a job that has ended off the list of running ones. */
export function unlist(project: Project, { id }: Job): Promise<void> {
  return bestEffort(project.runtime, project.bulkJobs.markEnded(id));
}

export async function removeNotes({ notes }: Step<Task>): Promise<Progress> {
  return (await removeSome(notes)) ? { cursor: "" } : {};
}

/** A job is kept for a week after it ends, and its filter can name a person. Only what the API shows of it stays. */
export function withoutFilter<T extends Task>(task: T): T {
  const { filter } = task as { filter?: { connectionId?: string } };
  return { ...task, filter: { connectionId: filter?.connectionId } };
}

/** What the job would count. It is `truncated` if a phase could not finish within its share of one call's time. */
export async function dryRun<T extends Task>(
  project: Project,
  job: Job<T>,
  { counting }: BulkType<T>,
): Promise<Counts & { truncated: boolean }> {
  const notes = new MemoryNotes();
  let counts: Counts = { enqueued: 0 };
  let truncated = false;
  for (const phase of counting) {
    const deadline = project.now() + 0.75 * project.runtime.pageSizes.searchTime;
    let progress: Progress = {};
    do {
      progress = await phase({ project, job, notes, after: progress.cursor || undefined, deadline, isDryRun: true });
      counts = withCounts(counts, progress);
    } while (progress.cursor !== undefined && progress.notBefore === undefined && project.now() < deadline);
    truncated ||= progress.cursor !== undefined;
  }
  return { ...counts, truncated };
}

/**
 * Whether a page may go on sending. After its first page, a job feeds the queue only as fast as that drains, so that
 * live traffic does not wait behind it.
 */
export async function mayGoOn({
  project,
  job,
  after,
  deadline,
  isDryRun,
}: Omit<Step<Task>, "notes">): Promise<boolean> {
  const { queues, clock } = project.runtime;
  if (isDryRun) return project.now() <= deadline;
  while (project.now() <= deadline && !(await project.jobs.get(job.id))?.stopping) {
    if (after === undefined || !(await queues.deliveriesAreWaiting())) return true;
    await clock.sleep(BACKLOG_PAUSE);
  }
  return false;
}
