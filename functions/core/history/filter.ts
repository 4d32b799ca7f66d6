/**
 * What a search can ask of an event. The criteria are grouped by what must be read to check them, so that a search
 * unpacks no more of an event than it needs. A bulk job stores its filter, so it holds only plain data.
 */
import type { RoutingRule } from "../config/connection.ts";
import {
  type Delivery,
  type DeliveryStatus,
  isChangedBy,
  isCounted,
  type Outcome,
  outcomeOf,
} from "../deliveries/delivery.ts";
import { hasSentAs } from "../deliveries/webhook-id.ts";
import type { Event, EventStatus } from "../events/event.ts";
import { hasType } from "../events/routing.ts";
import { compileRule } from "../events/rules/matcher.ts";
import { readsBody as ruleReadsBody } from "../events/rules/stored.ts";
import { arrivalOf, type EventItem } from "../events/store.ts";
import type { BodyView } from "../message/body-view.ts";
import { headersForViewers } from "../message/headers.ts";
import { mentions } from "./text-search.ts";

export interface EventFilter {
  eventId?: string;
  /** Sorted. Only for a bulk job. */
  ids?: string[];
  batchId?: string;
  sourceId?: string;
  status?: EventStatus;
  /** Exact, or the start of a type and `*`. */
  type?: string;
  tenant?: string;
  /** Leaves out bots' replies. */
  withoutReplies?: true;
  /** The exact value of one of its source's search keys. */
  key?: string;
  /** A substring of the path, the query or the body, in any letter case. */
  text?: string;
  rule?: RoutingRule;
  /** Searches the request as a viewer sees it, so that guesses cannot spell out a token. */
  masksTokens?: boolean;
  /** An event that this job has reopened or cancelled still matches, although that changed its status. */
  jobId?: string;
  /** Only events that this job has reopened or cancelled. */
  changedBy?: string;
  /** Bounds on its arrival. */
  from?: number;
  to?: number;
  /** Bounds on when it was stored, which is later for one that came out of quarantine. */
  since?: number;
  until?: number;
  connectionId?: string;
  deliveryStatus?: DeliveryStatus;
  /** How metrics count a delivery. `any` still leaves out those that they do not count. */
  outcome?: Outcome | "any";
  /** A destination that one of the attempts was sent to. */
  sentTo?: string;
  /** Of a delivery, now or before a replay. */
  webhookId?: string;
}

/** Whether anything but the time narrows the search. */
export function isNarrowed(filter: EventFilter): boolean {
  const others = ["from", "to", "since", "until", "masksTokens", "jobId"];
  return Object.entries(filter).some(([name, value]) => value !== undefined && !others.includes(name));
}

export function isWithin({ from = 0, to = Infinity }: EventFilter, receivedAt: number): boolean {
  return from <= receivedAt && receivedAt <= to;
}

export function matchesItem(filter: EventFilter, item: EventItem): boolean {
  return agrees(filter.eventId, item.sk) && agrees(filter.sourceId, item.sourceId) && isInTime(filter, item);
}

/** `mask` hides what the reader may not see. A `type_key` can name any field, so a type can hold a token too. */
export function matchesHead(filter: EventFilter, event: Event, mask: (text: string) => string): boolean {
  const { type, types } = event;
  return (
    (filter.type === undefined || hasType({ type: type && mask(type), types: types?.map(mask) }, filter.type)) &&
    !(filter.withoutReplies && event.reply) &&
    agrees(filter.batchId, event.batchId) &&
    agrees(filter.tenant, event.tenant)
  );
}

export function readsBody(filter: EventFilter): boolean {
  return filter.text !== undefined || (filter.rule !== undefined && ruleReadsBody(filter.rule));
}

/** `view` is of the body as the reader may see it, in its source's format. `mask` does the same for other text. */
export function matchesBody(
  filter: EventFilter,
  event: Event,
  view: BodyView,
  mask: (text: string) => string,
): boolean {
  return filter.text === undefined || mentions(filter.text, event, view, mask);
}

/** With `view` and `mask` as for `matchesBody`. The body may be left empty unless the filter reads it. */
export async function matchesRule(
  { rule, masksTokens }: EventFilter,
  event: Event,
  view: BodyView,
  mask: (text: string) => string,
): Promise<boolean> {
  if (!rule) return true;
  const seen = masksTokens
    ? JSON.parse(mask(JSON.stringify({ ...event, headers: headersForViewers(event.headers) })))
    : event;
  return (await compileRule(rule))(seen, view).holds === true;
}

/** Whether an event that does not match may come to. */
export function dependsOnProgress({ status, deliveryStatus, outcome, sentTo }: EventFilter): boolean {
  return (status ?? deliveryStatus ?? outcome ?? sentTo) !== undefined;
}

export function readsDeliveries(filter: EventFilter): boolean {
  return filter.status !== undefined || asksForDelivery(filter);
}

/** `deliveries` carry their shown status. */
export function matchesDeliveries(filter: EventFilter, status: EventStatus, deliveries: Delivery[]): boolean {
  if (filter.jobId && deliveries.some((each) => isChangedBy(each, filter.jobId ?? ""))) return true;
  return (
    agrees(filter.status, status) &&
    (!asksForDelivery(filter) || deliveries.some((delivery) => matchesDelivery(filter, delivery)))
  );
}

export function matchesDelivery(filter: EventFilter, delivery: Delivery): boolean {
  const { connectionId, deliveryStatus, outcome, sentTo, webhookId, changedBy } = filter;
  // These two list what metrics count.
  if ((outcome ?? sentTo) && !isCounted(delivery)) return false;
  return (
    agrees(connectionId, delivery.connectionId) &&
    agrees(deliveryStatus, delivery.status) &&
    (changedBy === undefined || isChangedBy(delivery, changedBy)) &&
    (outcome === "any" ? outcomeOf(delivery) !== undefined : agrees(outcome, outcomeOf(delivery))) &&
    (sentTo === undefined || delivery.latency?.[sentTo] !== undefined) &&
    (webhookId === undefined || hasSentAs(delivery, webhookId))
  );
}

/** A search reads thousands of events a second, and most have no bound to decode an id for. */
function isInTime(filter: EventFilter, item: EventItem): boolean {
  return (filter.from ?? filter.to) === undefined || isWithin(filter, arrivalOf(item));
}

function asksForDelivery({ connectionId, outcome, sentTo, webhookId, changedBy }: EventFilter): boolean {
  return (connectionId ?? outcome ?? sentTo ?? webhookId ?? changedBy) !== undefined;
}

function agrees(wanted: string | undefined, actual: string | undefined): boolean {
  return wanted === undefined || wanted === actual;
}
