/** The bulk jobs on deliveries. Each delivery names the job that changed it, so a page can run twice and count the same. */
import pMap from "p-map";
import { cancelByHand } from "../deliveries/cancellation.ts";
import { type Delivery, isChangedBy, isFinished, outcomeOf } from "../deliveries/delivery.ts";
import { keepsOrder } from "../deliveries/lane.ts";
import { ifMissing } from "../platform/bucket.ts";
import { SECOND } from "../platform/clock.ts";
import { chunks } from "../platform/item.ts";
import type { Project } from "../project.ts";
import { type Counts, type Job, type Progress, withCounts } from "../work/job.ts";
import { type BulkType, mayGoOn, type Step, unlist, withoutFilter } from "./bulk-phases.ts";
import { type EventFilter, matchesDelivery } from "./filter.ts";
import { needsBody, type Reopening, replay, retry } from "./reopen.ts";
import { searchEvents } from "./search.ts";
import { routeCache, type ShownEvent } from "./shown.ts";

/** With `most`, it stops once it has sent so many. */
type ReplayTask = { type: "replay"; connectionId: string; filter: EventFilter; most?: number };

export type DeliveriesTask =
  ReplayTask | { type: "retry"; filter: EventFilter } | { type: "cancel"; filter: EventFilter };

type Page = Omit<Step<DeliveriesTask>, "notes">;

/** A page starts on no further event after this long. The call that runs the first must answer with the job's id. */
const PAGE_TIME = 20 * SECOND;

const CONCURRENCY = 20;

/** Repeating the page would not bring the body back, and the job would never reach the events after it. */
const skipIfBodyIsMissing = ifMissing("The event's body is missing from storage.");

type Candidate = Reopening | (Pick<Reopening, "item"> & { skipped: string });

export const DELIVERIES_JOB: BulkType<DeliveriesTask> = {
  mayGiveUp: true,
  step(project, job) {
    if (job.stopping) return countCutOffPage(project, job);
    return runPage({ project, job, after: job.cursor, deadline: project.now() + PAGE_TIME, isDryRun: false });
  },
  counting: [runPage],
  endedTask: withoutFilter,
  afterEnd: unlist,
};

function runPage(page: Page): Promise<Progress> {
  const { task } = page.job;
  if (task.type === "replay") return replayPage(page, task);
  return task.type === "retry" ? retryPage(page) : cancelPage(page);
}

async function replayPage(page: Page, task: ReplayTask): Promise<Progress> {
  const { project, job, after, isDryRun } = page;
  const jobId = job.id;
  const connection = (await project.route(task.connectionId))?.connection;
  // A pause only holds what the job goes on to open.
  if (!connection || connection.status === "disabled")
    return { cursor: after, error: "The connection was disabled or deleted." };
  if (task.most !== undefined && job.enqueued >= task.most)
    return {
      cursor: after,
      error: `One replay sends at most ${task.most} events. Start another from where it stopped.`,
    };
  if (![undefined, connection.sourceId].includes(task.filter.sourceId)) return {};
  const filter = { ...task.filter, sourceId: connection.sourceId, jobId };
  const { items, next } = await searchEvents(project, filter, { after, limit: project.runtime.pageSizes.bulk });
  const reopenings = items.map(({ item }) => ({ item, connection, jobId, isDryRun }));
  return reopenUntil(page, replay, reopenings, next);
}

async function retryPage(page: Page): Promise<Progress> {
  const { project, job, after, isDryRun } = page;
  const { id: jobId, task } = job;
  const limit = project.runtime.pageSizes.bulk;
  const { items, next } = await searchEvents(project, { ...task.filter, jobId }, { after, limit });
  const routeOf = routeCache(project);
  // Whoever retries a figure of the metrics means all that it counts as failed.
  const takesCancelled = (task.filter.outcome ?? task.filter.sentTo) !== undefined;
  const candidates = items.flatMap(({ item, deliveries }) =>
    deliveries
      .filter((each) => each.jobId === jobId || (outcomeOf(each) === "failed" && matchesDelivery(task.filter, each)))
      .map(async ({ connectionId }): Promise<Candidate> => {
        const connection = (await routeOf(connectionId))?.connection;
        if (connection?.status === "active") return { item, connection, jobId, takesCancelled, isDryRun };
        return { item, skipped: `The connection is ${connection?.status ?? "deleted"}.` };
      }),
  );
  return reopenUntil(page, retry, await Promise.all(candidates), next);
}

/** Newest first, and the heads of ordered lanes last, because a lane sends its next event once its head is cancelled. */
async function cancelPage({ project, job: { id, task }, after, isDryRun }: Page): Promise<Progress> {
  const isWanted = (each: Delivery): boolean =>
    each.cancelledBy ? each.cancelledBy === id : !isFinished(each) && matchesDelivery(task.filter, each);
  const rowsOf = ({ deliveries }: ShownEvent): number => Math.max(1, deliveries.filter(isWanted).length);
  const page = { after, limit: project.runtime.pageSizes.bulk, descending: true, rowsOf };
  const { items, next } = await searchEvents(project, { ...task.filter, jobId: id }, page);
  const wanted = items.flatMap(({ deliveries }) => deliveries.filter(isWanted));
  if (isDryRun) return { cursor: next, enqueued: wanted.length };

  const { heads = [], rest = [] } = Object.groupBy(wanted, ({ hasTurn }) => (hasTurn ? "heads" : "rest"));
  const cancelAll = (shown: Delivery[]): Promise<(Delivery | undefined)[]> =>
    pMap(shown, async (each) => cancelByHand(project, await project.deliveries.get(each), id), {
      concurrency: CONCURRENCY,
    });
  const cancelled = [...(await cancelAll(rest)), ...(await cancelAll(heads))].filter(
    (each) => each?.cancelledBy === id,
  );
  return { cursor: next, reached: items.at(-1)?.event.id, enqueued: cancelled.length };
}

/** This is exact whether the page was stopped or its worker died. */
async function countCutOffPage(project: Project, { id, task, cursor }: Job<DeliveriesTask>): Promise<Progress> {
  const { from, to, until, eventId, ids, tenant, key, webhookId } = task.filter;
  const { bulk: limit, searchTime } = project.runtime.pageSizes;
  // It reads no body, and has twice the time, so it gets further than the page's own search can have.
  const page = { after: cursor, limit, descending: task.type === "cancel", timeBudget: 2 * searchTime };
  const filter = { from, to, until, eventId, ids, tenant, key, webhookId, changedBy: id };
  const { items } = await searchEvents(project, filter, page);
  const changed = items.flatMap(({ deliveries }) => deliveries.filter((each) => isChangedBy(each, id)));
  return { cursor: items.at(-1)?.event.id ?? cursor, enqueued: changed.length };
}

/** `candidates` are in the order of their events, and `next` is the cursor after the last. */
async function reopenUntil(
  page: Page,
  reopen: typeof retry,
  candidates: Candidate[],
  next: string | undefined,
): Promise<Progress> {
  const { project, deadline } = page;
  const events = [...Map.groupBy(candidates, ({ item }) => item.sk)];
  const connections = candidates.flatMap((each) => ("connection" in each ? each.connection : []));
  // On an ordered connection, each event must be in line before the next.
  const isOrdered = !page.isDryRun && connections.some(keepsOrder);
  // Reads that are made together share one call, so a dry run takes its whole page at once unless it must hold bodies.
  const batchSize = page.isDryRun && !connections.some(needsBody) ? project.runtime.pageSizes.bulk : CONCURRENCY;
  let counts: Counts = { enqueued: 0 };
  let begun = 0;
  async function reopenEvent([, own]: (typeof events)[number]): Promise<void> {
    if (begun > 0 && project.now() > deadline) return;
    begun++;
    const results = await pMap(
      own,
      (each) => ("skipped" in each ? each.skipped : reopen(project, each).catch(skipIfBodyIsMissing)),
      { concurrency: CONCURRENCY },
    );
    for (const result of results) {
      counts = withCounts(counts, typeof result === "string" ? { skipped: { [result]: 1 } } : { enqueued: 1 });
    }
  }
  for (const [index, batch] of chunks(events, batchSize).entries()) {
    if (index > 0 && !(await mayGoOn(page))) break;
    await pMap(batch, reopenEvent, { concurrency: isOrdered ? 1 : batchSize });
  }
  const reached = events[begun - 1]?.[0];
  return { ...counts, reached, cursor: begun < events.length ? reached : next };
}
