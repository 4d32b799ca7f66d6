import type { Job, Task } from "../../core/flow/job.ts";
import { DAY } from "../../core/runtime/clock.ts";
import { Organisation } from "../../core/store/organisation.ts";
import type { Project } from "../../core/store/project.ts";

export type PruneJob = Job<Extract<Task, { type: "prune" }>>;

/** Does one page, and gives the place to go on from. Undefined ends the phase. */
export type Phase = (project: Project, job: PruneJob, after: string | undefined) => Promise<string | undefined>;

/** What arrived before this may go. It is read for each page, so lengthening the window stops a job that is running. */
export async function cutoff(project: Project, { task }: PruneJob): Promise<number> {
  const settings = await (await Organisation.ofProject(project.runtime, project.id))?.read();
  return settings ? Math.min(task.before, project.now() - settings.retentionDays * DAY) : 0;
}
