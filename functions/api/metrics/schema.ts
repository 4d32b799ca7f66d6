import { z } from "zod";
import { choice, Time, wholeNumber } from "../http/schema.ts";

const WINDOWS = ["24h", "7d", "30d"] as const;
const SORTS = ["failures", "volume", "success_rate"] as const;

export const MetricsQuery = z.strictObject({
  window: choice(WINDOWS).default("24h"),
  sort: choice(SORTS).default("failures"),
  limit: wholeNumber(1, 1000).default(100),
});

const Outcomes = {
  delivered: z.number(),
  failed: z.number(),
  pending: z.number(),
  success_rate: z.number().nullable(),
};

export const MetricsPoint = z.object({
  start: Time,
  events_received: z.number(),
  ...Outcomes,
});

export const ConnectionMetrics = z.object({
  connection_id: z.string(),
  name: z.string().nullable(),
  source_id: z.string(),
  source_name: z.string().nullable(),
  destination_id: z.string().nullable(),
  destination_name: z.string().nullable(),
  deleted: z.boolean(),
  total: z.number(),
  ...Outcomes,
});

export const DestinationMetrics = z.object({
  destination_id: z.string(),
  name: z.string().nullable(),
  deleted: z.boolean(),
  attempts: z.number(),
  p50_ms: z.number(),
  p95_ms: z.number(),
});

export const Metrics = z.object({
  window: z.enum(WINDOWS),
  sort: z.enum(SORTS),
  bucket: z.enum(["hour", "day"]),
  from: Time,
  to: Time,
  events_received: z.number(),
  ...Outcomes,
  series: z.array(MetricsPoint),
  connections: z.array(ConnectionMetrics),
  destinations: z.array(DestinationMetrics),
  truncated: z.boolean(),
});

export const MetricsReply = z.object({ metrics: Metrics });
