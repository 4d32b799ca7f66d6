import type { z } from "zod";
import { isoTime } from "../../core/platform/clock.ts";
import { timeOf } from "../../core/platform/ids.ts";
import type { AuditEvent } from "../../core/team/audit/event.ts";
import { auditEvents } from "../../core/team/audit/log-store.ts";
import { filteredPage, isNamed, mentions } from "../http/paging.ts";
import { route } from "../http/route.ts";
import { checkTimeRange } from "../http/times.ts";
import * as Schema from "./schema.ts";

export const auditRoutes = [
  route({
    methods: ["GET"],
    path: "/audit_events",
    permission: "admin",
    summary: "List who did what in the last year, newest first",
    query: Schema.AuditQuery,
    reply: Schema.AuditEventList,
    async handle({ organisation, query }) {
      const { from, to } = query;
      checkTimeRange(query);
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => auditEvents(organisation, { from, to, after, limit }),
        (event) => (isWanted(query, event) ? present(event) : undefined),
      );
      return { audit_events: items, next_cursor };
    },
  }),
];

function isWanted(query: z.output<typeof Schema.AuditQuery>, event: AuditEvent): boolean {
  const { actor, action } = event;
  return (
    [undefined, event.projectId].includes(query.project_id) &&
    [undefined, event.resourceId].includes(query.resource_id) &&
    [undefined, action, ...action.split(".")].includes(query.action?.replace(/\.\*$/, "")) &&
    (isNamed(query.actor, actor.id) || isNamed(query.actor, actor.type) || mentions(query.actor, actor.name))
  );
}

function present(event: AuditEvent): z.output<typeof Schema.AuditEvent> {
  const { id, actor, action, resourceId, projectId = null, fields = [] } = event;
  return {
    id,
    actor,
    action,
    resource_id: resourceId,
    project_id: projectId,
    fields,
    occurred_at: isoTime(timeOf(id)),
  };
}
