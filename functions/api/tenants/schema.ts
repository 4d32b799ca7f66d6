/** Requests and replies under `/tenants`. A reply lists what a tenant may see, so nothing new shows up in it unasked. */

import { z } from "zod";
import { DELIVERY_STATUSES } from "../../core/deliveries/delivery.ts";
import { Attempt as AnyAttempt, AttemptQuery as AnyAttemptQuery } from "../attempts/schema.ts";
import { EventTypeEntry } from "../catalogue/schema.ts";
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
  email: clearable(Email),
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
  path_id: z.string(),
  name: z.string().nullable(),
  email: z.string().nullable(),
  metadata: TextMap.optional(),
  endpoints: z.number(),
  health: z.enum(["failing", "paused", "healthy", "idle"]),
  created_at: Time,
  updated_at: Time,
});

export const TenantReply = z.object({
  tenant: Tenant,
  portal_session: z.object({ read_only: z.boolean(), expires_at: Time }).optional(),
});

export const TenantQuery = z.strictObject({
  q: Name.optional(),
  health: choice(["failing", "paused"]).optional(),
  limit: pageSize(),
  cursor: z
    .string()
    .regex(/^[0-9a-f]{1,128}\.[\w-]{43}$/, "is not a next_cursor of this list")
    .optional(),
});
export const TenantList = z.object({ tenants: z.array(Tenant), next_cursor: NextCursor });

export const PortalSessionCreate = z.strictObject({
  expires_in: wholeNumber(1, 604_800).default(3600),
  read_only: z.boolean().default(false),
});

export const PortalSessionReply = z.object({
  portal_session: z.object({
    url: z.string().optional(),
    token: z.string().optional(),
    read_only: z.boolean(),
    expires_at: Time,
  }),
});

export const EndpointCreate = z.strictObject({
  url: Url,
  source_id: Reference.optional(),
  event_types: ConnectionCreate.shape.event_types,
  description: clearable(line(500)),
  headers: OwnHeaders.nullable().optional(),
  status: choice(STATUSES).optional(),
});

// A reply that is sent back may hold a null here.
export const EndpointUpdate = EndpointCreate.partial().extend({ url: Url.nullable().optional() });

export const Endpoint = z.object({
  id: z.string(),
  source_id: z.string(),
  url: z.string().nullable(),
  description: z.string().nullable(),
  event_types: z.array(z.string()).nullable(),
  headers: TextMap,
  status: z.enum(STATUSES),
  stopped_by: z.enum(["tenant", "operator", "failures", "gone"]).nullable(),
  managed_by: z.enum(["tenant", "operator"]),
  consecutive_failures: z.number(),
  unhealthy_since: Time.nullable(),
  signing_secret: z.string().optional(),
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
  type: EventType.optional(),
});

export const EndpointReplay = z.strictObject({
  ...EventFilters,
  delivery_status: choice(DELIVERY_STATUSES).optional(),
});

export const Replay = Job.pick({ id: true, state: true, enqueued: true, reached: true, error: true, created_at: true });
export const ReplayReply = z.object({ enqueued: z.number(), job: Replay });

export const Delivery = z.object({
  endpoint_id: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  next_attempt_at: Time.nullable(),
  attempts: z.number(),
  retryable: z.boolean(),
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
  deliveries: z.array(Delivery),
});

export const EventQuery = z.strictObject({
  ...EventFilters,
  endpoint_id: idOf("con").optional(),
  status: choice(EVENT_STATUSES).optional(),
  ...paging("evt"),
});
export const EventList = z.object({
  events: z.array(Event),
  searched_to: Time.nullable(),
  next_cursor: NextCursor,
});
export const EventReply = z.object({ event: Event });
export const EventDetailReply = z.object({
  event: Event.extend({
    body: z.string().optional(),
    body_base64: z.string().optional(),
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
  request_headers: TextMap.nullable(),
  response_status: z.number().nullable(),
  response_body: z.string().nullable(),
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
  q: Name.optional(),
  name: EventType.optional(),
  source_id: idOf("src").optional(),
  limit: pageSize(100),
  cursor: wholeNumber(0, 1_000_000).default(0),
});

export const EventTypeList = z.object({
  event_types: z.array(EventTypeEntry.extend({ source_id: z.string() })),
  sources: z.array(z.object({ id: z.string(), name: z.string(), event_types: z.array(z.string()) })),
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
    series: z.array(MetricsPoint),
    endpoints: z.array(Totals.omit({ events_received: true }).extend({ endpoint_id: z.string() })),
    truncated: z.boolean(),
  }),
});
