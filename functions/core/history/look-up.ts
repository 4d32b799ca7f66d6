/**
 * Narrows a search to the events that the index names for a tenant or a search key, so that it takes the same time
 * however much is stored. Where a backfill has not reached yet, the index has a gap, and the log itself is read there.
 * A look-up is therefore always complete, and only slower during a backfill.
 */
import pMap from "p-map";
import type { TermEntry } from "../events/index-store.ts";
import { eventOf } from "../events/store.ts";
import { keyTerm, RELEASED_TERM, tenantTerm } from "../events/terms.ts";
import { chunks } from "../platform/item.ts";
import type { Project } from "../project.ts";
import { type Gap, keyGap, tenantGap } from "./backfill.ts";
import { type EventFilter, isWithin } from "./filter.ts";
import { type Row, rangeOf, type Span } from "./log-store.ts";

/** Each event is a call of its own. */
const AT_ONCE = { concurrency: 25 };
const LARGEST_PAGE = 200;

export interface LookUp {
  term: string;
  gap?: Gap;
}

/** Undefined if the index cannot serve these. A key's value has fewer events than a tenant, so it is preferred. */
export async function lookUpFor(project: Project, by: { key?: string; tenant?: string }): Promise<LookUp | undefined> {
  if (by.key !== undefined) return { term: keyTerm(project, by.key), gap: await keyGap(project) };
  if (by.tenant !== undefined) return { term: tenantTerm(project, by.tenant), gap: await tenantGap(project) };
  return undefined;
}

/**
 * The rows that may have the term, in order and in batches, as `Log.batches` gives them: those that the index names,
 * and in its gap every row. `expected` is about how many the caller will take.
 */
export async function* rowsToLookAt(
  project: Project,
  { term, gap }: LookUp,
  span: Span,
  expected: number,
): AsyncGenerator<Row[]> {
  const parts = [indexed(project, term, { ...span, above: gap?.edge }, expected)];
  if (gap) parts.push(project.log.batches({ ...span, below: gap.edge }, 4 * expected + 200, { isScan: true }));
  for (const part of span.descending ? parts : parts.reverse()) yield* part;
}

/** The events that were released from quarantine during `span`, and that had arrived within the filter's bounds. */
export function releasedRows(project: Project, filter: EventFilter, span: Span): AsyncGenerator<Row[]> {
  return indexed(project, RELEASED_TERM, span, LARGEST_PAGE, ({ receivedAt = 0 }) => isWithin(filter, receivedAt));
}

/** Of ids that are sorted, those that follow `after` in the direction of reading. */
export async function* namedRows(project: Project, ids: string[], { after, descending }: Span): AsyncGenerator<Row[]> {
  const rest = ids.filter((id) => after === undefined || (descending ? id < after : id > after));
  for (const some of chunks(descending ? rest.reverse() : rest, LARGEST_PAGE)) yield storedRows(project, some);
}

function storedRows(project: Project, ids: string[]): Promise<Row[]> {
  return pMap(ids, async (id) => (await project.log.stored(id)) ?? { id, deliveries: [] }, AT_ONCE);
}

async function* indexed(
  project: Project,
  term: string,
  span: Span,
  expected: number,
  isWanted?: (entry: TermEntry) => boolean,
): AsyncGenerator<Row[]> {
  const range = rangeOf(span);
  let { after } = range;
  let limit = Math.min(expected + 1, LARGEST_PAGE);
  do {
    const page = await project.index.page(term, { ...range, after, limit }, isWanted);
    yield storedRows(project, page.items);
    after = page.next;
    limit = Math.min(2 * limit, LARGEST_PAGE);
  } while (after !== undefined);
}

/**
 * Every row of a tenant, for erasing it: also hidden events, and rows without an item for entries whose event is gone.
 * In the index's gap a batch can be empty, so each says which id it has `reached`.
 */
export async function* rowsWith(
  project: Project,
  { tenant }: { tenant: string },
  span: Span,
): AsyncGenerator<{ rows: Row[]; reached: string }> {
  const lookUp = { term: tenantTerm(project, tenant), gap: await tenantGap(project) };
  const isOwn = ({ id, item }: Row): boolean =>
    item ? eventOf(item).tenant === tenant : id > (lookUp.gap?.edge ?? "");
  for await (const batch of rowsToLookAt(project, lookUp, span, 100)) {
    const reached = batch.at(-1)?.id;
    if (reached) yield { rows: await pMap(batch.filter(isOwn), (row) => project.log.completed(row), AT_ONCE), reached };
  }
}
