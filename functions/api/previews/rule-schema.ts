import { z } from "zod";
import { ConnectionCreate } from "../connections/schema.ts";
import { Time } from "../http/schema.ts";

const { routing_rule, event_types, tenant } = ConnectionCreate.shape;

export const RulePreviewRequest = z.strictObject({
  routing_rule,
  event_types,
  tenant: tenant,
});

export const RulePreviewReply = z.object({
  events: z.array(
    z.object({
      id: z.string(),
      matches: z.boolean(),
      reason: z.string().nullable(),
      type: z.string().nullable(),
      received_at: Time,
    }),
  ),
  truncated: z.boolean(),
});
