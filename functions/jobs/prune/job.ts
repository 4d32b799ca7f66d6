/**
 * Each night, every project gets a job that deletes what is older than its organisation's retention window. It goes
 * through the phases below a page at a time, and saves its place after each, so it carries on after a crash.
 */
import pMap from "p-map";
import { markPruning } from "../../core/events/pruning-store.ts";
import { DAY, MINUTE } from "../../core/platform/clock.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import { Project } from "../../core/project.ts";
import { Organisation } from "../../core/team/organisation-store.ts";
import { newJob, type Progress } from "../../core/work/job.ts";
import { pruneEvents } from "./events.ts";
import { pruneEventObjects, pruneQuarantineObjects } from "./objects.ts";
import type { Phase, PruneJob } from "./phase.ts";
import { pruneQuarantine } from "./quarantine.ts";
import { remindOfHeldEvents } from "./reminders.ts";

/** A project has one pruning job, which is started over each night. So two never run at once. */
const JOB_ID = "job_000000000pruning";

const PHASES: [name: string, Phase][] = [
  ["events", pruneEvents],
  ["quarantine", pruneQuarantine],
  ["event-objects", pruneEventObjects],
  ["quarantine-objects", pruneQuarantineObjects],
  ["reminders", remindOfHeldEvents],
];

/** A fault fails the invocation, which Lambda then repeats, but only after every other organisation has been served. */
export async function prune(runtime: Runtime): Promise<void> {
  await pMap(Organisation.all(runtime), startJobs, { concurrency: 8, stopOnError: false });
}

/** The cursor is the phase's name and the place in it. Until the project is marked as being pruned, it is empty. */
export async function prunePage(project: Project, job: PruneJob): Promise<Progress> {
  if (!job.cursor) {
    // An old batch may still be being split, as when a laptop wakes after a month. It would make pruned items again.
    if (await project.splits.hasAnyBefore(job.task.before)) return { cursor: "", notBefore: project.now() + MINUTE };
    await markPruning(project, job.task.before);
    return { cursor: PHASES[0]?.[0] };
  }
  const [name, place] = job.cursor.split(" ");
  const index = PHASES.findIndex(([each]) => each === name);
  const next = await PHASES[index]?.[1](project, job, place);
  return { cursor: next === undefined ? PHASES[index + 1]?.[0] : `${name} ${next}` };
}

async function startJobs(organisation: Organisation): Promise<void> {
  const { runtime } = organisation;
  const settings = await organisation.read();
  if (!settings) return;
  const before = organisation.now() - settings.retentionDays * DAY;
  for (const { id, createdAt } of await organisation.allProjects()) {
    if (createdAt >= before) continue;
    const project = new Project(runtime, id);
    const job = newJob(project, { type: "prune", before }, JOB_ID);
    const started = await project.jobs.change(JOB_ID, (last) => (last?.state === "running" ? undefined : job));
    if (started) await project.jobs.wake(job);
  }
}
