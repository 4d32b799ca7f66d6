import { eventStatus } from "../../core/deliveries/delivery.ts";
import type { ShownEvent } from "../../core/history/shown.ts";
import { WINDOWS } from "../../core/metrics/tally.ts";
import { found } from "../../core/platform/refusal.ts";
import { TenantEvents } from "../../core/tenants/events.ts";
import { tenantTallies } from "../../core/tenants/tallies.ts";
import { attemptPage } from "../attempts/paging.ts";
import { filterOf } from "../events/filter.ts";
import { searchedTo } from "../events/following.ts";
import { presentBody } from "../events/presenter.ts";
import { presentOutcomes, totalsOf } from "../metrics/presenter.ts";
import { presentEvent, presentOwnAttempt } from "./event-presenter.ts";
import { spend } from "./quotas.ts";
import { type TenantCall, tenantRoute } from "./route.ts";
import * as Schema from "./schema.ts";

export const tenantEventRoutes = [
  tenantRoute({
    methods: ["GET"],
    path: "/events",
    permission: "viewer",
    portal: "read",
    summary: "List a tenant's events, newest first",
    query: Schema.EventQuery,
    reply: Schema.EventList,
    async handle(call) {
      const { type, from, to, endpoint_id: endpointId, status, cursor: after, limit } = call.query;
      if (type ?? endpointId ?? status) await spend(call, call.c, "searches");
      const events = await TenantEvents.of(call);
      if (endpointId) found(events.endpoints.get(endpointId), "endpoint_id: endpoint");

      function isWanted({ event, deliveries }: ShownEvent): boolean {
        const asked = deliveries.filter(({ connectionId }) => [undefined, connectionId].includes(endpointId));
        return (!endpointId || asked.length > 0) && (!status || status === eventStatus(event, asked));
      }
      const { items, next } = await events.page(filterOf({ type, from, to }), { after, limit }, isWanted);
      return {
        events: items.map((shown) => presentEvent(events, shown)),
        searched_to: searchedTo(next),
        next_cursor: next ?? null,
      };
    },
  }),
  tenantRoute({
    methods: ["GET"],
    path: "/events/{event_id}",
    permission: "viewer",
    portal: "read",
    summary: "Read a tenant's event, with its body and deliveries",
    reply: Schema.EventDetailReply,
    async handle(call) {
      const { events, shown } = await eventInPath(call);
      const event = presentEvent(events, shown);
      return { event: { ...event, ...presentBody(await call.scope.project.events.body(shown.item), event) } };
    },
  }),
  tenantRoute({
    methods: ["GET"],
    path: "/events/{event_id}/attempts",
    permission: "viewer",
    portal: "read",
    summary: "List the attempts at a tenant's event, oldest first",
    query: Schema.AttemptQuery,
    reply: Schema.AttemptList,
    async handle(call) {
      const { scope, query } = call;
      const { events, shown } = await eventInPath(call);
      const asked = shown.deliveries.filter(({ connectionId }) =>
        [undefined, connectionId].includes(query.endpoint_id),
      );
      const attempts = scope.project.attempts.list(shown.event, asked, query.cursor);
      return attemptPage(attempts, (attempt) => presentOwnAttempt(events, attempt));
    },
  }),
  tenantRoute({
    methods: ["GET"],
    path: "/metrics",
    permission: "viewer",
    portal: "read",
    summary: "Read a tenant's own totals over 24 hours, 7 days or 30 days",
    query: Schema.TenantMetricsQuery,
    reply: Schema.MetricsReply,
    async handle(call) {
      const { window } = call.query;
      await spend(call, call.c, "searches");
      const read = (from: number) => tenantTallies(call, WINDOWS[window], from);
      const { total, totals } = await totalsOf(window, call.scope.now(), read);
      const endpoints = Object.entries(total.connections).map(([id, row]) => ({
        endpoint_id: id,
        ...presentOutcomes(row),
      }));
      return { metrics: { ...totals, endpoints, truncated: total.trimmed === true } };
    },
  }),
];

export async function eventInPath(call: TenantCall): Promise<{ events: TenantEvents; shown: ShownEvent }> {
  const events = await TenantEvents.of(call);
  return { events, shown: found(await events.get(call.c.req.param("event_id") ?? ""), "Event") };
}
