/**
 * Checks one event of the log against a filter. The criteria that need the least reading come first: the item, then the
 * head, the deliveries, and last the body, which may be in S3.
 */
import type { Source } from "../config/source.ts";
import type { Event } from "../events/event.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { termsOf } from "../events/terms.ts";
import { BodyView, viewOf } from "../message/body-view.ts";
import { maskTokens } from "../message/token-mask.ts";
import { oncePerId } from "../platform/once.ts";
import { Semaphore } from "../platform/semaphore.ts";
import type { Project } from "../project.ts";
import {
  type EventFilter,
  matchesBody,
  matchesDeliveries,
  matchesHead,
  matchesItem,
  matchesRule,
  readsBody,
  readsDeliveries,
} from "./filter.ts";
import { isEntry, type Row } from "./log-store.ts";
import type { LookUp } from "./look-up.ts";
import { routeCache, type ShownEvent, show } from "./shown.ts";
import { isSentPlainly } from "./skim.ts";
import { urlMentions } from "./text-search.ts";

const NO_BODY = new BodyView(Buffer.alloc(0));

/** Undefined if the event can never match, and `late` if the time ran out before that was known. */
type Verdict = { shown: ShownEvent; isMatch: boolean } | "late" | undefined;

/** Makes the check for one search. `lacksText` says that skimming has ruled the filter's text out of the row's body. */
export function examiner(
  project: Project,
  filter: EventFilter,
  lookUp: LookUp | undefined,
): (row: Row, isLate: () => boolean, lacksText: boolean) => Promise<Verdict> {
  const { events, log } = project;
  const routeOf = routeCache(project);
  const sourceOf = oncePerId<Source | undefined>((id) => project.sources.get(id));
  const mask = (text: string): string => (filter.masksTokens ? maskTokens(project.id, text) : text);
  const key = filter.key === undefined ? undefined : lookUp;
  // Bodies are fetched together and read one at a time, as one can inflate to 16 MiB and take a second.
  const reading = new Semaphore(1);

  async function withDeliveries(row: Row, event: Event): Promise<Exclude<Verdict, "late">> {
    const entry = await log.completed(row);
    const shown = isEntry(entry) && (await show(project, entry, routeOf, event));
    return shown ? { shown, isMatch: matchesDeliveries(filter, shown.status, shown.deliveries) } : undefined;
  }

  /** `term` is that of a key which the body must be seen to have. */
  async function inBody(
    item: EventItem,
    event: Event,
    term: string | undefined,
    isLate: () => boolean,
  ): Promise<boolean | "late"> {
    const loading = events.bodyOrEmpty(item, { asViewer: filter.masksTokens });
    const [source = {}, body] = await Promise.all([sourceOf(item.sourceId), loading]);
    using _reading = { [Symbol.dispose]: await reading.take(1) };
    if (isLate()) return "late";
    const view = viewOf(source, { headers: event.headers, body });
    if (term && !termsOf(project, event, view, source).includes(term)) return false;
    return matchesBody(filter, event, view, mask) && (await matchesRule(filter, event, view, mask));
  }

  return async (row, isLate, lacksText) => {
    const { item } = row;
    if (isLate()) return "late";
    if (row.isUnreadable) return void (await log.completed(row));
    if (!item || !matchesItem(filter, item)) return undefined;
    const hasKey = !key || item.terms?.includes(key.term);
    if (!hasKey && !key.gap?.sourceIds?.includes(item.sourceId)) return undefined;
    const event = eventOf(item);
    if (!matchesHead(filter, event, mask)) return undefined;
    if (lacksText && isSentPlainly(event.headers) && !urlMentions(filter.text ?? "", event, mask)) return undefined;

    const early = readsDeliveries(filter) ? await withDeliveries(row, event) : undefined;
    if (readsDeliveries(filter) && !early?.isMatch) return early;

    // A bot's reply can hold what viewers may not see, and its entries must not confirm their guesses.
    const term = !hasKey || (filter.masksTokens && event.reply) ? key?.term : undefined;
    const holds =
      term || readsBody(filter)
        ? await inBody(item, event, term, isLate)
        : await matchesRule(filter, event, NO_BODY, mask);
    if (holds !== true) return holds || undefined;
    return early ?? withDeliveries(row, event);
  };
}
