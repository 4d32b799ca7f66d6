/**
 * Releases requests, oldest first. They go in groups whose events are stored at the same time, which saves most of the
 * waiting. A request goes alone wherever it matters that the one before it has been stored.
 */

import pMap from "p-map";
import { keepsOrder } from "../deliveries/lane.ts";
import { MAX_LIGHT_BYTES } from "../deliveries/weight.ts";
import type { QuarantineItem } from "../events/quarantine-store.ts";
import { inPhases, mayGoOn, removeNotes, type Step } from "../history/bulk-phases.ts";
import { type RequestFilter, searchQuarantine } from "../history/search-quarantine.ts";
import { codingsOf } from "../message/inflate.ts";
import { timeOf } from "../platform/ids.ts";
import { chunks } from "../platform/item.ts";
import { oncePerId } from "../platform/once.ts";
import type { Project } from "../project.ts";
import { type Counts, type Progress, withCounts } from "../work/job.ts";
import { adopt } from "./admit.ts";
import { type CopyKey, noteAccepted, noteRequests, Sightings } from "./copies.ts";
import { inletForRelease, loadForRelease, type Released, recheck, releasedAs } from "./release.ts";

export interface ReleaseTask {
  type: "release";
  filter: RequestFilter;
}

/** The event that a request became, or why it stays. Undefined if someone has discarded or erased it meanwhile. */
type Outcome = Released | string | undefined;

interface Request {
  id: string;
  keys: CopyKey[];
  /** If it has been released already. */
  eventId?: string;
  /** Absent once it has left quarantine. */
  item?: QuarantineItem;
}

/** After so many requests, a page looks at whether it may go on, and reads the next ones. */
const STRIDE = 20;

/** A dry run sends nothing, so it need not let the queue drain in between. */
const DRY_RUN_STRIDE = 200;

export const RELEASE_JOB = inPhases<ReleaseTask>([findRequests, noteAccepted, releasePage], [removeNotes], {
  mayGiveUp: true,
});

async function findRequests({ project, job, notes, after, deadline }: Step<ReleaseTask>): Promise<Progress> {
  const page = { after, limit: project.runtime.pageSizes.bulk, deadline };
  const { items, next } = await searchQuarantine(project, job.task.filter, page);
  await noteRequests(project, notes, items, { byPreset: true });
  return { cursor: next };
}

/** Each event names the job that released it, so a page that runs again after a crash counts the same. */
async function releasePage(step: Step<ReleaseTask>): Promise<Progress> {
  const { project, job, notes, after, isDryRun } = step;
  const { items, next } = await notes.page<CopyKey[]>("qrn_", { after, limit: project.runtime.pageSizes.bulk });
  const sightings = await Sightings.of(
    notes,
    items.flatMap(([, keys]) => keys),
  );
  const all = await pMap(items, async ([id, keys]) => ({ id, keys, eventId: await releasedAs(project, id) }));
  // A job that was stopped after its worker died only counts what that worker had done.
  const page = job.stopping ? all.slice(0, all.findLastIndex(({ eventId }) => eventId) + 1) : all;

  const released: string[] = [];
  let counts: Counts = { enqueued: 0 };
  let reached: string | undefined;
  for await (const group of groupsOf(step, page)) {
    const outcomes = await releaseGroup(step, group, sightings);
    for (const [index, { id, keys }] of group.entries()) {
      const outcome = outcomes[index];
      reached = id;
      if (typeof outcome === "object") {
        released.push(id);
        sightings.add(keys, { id: outcome.sk, receivedAt: timeOf(id), duplicateOf: outcome.duplicateOf }, true);
      }
      counts = withCounts(counts, countOf(outcome, job.id));
    }
    if (isDryRun && !(await mayGoOn(step))) break;
  }
  await sightings.save();
  if (!isDryRun) await project.quarantine.discard(released);
  return { ...counts, reached, cursor: reached === page.at(-1)?.id ? next : reached };
}

/** Reads the requests, and gives them in order. It ends early if the page may not go on. */
async function* groupsOf(step: Step<ReleaseTask>, page: Request[]): AsyncGenerator<Request[]> {
  const { project, job, isDryRun } = step;
  for (const [index, some] of chunks(page, isDryRun ? DRY_RUN_STRIDE : STRIDE).entries()) {
    if (index > 0 && !job.stopping && !(await mayGoOn(step))) return;
    const requests = await pMap(some, async (each) => ({ ...each, item: await project.quarantine.get(each.id) }));
    const isOrdered = oncePerId(async (sourceId) => !isDryRun && (await needsOrder(project, sourceId)));

    const group: Request[] = [];
    for (const request of requests) {
      const { item } = request;
      // A group's bodies are all in memory at once.
      const goesAlone = !item || item.size > MAX_LIGHT_BYTES || (await isOrdered(item.sourceId));
      // Whether it is a duplicate depends on what became of the earlier request with that key.
      if (group.length > 0 && (goesAlone || group.some((other) => shareKey(other, request)))) yield group.splice(0);
      group.push(request);
      if (goesAlone) yield group.splice(0);
    }
    if (group.length > 0) yield group;
  }
}

/** Each event must be in line before the next. A batch's items have dedupe keys of their own, which are not noted. */
async function needsOrder(project: Project, sourceId: string): Promise<boolean> {
  const { source, connections = [] } = (await inletForRelease(project, sourceId)) ?? {};
  return source?.split !== undefined || connections.some((each) => keepsOrder(each) || each.status === "paused");
}

function shareKey(a: Request, b: Request): boolean {
  return a.keys.some(({ identity }) => b.keys.some((other) => other.identity === identity));
}

async function releaseGroup(step: Step<ReleaseTask>, group: Request[], sightings: Sightings): Promise<Outcome[]> {
  const { project, job, notes, isDryRun } = step;
  const loaded = await Promise.all(
    group.map(({ item, eventId }) => (item && !eventId ? loadForRelease(project, item) : undefined)),
  );
  // One at a time, because a signed token admits only the first body that comes with it.
  const verdicts = await pMap(loaded, (each) => each && recheck(project, each, isDryRun ? notes : undefined), {
    concurrency: 1,
  });

  async function release({ id, keys, eventId }: Request, index: number): Promise<Outcome> {
    if (eventId) {
      // Whoever released it may have died before it had its place in line.
      if (!isDryRun) await adopt(project, eventId);
      return project.events.get(eventId);
    }
    const admit = verdicts[index];
    if (typeof admit !== "function") return admit;
    const duplicateOf = sightings.originalOf(keys, timeOf(id));
    if (isDryRun) return { sk: id, duplicateOf, release: { requestId: id, jobId: job.id } };
    return job.stopping ? undefined : admit({ duplicateOf, jobId: job.id });
  }
  // A small body that is compressed can inflate to 16 MiB when a rule reads it.
  const mayInflate = loaded.some((each) => each?.body && codingsOf(each.body, each.held.headers).length > 0);
  return pMap(group, release, { concurrency: mayInflate ? 1 : group.length });
}

function countOf(outcome: Outcome, jobId: string): Partial<Counts> {
  if (typeof outcome === "string") return { skipped: { [outcome]: 1 } };
  if (outcome?.release?.jobId !== jobId) return {};
  return outcome.duplicateOf ? { duplicates: 1 } : { enqueued: 1 };
}
