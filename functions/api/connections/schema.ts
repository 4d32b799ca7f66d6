import { z } from "zod";
import { PAUSE_REASONS } from "../../core/config/connection.ts";
import { keyInput, managementOutput } from "../configuration/management.ts";
import {
  choice,
  clearable,
  EventKey,
  idOf,
  line,
  lookUp,
  Name,
  NextCursor,
  OwnHeaders,
  paging,
  Reference,
  Tenant,
  TextMap,
  Time,
  Url,
} from "../http/schema.ts";
import { RuleInput, ShownRule } from "../rules/schema.ts";
import { RetryPolicyInput, ShownRetryPolicy } from "./retry-policy.ts";
import { TransformCode, TransformEnv } from "./transform-schema.ts";

export const STATUSES = ["active", "paused", "disabled"] as const;

const TypePattern = line().regex(/^[^\s*]*\*?$/, "must be a type, or the start of one followed by *");

export const ConnectionCreate = z.strictObject({
  source_id: Reference,
  destination_id: Reference,
  name: clearable(Name),
  ...keyInput,
  status: choice(STATUSES).optional(),
  routing_rule: RuleInput.nullable().optional(),
  retry_policy: RetryPolicyInput.nullable().optional(),
  transformation: clearable(TransformCode),
  transformation_env: TransformEnv.nullable().optional(),
  ordering: z
    .strictObject({ key: clearable(EventKey) })
    .nullable()
    .optional(),
  event_types: z.array(TypePattern).min(1).max(200).nullable().optional(),
  tenant: Tenant.nullable().optional(),
  refetch: z.strictObject({ url: Url, headers: OwnHeaders.nullable().optional() }).nullable().optional(),
  reply_source_id: clearable(Reference),
});

export const ConnectionUpdate = ConnectionCreate.partial();

export const Activation = z.strictObject({
  in_order: z.boolean().optional(),
});

export const Connection = z.object({
  id: z.string(),
  ...managementOutput,
  name: z.string().nullable(),
  source_id: z.string(),
  source_name: z.string(),
  destination_id: z.string(),
  destination_name: z.string(),
  status: z.enum(STATUSES),
  paused_reason: z.enum(PAUSE_REASONS).nullable(),
  draining: z.enum(["in_order", "parallel"]).nullable(),
  consecutive_failures: z.number(),
  unhealthy_since: Time.nullable(),
  routing_rule: ShownRule.nullable(),
  retry_policy: ShownRetryPolicy.nullable(),
  transformation: z.string().nullable(),
  transformation_env: TextMap.nullable(),
  has_transformation: z.boolean(),
  ordering: z.object({ key: z.string().optional() }).nullable(),
  event_types: z.array(z.string()).nullable(),
  tenant: z.string().nullable(),
  refetch: z.object({ url: z.string(), headers: TextMap }).nullable(),
  reply_source_id: z.string().nullable(),
  listener: z.boolean(),
  created_at: Time,
  updated_at: Time,
});

export const ConnectionReply = z.object({ connection: Connection });
export const ConnectionList = z.object({ connections: z.array(Connection), next_cursor: NextCursor });
export const BacklogReply = z.object({
  backlog: z.object({
    count: z.number(),
    oldest_at: Time.nullable(),
    truncated: z.boolean(),
  }),
});

export const ConnectionQuery = z.strictObject({
  ...lookUp("con"),
  status: choice(STATUSES).optional(),
  health: choice(["failing"]).optional(),
  source_id: idOf("src").optional(),
  destination_id: idOf("dst").optional(),
  tenant: Tenant.optional(),
  ...paging("con"),
});
