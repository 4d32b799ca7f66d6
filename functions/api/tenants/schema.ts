/** Requests and replies under `/tenants`. A reply lists what a tenant may see, so nothing new shows up in it unasked. */

import { z } from "zod";
import { DELIVERY_STATUSES } from "../../core/deliveries/delivery.ts";
import { Attempt as AnyAttempt, AttemptQuery as AnyAttemptQuery } from "../attempts/schema.ts";
import { EventTypeEntry, EventTypeSearch } from "../catalogue/schema.ts";
import { ConnectionCreate, STATUSES } from "../connections/schema.ts";
import {
  choice,
  clearable,
  EventType,
  idOf,
  Tenant as Label,
  line,
  moment,
  Name,
  NextCursor,
  OwnHeaders,
  pageSize,
  paging,
  Reference,
  TextMap,
  Time,
  Url,
  wholeNumber,
} from "../http/schema.ts";
import { Job } from "../jobs/schema.ts";
import { MetricsPoint, MetricsQuery } from "../metrics/schema.ts";
import { Email } from "../team/schema.ts";

export const MAX_METADATA_BYTES = 4096;

const MetadataValue: z.ZodType<string, string> = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(),
) as never;

export const TenantId = z.object({ id: Label });

export const TenantUpdate = z.strictObject({
  name: clearable(Name),
  email: clearable(Email).describe("Is told when an endpoint becomes unhealthy, is paused or recovers."),
  metadata: z
    .record(line(100), MetadataValue)
    .refine(
      (metadata) => Buffer.byteLength(JSON.stringify(metadata)) <= MAX_METADATA_BYTES,
      `must be at most ${MAX_METADATA_BYTES} bytes`,
    )
    .nullable()
    .optional(),
});

export const Tenant = z.object({
  id: z.string(),
  path_id: z.string().describe("What stands for it in a path: its id, or `~` and the base64url of that."),
  name: z.string().nullable(),
  email: z.string().nullable(),
  metadata: TextMap.optional().describe("Never shown to a portal token."),
  endpoints: z.number().describe("How many it has."),
  health: z.enum(["failing", "paused", "healthy", "idle"]).describe("Of its worst endpoint. `idle` if none is active."),
  created_at: Time,
  updated_at: Time,
});

export const TenantReply = z.object({
  tenant: Tenant,
  portal_session: z
    .object({ read_only: z.boolean(), expires_at: Time })
    .optional()
    .describe("The caller's own, if it is a portal token."),
});

export const TenantQuery = z.strictObject({
  q: Name.optional().describe("Part of its id, name or email, in any letter case."),
  health: choice(["failing", "paused"]).optional(),
  limit: pageSize(),
  cursor: z
    .string()
    .regex(/^[0-9a-f]{1,128}\.[\w-]{43}$/, "is not a next_cursor of this list")
    .optional(),
});
export const TenantList = z.object({ tenants: z.array(Tenant), next_cursor: NextCursor });

export const PortalSessionCreate = z.strictObject({
  expires_in: wholeNumber(1, 604_800).default(3600).describe("Seconds."),
  read_only: z.boolean().default(false),
});

export const PortalSessionReply = z.object({
  portal_session: z.object({
    url: z.string().optional().describe("The portal, with the token in its fragment. Not given to a repeated call."),
    token: z.string().optional().describe("Not given to a repeated call."),
    read_only: z.boolean(),
    expires_at: Time,
  }),
});

export const EndpointCreate = z.strictObject({
  url: Url.describe("A new one gets a new signing secret, and the backlog follows."),
  source_id: Reference.optional().describe("Needed if the project has several application sources. Never changes."),
  event_types: ConnectionCreate.shape.event_types.describe("Null takes every type."),
  description: clearable(line(500)),
  headers: OwnHeaders.nullable().optional().describe("Values are masked on read. Sending the mask back keeps one."),
  status: choice(STATUSES).optional(),
});

// A reply that is sent back may hold a null here.
export const EndpointUpdate = EndpointCreate.partial().extend({ url: Url.nullable().optional() });

export const Endpoint = z.object({
  id: z.string().describe("That of its connection."),
  source_id: z.string(),
  url: z
    .string()
    .nullable()
    .describe("Cut short unless the caller may edit it. Null if it is not the tenant's to see."),
  description: z.string().nullable(),
  event_types: z.array(z.string()).nullable(),
  headers: TextMap.describe("Only those that were set through these routes."),
  status: z.enum(STATUSES),
  stopped_by: z
    .enum(["tenant", "operator", "failures", "gone"])
    .nullable()
    .describe("Why it is paused or disabled. A portal token cannot undo `operator`."),
  managed_by: z
    .enum(["tenant", "operator"])
    .describe("With `operator` it is read-only here, and its secret, headers and replies are not shown."),
  consecutive_failures: z.number(),
  unhealthy_since: Time.nullable(),
  signing_secret: z.string().optional().describe("Only in the reply to a create, or to a change of `url`."),
  created_at: Time,
  updated_at: Time,
});

export const EndpointReply = z.object({ endpoint: Endpoint });
export const EndpointQuery = z.strictObject(paging("con"));
export const EndpointList = z.object({ endpoints: z.array(Endpoint), next_cursor: NextCursor });

export const EVENT_STATUSES = ["delivered", "pending", "partial", "failed", "undelivered"] as const;

const EventFilters = {
  type: line().optional(),
  from: moment("start").optional(),
  to: moment("end").optional(),
};

export const EndpointTest = z.strictObject({
  type: EventType.optional().describe("By default, the first that the endpoint takes."),
});

export const EndpointReplay = z.strictObject({
  ...EventFilters,
  delivery_status: choice(DELIVERY_STATUSES).optional().describe("Only events whose delivery here has it, as `dead`."),
});

export const Replay = Job.pick({ id: true, state: true, enqueued: true, reached: true, error: true, created_at: true });
export const ReplayReply = z.object({ enqueued: z.number(), job: Replay });

export const Delivery = z.object({
  endpoint_id: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  next_attempt_at: Time.nullable(),
  attempts: z.number(),
  retryable: z.boolean().describe("It is dead, or waiting after a failed attempt, and its endpoint is the tenant's."),
  replay: z.boolean(),
  webhook_id: z.string(),
});

export const Event = z.object({
  id: z.string(),
  source_id: z.string(),
  type: z.string().nullable(),
  test: z.boolean(),
  size: z.number(),
  received_at: Time,
  status: z.enum(EVENT_STATUSES),
  deliveries: z.array(Delivery).describe("To the endpoints that the tenant has now."),
});

export const EventQuery = z.strictObject({
  ...EventFilters,
  endpoint_id: idOf("con").optional(),
  status: choice(EVENT_STATUSES).optional().describe("With `endpoint_id`, of the delivery to that endpoint alone."),
  ...paging("evt"),
});
export const EventList = z.object({
  events: z.array(Event),
  searched_to: Time.nullable().describe("The arrival time that the search has got back to, unless it is complete."),
  next_cursor: NextCursor,
});
export const EventReply = z.object({ event: Event });
export const EventDetailReply = z.object({
  event: Event.extend({
    body: z.string().optional().describe("As it was published."),
    body_base64: z.string().optional().describe("In its place, if it does not fit in a reply as text."),
  }),
});

export const RetryRequest = z.strictObject({ endpoint_id: Reference });
export const DeliveryReply = z.object({ delivery: Delivery });

export const ERROR_CODES = [
  "http_error",
  "timeout",
  "dns_lookup_failed",
  "connection_failed",
  "tls_failed",
  "blocked_address",
  "other",
] as const;

export const Attempt = z.object({
  endpoint_id: z.string(),
  attempt_number: z.number(),
  status: AnyAttempt.shape.status,
  request_headers: TextMap.nullable().describe("Null unless the tenant alone set up the request."),
  response_status: z.number().nullable(),
  response_body: z.string().nullable().describe("Null unless the tenant alone set up the request."),
  response_truncated: z.boolean(),
  error: z.string().nullable(),
  error_code: z.enum(ERROR_CODES).nullable(),
  duration_ms: z.number(),
  attempted_at: Time,
  replay: z.boolean(),
});

export const AttemptQuery = AnyAttemptQuery.pick({ cursor: true }).extend({ endpoint_id: idOf("con").optional() });
export const AttemptList = z.object({ attempts: z.array(Attempt), next_cursor: NextCursor });

export const EventTypeQuery = z.strictObject({
  q: EventTypeSearch,
  name: EventType.optional().describe("A type's exact name."),
  source_id: idOf("src").optional().describe("Only the types of this source."),
  limit: pageSize(100),
  cursor: wholeNumber(0, 1_000_000).default(0),
});

export const EventTypeList = z.object({
  event_types: z.array(EventTypeEntry.extend({ source_id: z.string() })),
  sources: z
    .array(z.object({ id: z.string(), name: z.string(), event_types: z.array(z.string()) }))
    .describe("The project's application sources, each with the names of all its types, whatever the filters."),
  next_cursor: NextCursor,
});

export const TenantMetricsQuery = MetricsQuery.pick({ window: true });

const Totals = MetricsPoint.omit({ start: true });

export const MetricsReply = z.object({
  metrics: Totals.extend({
    window: z.string(),
    bucket: z.enum(["hour", "day"]),
    from: Time,
    to: Time,
    series: z.array(MetricsPoint).describe("Oldest first, with empty points."),
    endpoints: z.array(Totals.omit({ events_received: true }).extend({ endpoint_id: z.string() })),
    truncated: z.boolean().describe("There was too much to count, so the figures may be too low."),
  }),
});
