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

export const RequestFilters = {
  source_id: idOf("src").optional(),
  // Spaces can be meant here, but not the line end that comes along with a paste.
  q: z
    .string()
    .max(1000, TOO_LONG)
    .overwrite((text) => text.replace(/[\r\n]+$/, ""))
    .regex(/\S/, "must not be blank")
    .optional()
    .describe("A substring of the path, the query or the decoded body, in any letter case."),
  from: moment("start").optional(),
  to: moment("end").optional(),
};

export const EventFilters = z.strictObject({
  ...RequestFilters,
  event_id: idOf("evt").optional(),
  batch_id: idOf("evt").optional().describe("The items that this batch was split into."),
  status: choice(EVENT_STATUSES).optional(),
  type: line().optional(),
  tenant: Tenant.optional(),
  key: line(1000).optional().describe("The exact value of one of a source's `search_keys`."),
  webhook_id: z
    .string()
    .trim()
    .toLowerCase()
    .regex(WEBHOOK_ID, "is not a webhook-id of ours, which is msg_ and 28 more characters")
    .optional()
    .describe("The `webhook-id` of one of its deliveries, also one from before a replay."),
  rule: RuleFilter.optional(),
  on_connection: idOf("con").optional(),
  delivery_status: choice(DELIVERY_STATUSES).optional().describe("Needs `on_connection`."),
  outcome: choice([...OUTCOMES, "any"])
    .optional()
    .describe("With a delivery that metrics count so, or count at all."),
  sent_to: idOf("dst").optional().describe("With a delivery that counts in this destination's latency."),
});

/** The parameters with which a page that stays open asks only for what is new or has changed. */
export function following(prefix: "evt" | "qrn") {
  return {
    scan_limit: wholeNumber(1, 1_000_000)
      .optional()
      .describe("Ends the page after looking at this many, if time has not."),
    since: moment("start").optional().describe("Lists only what has arrived or been released since, and `recheck`."),
    recheck: idList(prefix)
      .optional()
      .describe("Up to 100 ids from before `since`, separated by commas. The last page ends with those that match."),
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
  include: choice(["details"])
    .optional()
    .describe("Adds each event's deliveries and body, which saves a call for each."),
});
export const DeliveryQuery = EventFilters.extend({ ...paging("evt"), cursor: DeliveryCursor.optional() });

/** What a bulk call takes beside the filters of its list. */
export function inBulk(prefix: "evt" | "qrn") {
  return {
    ids: z
      .preprocess((ids) => (typeof ids === "string" ? ids.split(",") : ids), z.array(idOf(prefix)).min(1).max(1000))
      .overwrite((ids) => [...new Set(ids)].sort())
      .optional()
      .describe("Only these, if they also match the other filters."),
    dry_run: z.boolean().optional().describe("Counts what the call would do, and changes nothing."),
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
  body: z.string().optional().describe("Present if the body is UTF-8 text that fits in a reply."),
  body_base64: z
    .string()
    .optional()
    .describe("Present otherwise, unless thousands of deliveries leave no room for it."),
};

export const Delivery = z.object({
  connection_id: z.string(),
  destination_id: z
    .string()
    .nullable()
    .describe("Where its latest attempt went. While unfinished, where the next goes."),
  destination_name: z.string().nullable().describe("Null once that destination is deleted."),
  status: z.enum(DELIVERY_STATUSES),
  cancel_reason: z.enum(CANCEL_REASONS).nullable().describe("`manual` while delivering: no attempt follows this one."),
  next_attempt_at: Time.nullable(),
  attempts: z.number(),
  retryable: z.boolean().describe("It is dead, or waiting after a failed attempt."),
  replay: z.boolean(),
  webhook_id: z.string(),
});

export const Event = z.object({
  ...Request,
  released_at: Time.nullable().describe("When it came out of quarantine, if it did."),
  body_erased: z.boolean().describe("It is a batch, and its body went with the erasure of one of its items."),
  type: z.string().nullable(),
  tenant: z.string().nullable(),
  test: z.boolean(),
  types: z.array(z.string()).describe("Its type, or those of all its items."),
  batch_size: z.number().nullable().describe("On a batch that was split: how many items it has."),
  batch_id: z.string().nullable().describe("On an item of such a batch."),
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
  body_preview: z
    .string()
    .nullable()
    .describe("The start of a small text body, on one line. Null if there is a `type`."),
};

const AsOf = Time.describe("When the search began. A request can show up to a minute after it arrived.");

const SearchedTo = Time.nullable().describe("How far back the search has got. Null if it has reached the end.");

export const ListedEvent = Event.extend({
  ...Listed,
  details: EventDetails.optional().describe(
    "With `include=details`. Absent if the page had no room for it or the body cannot be read: then read the event by its id.",
  ),
});
export const ListedDelivery = Delivery.extend({ event: ListedEvent });

export const EventList = z.object({
  events: z.array(ListedEvent),
  unfinished: z.array(z.string()).describe("Events that may yet change, and that match or could come to."),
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
