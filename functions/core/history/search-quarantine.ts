/** Finds refused requests, a page at a time, by those of the event filters that apply to them. */
import { type QuarantineItem, quarantinedOf } from "../events/quarantine-store.ts";
import { BodyView } from "../message/body-view.ts";
import { maskTokens } from "../message/token-mask.ts";
import { idFloor, timeOf } from "../platform/ids.ts";
import type { Page } from "../platform/table.ts";
import type { Project } from "../project.ts";
import { type EventFilter, isWithin } from "./filter.ts";
import { mentions } from "./text-search.ts";

export type RequestFilter = Pick<
  EventFilter,
  "ids" | "sourceId" | "text" | "masksTokens" | "from" | "to" | "since" | "until"
>;

interface SearchPage {
  after?: string;
  limit: number;
  descending?: boolean;
  deadline: number;
  /** The most requests to look at. */
  scanLimit?: number;
}

export async function searchQuarantine(
  project: Project,
  filter: RequestFilter,
  { after, limit, descending, deadline, scanLimit }: SearchPage,
): Promise<Page<QuarantineItem>> {
  const { ids, from = 0, since = 0, to = Infinity, until = Infinity } = filter;
  const range = { from: idFloor("qrn", Math.max(from, since)), to: idFloor("qrn", Math.min(to, until) + 1) };
  const readAhead = 1 + ((filter.sourceId ?? filter.text) ? 100 : limit);
  const candidates = ids
    ? await project.quarantine.getAll(ids.filter((id) => id > (after ?? "")))
    : project.quarantine.walk({ ...range, after, descending, limit: readAhead });

  const items: QuarantineItem[] = [];
  let last = after;
  let examined = 0;
  for await (const item of candidates) {
    const isLate = examined > 0 && project.now() >= deadline;
    if (isLate || examined++ === scanLimit) return { items, next: last };
    if (await matchesRequest(project, filter, item)) {
      if (items.length === limit) return { items, next: last };
      items.push(item);
    }
    last = item.sk;
  }
  return { items };
}

export async function matchesRequest(project: Project, filter: RequestFilter, item: QuarantineItem): Promise<boolean> {
  const { sourceId = item.sourceId, text, masksTokens } = filter;
  if (sourceId !== item.sourceId || !isWithin(filter, timeOf(item.sk))) return false;
  if (text === undefined) return true;
  const request = quarantinedOf(item);
  const body = await project.events.bodyOrEmpty(item, { asViewer: masksTokens });
  const mask = (url: string): string => (masksTokens ? maskTokens(project.id, url) : url);
  return mentions(text, request, new BodyView(body, request.headers), mask);
}
