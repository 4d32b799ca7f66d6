/**
 * Indexes events that were stored before one of their terms was: those of a release that had no index of tenants, and
 * those of a source that has been given another search key. A job goes through the log from the newest event to the
 * oldest. What it has not reached yet is the index's gap, and look-ups search the log there.
 */
import pMap from "p-map";
import type { Source } from "../config/source.ts";
import type { Indexed } from "../events/index-store.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { tenantTerm, termsOf } from "../events/terms.ts";
import { bodyFormatOf, viewOf } from "../message/body-view.ts";
import { LONGEST_REQUEST, MINUTE, SECOND } from "../platform/clock.ts";
import { idFloor } from "../platform/ids.ts";
import { perInstance } from "../platform/per-instance.ts";
import type { Project } from "../project.ts";
import { Organisation } from "../team/organisation-store.ts";
import { wokenAt } from "../work/due.ts";
import { type Job, newJob, type Progress } from "../work/job.ts";

interface BackfillTask {
  type: "backfill";
  /** Whose search keys to index. Without them, it indexes tenants. */
  sourceIds?: string[];
  /** Events that arrive from then on are indexed as they are admitted. */
  until: number;
}

export interface Gap {
  /** A sort key between two events. Those below it may lack entries. */
  edge: string;
  sourceIds?: string[];
}

/** A project has one of each, so that a look-up knows where to ask. */
const JOB_IDS = { tenants: "job_000000000tenants", keys: "job_000000000000keys" };

/** For the change to be written, for cached configuration to expire, and for the last event read with it to land. */
const SETTLING = LONGEST_REQUEST + MINUTE + LONGEST_REQUEST;

const PAGE_TIME = 20 * SECOND;

const AT_ONCE = { concurrency: 16 };

/** Projects whose tenants are all indexed. That is never undone. */
const withoutTenantGap = perInstance(() => new Set<string>());

/** The first look-up in a project that is older than the index starts the job, so one without tenants never pays. */
export async function tenantGap(project: Project): Promise<Gap | undefined> {
  const known = withoutTenantGap(project.runtime);
  if (known.has(project.id)) return undefined;
  const organisation = await Organisation.ofProject(project.runtime, project.id);
  if ((await organisation?.project(project.id))?.tenantsAreIndexed) {
    known.add(project.id);
    return undefined;
  }
  const job = await project.jobs.get<BackfillTask>(JOB_IDS.tenants);
  if (job) return gapOf(job);
  const first = newBackfill(project, JOB_IDS.tenants);
  if (await project.jobs.change(first.id, (other) => (other ? undefined : first))) {
    await project.jobs.wake(first, first.notBefore);
  }
  return gapOf(first);
}

export async function keyGap(project: Project): Promise<Gap | undefined> {
  return gapOf(await project.jobs.get<BackfillTask>(JOB_IDS.keys));
}

/** Call it before the change is written. Should that then fail, the job finds nothing to do. */
export async function backfillSearchKeys(project: Project, current: Source, next: Source): Promise<void> {
  const isReadAnew = (key: string): boolean =>
    !current.searchKeys?.includes(key) || bodyFormatOf(current) !== bodyFormatOf(next);
  if (!next.searchKeys?.some(isReadAnew)) return;
  // A job that is running starts over, with this source added.
  const job = await project.jobs.change<BackfillTask>(JOB_IDS.keys, (last) =>
    newBackfill(project, JOB_IDS.keys, [...new Set([...(gapOf(last)?.sourceIds ?? []), next.id])]),
  );
  if (job) await project.jobs.wake(job, job.notBefore);
}

export async function backfillPage(project: Project, job: Job<BackfillTask>): Promise<Progress> {
  const { sourceIds, until } = job.task;
  const { cursor = idFloor("evt", until) } = job;
  const limit = project.runtime.pageSizes.backfill;
  const deadline = project.now() + PAGE_TIME;
  const sources = sourceIds && (await Promise.all(sourceIds.map((id) => project.sources.get(id))));
  const events: (Indexed & { added: string[] })[] = [];
  let next: string | undefined;
  for await (const { id, item } of project.log.rows({ after: cursor, descending: true }, limit)) {
    const terms = item ? await termsDue(project, item, sources) : [];
    events.push({ sk: id, terms, added: terms.filter((term) => !item?.terms?.includes(term)) });
    if (events.length < limit && project.now() <= deadline) continue;
    next = id;
    break;
  }
  await pMap(events, ({ sk, added }) => (added.length > 0 ? project.index.extend(sk, added) : undefined), AT_ONCE);
  if (!(await project.index.restore(events))) return { cursor, notBefore: project.now() + MINUTE };
  if (next === undefined && !sourceIds) {
    const organisation = await Organisation.ofProject(project.runtime, project.id);
    await organisation?.changeProject(project.id, (current) => ({ ...current, tenantsAreIndexed: true }));
  }
  return { cursor: next };
}

async function termsDue(project: Project, item: EventItem, sources?: (Source | undefined)[]): Promise<string[]> {
  if (!sources) {
    const { tenant } = eventOf(item);
    return tenant === undefined ? [] : [tenantTerm(project, tenant)];
  }
  const source = sources.find((each) => each?.id === item.sourceId);
  if (!source?.searchKeys) return [];
  const event = eventOf(item);
  const body = await project.events.bodyOrEmpty(item);
  return termsOf(project, event, viewOf(source, { headers: event.headers, body }), source);
}

function newBackfill(project: Project, id: string, sourceIds?: string[]): Job<BackfillTask> {
  const until = project.now() + SETTLING;
  const job = newJob<BackfillTask>(project, { type: "backfill", sourceIds, until }, id);
  return { ...job, ...wokenAt("jobs", job, until), notBefore: until };
}

function gapOf(job: Job<BackfillTask> | undefined): Gap | undefined {
  if (job?.state !== "running") return undefined;
  return { edge: `${job.cursor ?? idFloor("evt", job.task.until)}~`, sourceIds: job.task.sourceIds };
}
