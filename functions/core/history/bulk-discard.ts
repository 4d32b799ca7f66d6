/**
 * Deletes the quarantined requests that match a filter. It first notes their ids, so that its count survives a crash.
 */
import type { Progress } from "../work/job.ts";
import { inPhases, removeNotes, type Step } from "./bulk-phases.ts";
import { type RequestFilter, searchQuarantine } from "./search-quarantine.ts";

export interface DiscardTask {
  type: "discard";
  filter: RequestFilter;
}

export const DISCARD_JOB = inPhases<DiscardTask>([noteRequests, discardPage], [removeNotes], { mayGiveUp: true });

async function noteRequests({ project, job, notes, after, deadline }: Step<DiscardTask>): Promise<Progress> {
  const page = { after, limit: project.runtime.pageSizes.bulk, deadline };
  const { items, next } = await searchQuarantine(project, job.task.filter, page);
  await notes.write(new Map(items.map(({ sk }) => [sk, true])));
  return { cursor: next };
}

async function discardPage({ project, job, notes, after, isDryRun }: Step<DiscardTask>): Promise<Progress> {
  const { items, next } = await notes.page("qrn_", { after, limit: project.runtime.pageSizes.bulk });
  const ids = items.map(([id]) => id);
  if (job.stopping) {
    // The worker died in this page. It had taken what is gone.
    const left = new Set((await project.quarantine.getAll(ids)).map(({ sk }) => sk));
    const gone = ids.filter((id) => !left.has(id));
    return { cursor: next, reached: gone.at(-1), enqueued: gone.length };
  }
  if (!isDryRun) await project.quarantine.discard(ids);
  return { cursor: next, reached: ids.at(-1), enqueued: ids.length };
}
