/**
 * Finds events, a page at a time. A filter is served in the cheapest of three ways:
 *
 * - The id of an event or a batch, and a `webhook-id`, hold the time of arrival, so only that millisecond of the log is
 *   read.
 * - A tenant or a search key's value is looked up in the index.
 * - Any other filter reads every event between its two times.
 *
 * A call stops when its time is up, and says how far it got. So a page can be short, or empty, and still have a cursor.
 */
import { isFinished } from "../deliveries/delivery.ts";
import { arrivalIn } from "../deliveries/webhook-id.ts";
import { timeOf } from "../platform/ids.ts";
import type { Project } from "../project.ts";
import { examiner } from "./examine.ts";
import { dependsOnProgress, type EventFilter, isNarrowed, readsBody, readsDeliveries } from "./filter.ts";
import type { Row } from "./log-store.ts";
import { type LookUp, lookUpFor, namedRows, releasedRows, rowsToLookAt } from "./look-up.ts";
import type { ShownEvent } from "./shown.ts";
import { skimmer } from "./skim.ts";

export interface Found {
  items: ShownEvent[];
  /** The ids of events that may yet change, and that match or could come to. No more than were asked for. */
  unfinished: string[];
  /** Set if the search stopped early, at its limit or out of time: the last event seen. Pass it as `after` to go on. */
  next?: string;
}

interface SearchPage {
  after?: string;
  limit: number;
  descending?: boolean;
  /** How much of the limit a match takes, if not one. */
  rowsOf?(shown: ShownEvent): number;
  /** In milliseconds, if not the usual. */
  timeBudget?: number;
  /** The most events to look at. For a glance at what is recent, which is not worth the whole time. */
  scanLimit?: number;
}

/** Bodies in S3 are fetched together. This many of the largest fit in a function's memory. */
const AT_ONCE = 16;

export async function searchEvents(project: Project, filter: EventFilter, page: SearchPage): Promise<Found> {
  const { after, limit, descending } = page;
  // Each of these ids says when the event was stored.
  const id = filter.eventId ?? filter.batchId;
  const storedAt = id === undefined ? arrivalIn(filter.webhookId ?? "") : timeOf(id);
  const from = Math.max(filter.from ?? 0, filter.since ?? 0, storedAt ?? 0);
  const until = Math.min(filter.until ?? Infinity, storedAt ?? Infinity);
  const to = Math.min(filter.to ?? Infinity, until);
  const span = { from, to: to === Infinity ? undefined : to, after, descending };
  const lookUp = await lookUpFor(project, filter);
  if (filter.ids) return pageOfMatches(project, namedRows(project, filter.ids, span), filter, page, lookUp);

  const expected = isNarrowed(filter) ? 4 * limit + 200 : limit;
  const reading = {
    isScan: isNarrowed(filter) && page.scanLimit === undefined,
    eventsOnly: readsBody(filter) && !readsDeliveries(filter),
  };
  const parts = [lookUp ? rowsToLookAt(project, lookUp, span, limit) : project.log.batches(span, expected, reading)];
  // The log has an event that came out of quarantine by its release, which can be after the filter's last arrival.
  if (to < Math.min(until, project.now())) {
    parts.push(releasedRows(project, filter, { ...span, from: Math.max(from, to + 1), to: until }));
  }
  return pageOfMatches(project, oneAfterAnother(descending ? parts.reverse() : parts), filter, page, lookUp);
}

async function* oneAfterAnother<T>(parts: AsyncIterable<T>[]): AsyncGenerator<T> {
  for (const part of parts) yield* part;
}

/** Searches only these events, whenever they arrived. */
export async function searchAmong(project: Project, filter: EventFilter, ids: string[]): Promise<Found> {
  if (ids.length === 0) return { items: [], unfinished: [] };
  const rows = (await Promise.all(ids.map((id) => project.log.stored(id)))).flatMap((row) => row ?? []);
  const page = { limit: ids.length, timeBudget: Number.POSITIVE_INFINITY };
  return pageOfMatches(project, [rows], filter, page, await lookUpFor(project, { key: filter.key }));
}

async function pageOfMatches(
  project: Project,
  batches: AsyncIterable<Row[]> | Row[][],
  filter: EventFilter,
  {
    after,
    limit,
    scanLimit = Number.POSITIVE_INFINITY,
    rowsOf = () => 1,
    timeBudget = project.runtime.pageSizes.searchTime,
  }: SearchPage,
  lookUp: LookUp | undefined,
): Promise<Found> {
  const deadline = project.now() + timeBudget;
  const examine = examiner(project, filter, lookUp);
  const skim = skimmer(project.id, filter);
  const found: Found = { items: [], unfinished: [] };
  let rows = 0;
  let last = after;
  let begun = 0;
  // Each call gets past one event at least, however little time it has.
  const isLate = (index: number): boolean => index >= scanLimit || (index > 0 && project.now() >= deadline);

  for await (const batch of batches) {
    while (batch.length > 0) {
      const group = batch.splice(0, readsBody(filter) ? AT_ONCE : Math.min(AT_ONCE, Math.max(limit - rows, 0) + 1));
      const ruledOut = skim(group);
      const examined = group.map(async (row) => {
        const index = begun++;
        return { id: row.id, verdict: await examine(row, () => isLate(index), ruledOut.has(row)) };
      });
      for (const { id, verdict } of await Promise.all(examined)) {
        if (verdict === "late" || (verdict?.isMatch && rows >= limit)) return { ...found, next: last };
        last = id;
        if (!verdict) continue;
        const { shown, isMatch } = verdict;
        if (isMatch) {
          found.items.push(shown);
          rows += rowsOf(shown);
        }
        const mayChange = shown.status === "pending" || !shown.deliveries.every(isFinished);
        if (mayChange && (isMatch || dependsOnProgress(filter)) && found.unfinished.length < limit)
          found.unfinished.push(id);
      }
    }
  }
  return found;
}
