import { z } from "zod";
import { CANCEL_REASONS, DELIVERY_STATUSES, OUTCOMES } from "../../core/deliveries/delivery.ts";
import { WEBHOOK_ID } from "../../core/deliveries/webhook-id.ts";
import { EVENT_STATUSES } from "../../core/events/event.ts";
import { isId } from "../../core/platform/ids.ts";
import {
  choice,
  idList,
  idOf,
  line,
  moment,
  NextCursor,
  paging,
  Reference,
  Tenant,
  TextMap,
  Time,
  TOO_LONG,
  wholeNumber,
} from "../http/schema.ts";
import { RuleFilter } from "../rules/schema.ts";

/** Filters are described here, and not in `reference/`, because `hookrail events --help` shows these texts too. */
export const RequestFilters = {
  source_id: idOf("src").optional().describe("Only what came to this source."),
  // Spaces can be meant here, but not the line end that comes along with a paste.
  q: z
    .string()
    .max(1000, TOO_LONG)
    .overwrite((text) => text.replace(/[\r\n]+$/, ""))
    .regex(/\S/, "must not be blank")
    .optional()
    .describe("Text in the path, the query or the decoded body, in any letter case. Type it without escapes."),
  from: moment("start").optional(),
  to: moment("end").optional(),
};

export const EventFilters = z.strictObject({
  ...RequestFilters,
  event_id: idOf("evt").optional().describe("Only the event with this id."),
  batch_id: idOf("evt").optional().describe("Only the items that the batch with this id was split into."),
  status: choice(EVENT_STATUSES)
    .optional()
    .describe("Only events with this status. A failed delivery can also belong to a pending or a partial event."),
  type: line()
    .optional()
    .describe("Only events of this type, or with an item of it. A trailing `*` stands for the rest."),
  tenant: Tenant.optional().describe("Only events that were published for this tenant."),
  key: line(1000).optional().describe("The exact value of one of any source's `search_keys`. Letter case counts."),
  webhook_id: z
    .string()
    .trim()
    .toLowerCase()
    .regex(WEBHOOK_ID, "is not a webhook-id of ours, which is msg_ and 28 more characters")
    .optional()
    .describe("The `webhook-id` that a receiver got, also one from before a replay."),
  rule: RuleFilter.optional().describe(
    "A routing rule that the event must match, as JSON text. In a request's body, it may also be an object.",
  ),
  on_connection: idOf("con").optional().describe("Only events with a delivery on this connection."),
  delivery_status: choice(DELIVERY_STATUSES)
    .optional()
    .describe("The status that the delivery on that connection must have. It needs `on_connection`."),
  outcome: choice([...OUTCOMES, "any"])
    .optional()
    .describe("Only events with a delivery that metrics count as `delivered`, `failed` or `pending`, or in `any` way."),
  sent_to: idOf("dst")
    .optional()
    .describe("Only events with a delivery that sent a request to this destination, and so counts in its latency."),
});

/** The parameters with which a page that stays open asks only for what is new or has changed. */
export function following(prefix: "evt" | "qrn") {
  return {
    scan_limit: wholeNumber(1, 1_000_000).optional(),
    since: moment("start").optional(),
    recheck: idList(prefix).optional(),
  };
}

const DeliveryCursor = z
  .string()
  .transform((text) => {
    const [eventId = "", connectionId] = text.split(".");
    return { eventId, connectionId };
  })
  .refine(
    ({ eventId, connectionId }) => isId("evt", eventId) && (!connectionId || isId("con", connectionId)),
    "is not a next_cursor of this list",
  );

export const EventQuery = EventFilters.extend({
  ...paging("evt"),
  ...following("evt"),
  include: choice(["details"]).optional(),
});
export const DeliveryQuery = EventFilters.extend({ ...paging("evt"), cursor: DeliveryCursor.optional() });

/** What a bulk call takes beside the filters of its list. */
export function inBulk(prefix: "evt" | "qrn") {
  return {
    ids: z
      .preprocess((ids) => (typeof ids === "string" ? ids.split(",") : ids), z.array(idOf(prefix)).min(1).max(1000))
      .overwrite((ids) => [...new Set(ids)].sort())
      .optional(),
    dry_run: z.boolean().optional(),
  };
}

export const BulkEvents = EventFilters.extend(inBulk("evt"));
export const BulkReplay = BulkEvents.extend({ connection_id: Reference });
export const RetryRequest = z.strictObject({ connection_id: Reference });

export const Request = {
  id: z.string(),
  source_id: z.string(),
  http_method: z.string(),
  path: z.string(),
  query_string: z.string(),
  headers: TextMap,
  size: z.number(),
  received_at: Time,
};

export const Body = {
  body: z.string().optional(),
  body_base64: z.string().optional(),
};

export const Delivery = z.object({
  connection_id: z.string(),
  destination_id: z.string().nullable(),
  destination_name: z.string().nullable(),
  status: z.enum(DELIVERY_STATUSES),
  cancel_reason: z.enum(CANCEL_REASONS).nullable(),
  next_attempt_at: Time.nullable(),
  attempts: z.number(),
  retryable: z.boolean(),
  replay: z.boolean(),
  webhook_id: z.string(),
});

export const Event = z.object({
  ...Request,
  released_at: Time.nullable(),
  body_erased: z.boolean(),
  type: z.string().nullable(),
  tenant: z.string().nullable(),
  test: z.boolean(),
  types: z.array(z.string()),
  batch_size: z.number().nullable(),
  batch_id: z.string().nullable(),
  duplicate: z.boolean(),
  duplicate_of: z.string().nullable(),
  status: z.enum(EVENT_STATUSES),
});

export const EventDetails = z.object({
  ...Body,
  deliveries: z.array(Delivery),
  skipped: z.array(z.object({ connection_id: z.string(), reason: z.string() })),
});

export const EventDetail = Event.extend(EventDetails.shape);

export const Listed = {
  body_preview: z.string().nullable(),
};

const AsOf = Time;

const SearchedTo = Time.nullable();

export const ListedEvent = Event.extend({
  ...Listed,
  details: EventDetails.optional(),
});
export const ListedDelivery = Delivery.extend({ event: ListedEvent });

export const EventList = z.object({
  events: z.array(ListedEvent),
  unfinished: z.array(z.string()),
  as_of: AsOf,
  searched_to: SearchedTo,
  next_cursor: NextCursor,
});
export const DeliveryList = z.object({
  deliveries: z.array(ListedDelivery),
  searched_to: SearchedTo,
  next_cursor: NextCursor,
});
export const EventReply = z.object({ event: Event });
export const EventDetailReply = z.object({ event: EventDetail });
export const DeliveryReply = z.object({ delivery: Delivery });
