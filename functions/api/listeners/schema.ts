import { z } from "zod";
import { line, Name, Reference, Tenant, TextMap, Time, wholeNumber } from "../http/schema.ts";

export const ListenerCreate = z.strictObject({
  source_id: Reference,
  name: Name,
  tenant: Tenant.nullable().optional(),
});

export const ListenerReply = z.object({
  listener: z.object({
    id: z.string(),
    name: z.string(),
    source_id: z.string(),
    destination_id: z.string(),
    signing_secret: z.string(),
  }),
});

const PulledEvent = z.object({ id: z.string(), type: z.string().nullable(), received_at: Time });

export const Claim = z.object({
  ticket: z.string(),
  lease_seconds: z.number(),
  timeout_seconds: z.number(),
  method: z.string(),
  headers: TextMap,
  body_base64: z.string(),
  transformed: z.boolean(),
});

export const ClaimReply = z.discriminatedUnion("state", [
  z.object({
    state: z.enum(["idle", "busy", "paused", "disabled"]),
  }),
  z.object({ state: z.literal("claimed"), event: PulledEvent, claim: Claim }),
  z.object({ state: z.literal("failed"), event: PulledEvent, error: z.string() }),
]);

export const Ticket = z.strictObject({ ticket: z.string().min(1) });

export const Result = Ticket.extend({
  duration_ms: wholeNumber(0, 86_400_000),
  response_status: wholeNumber(100, 999).optional(),
  response_body_base64: z.base64().optional(),
  response_truncated: z.boolean().optional(),
  error_code: z.enum(["timeout", "connection_failed"]).optional(),
  error: line(500).optional(),
  sent_body_base64: z.string().optional(),
});

export const HeldReply = z.object({
  accepted: z.boolean(),
});
