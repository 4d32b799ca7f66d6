import { z } from "zod";
import { ACTOR_TYPES } from "../../core/team/audit/event.ts";
import { idOf, line, moment, NextCursor, paging, Time } from "../http/schema.ts";

export const AuditEvent = z.object({
  id: z.string(),
  actor: z.object({
    type: z.enum(ACTOR_TYPES),
    id: z.string(),
    name: z.string(),
  }),
  action: z.string(),
  resource_id: z.string(),
  project_id: z.string().nullable(),
  fields: z.array(z.string()),
  occurred_at: Time,
});

export const AuditQuery = z.strictObject({
  project_id: idOf("prj").optional(),
  actor: line().optional(),
  action: line()
    .toLowerCase()
    .regex(/^[a-z_]+(\.([a-z_]+|\*))?$/, "must be an action such as source.update, or one half of one")
    .optional(),
  resource_id: line().optional(),
  from: moment("start").optional(),
  to: moment("end").optional(),
  ...paging("aud"),
});

export const AuditEventList = z.object({ audit_events: z.array(AuditEvent), next_cursor: NextCursor });
