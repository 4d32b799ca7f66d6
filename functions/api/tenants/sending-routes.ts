/** The calls with which a tenant has something sent: a test, a retry or a replay. Each has a quota. */

import type { z } from "zod";
import { identityOf } from "../../core/events/identity-store.ts";
import { matchesType } from "../../core/message/type-pattern.ts";
import { found, invalid, Refusal } from "../../core/platform/refusal.ts";
import type { Endpoint } from "../../core/tenants/endpoints.ts";
import { ownFilter, TenantEvents } from "../../core/tenants/events.ts";
import { retryEvidence } from "../audit/evidence.ts";
import { filterOf } from "../events/filter.ts";
import { KEY_LIFE } from "../http/keyed-call-store.ts";
import { findBulkJob, startBulk } from "../jobs/bulk-jobs.ts";
import { presentJob } from "../jobs/presenter.ts";
import type { Job } from "../jobs/schema.ts";
import { publish, testData } from "../publishing/publish.ts";
import { retryNow } from "../retries/commands.ts";
import { endpointInPath, requireOwn } from "./endpoint-routes.ts";
import { presentDelivery, presentEvent } from "./event-presenter.ts";
import { eventInPath } from "./event-routes.ts";
import { spend } from "./quotas.ts";
import { tenantRoute } from "./route.ts";
import * as Schema from "./schema.ts";

export const sendingRoutes = [
  tenantRoute({
    methods: ["POST"],
    path: "/endpoints/{endpoint_id}/test",
    permission: "editor",
    portal: "write",
    audit: "none",
    summary: "Send a test event to this endpoint alone",
    body: { schema: Schema.EndpointTest, wrapper: "event" },
    status: 201,
    reply: Schema.EventReply,
    async handle(call) {
      const { scope, callId, body, c } = call;
      const { project } = scope;
      const endpoint = requireOwn(await endpointInPath(call));
      const { connection, source } = endpoint;
      if (connection.status === "disabled") requireActive(endpoint);
      const taken = (source.eventTypes ?? []).filter((type) =>
        (connection.eventTypes ?? ["*"]).some((pattern) => matchesType(pattern, type)),
      );
      const { type = taken[0] ?? "" } = body;
      if (!taken.includes(type)) throw invalid("type", "is not one that this endpoint takes");

      await spend(call, c, "tests");
      const labels = { type, tenant: scope.tenantId, test: true, onlyFor: connection.id } as const;
      const how = { once: identityOf(["test", callId], KEY_LIFE) };
      const { id } = await publish(project, source.id, labels, await testData(project, source.id, type), how);
      const events = await TenantEvents.of(call);
      return { event: presentEvent(events, found(await events.get(id), "Event")) };
    },
  }),
  tenantRoute({
    methods: ["POST"],
    path: "/events/{event_id}/retries",
    permission: "editor",
    portal: "write",
    audit: {
      action: "event.retry",
      evidence: ({ scope, body, callId, c }) =>
        retryEvidence(scope.project, c.req.param("event_id") ?? "", body.endpoint_id, callId),
    },
    summary: "Retry one of a tenant's deliveries now",
    body: { schema: Schema.RetryRequest, wrapper: "retry" },
    status: 202,
    reply: Schema.DeliveryReply,
    async handle(call) {
      const { scope, callId, body, c } = call;
      const { events, shown } = await eventInPath(call);
      const endpoint = requireOwn(found(events.endpoints.get(body.endpoint_id), "endpoint_id: endpoint"));
      requireActive(endpoint);
      await spend(call, c, "retries");
      const delivery = await retryNow(scope.project, shown.item, endpoint.connection, callId);
      return { delivery: presentDelivery(delivery, endpoint) };
    },
  }),
  tenantRoute({
    methods: ["POST"],
    path: "/endpoints/{endpoint_id}/replay",
    permission: "editor",
    portal: "write",
    audit: { startsJob: "event.bulk_replay" },
    summary: "Send the tenant's matching events to this endpoint again",
    body: { schema: Schema.EndpointReplay },
    status: 202,
    reply: Schema.ReplayReply,
    async handle(call) {
      const { scope, tenant, session, callId, body, c } = call;
      const { type, from, to, delivery_status: deliveryStatus } = body;
      const endpoint = requireOwn(await endpointInPath(call));
      const connectionId = endpoint.connection.id;
      const filter = {
        ...ownFilter(tenant, filterOf({ type, from, to })),
        ...(deliveryStatus && { connectionId, deliveryStatus }),
      };
      requireActive(endpoint);
      await spend(call, c, "replays");
      await scope.own("job", scope.runtime.ids.short("job", callId));
      const task = {
        type: "replay",
        connectionId,
        filter,
        most: session && scope.runtime.pageSizes.tenantReplay,
      } as const;
      return replayReply((await startBulk(scope.project, callId, task)).job);
    },
  }),
  tenantRoute({
    methods: ["GET"],
    path: "/jobs/{job_id}",
    permission: "viewer",
    portal: "read",
    summary: "Read the progress of a tenant's replay",
    reply: Schema.ReplayReply,
    async handle({ scope, c }) {
      const job = await findBulkJob(scope.project, c.req.param("job_id") ?? "");
      const isOwn = job && (await scope.owns("job", job.id));
      return replayReply(presentJob(found(isOwn ? job : undefined, "Job")));
    },
  }),
];

function requireActive({ connection: { status } }: Endpoint): void {
  if (status !== "active") throw new Refusal("connection_not_active", `The endpoint is ${status}. Resume it first.`);
}

function replayReply(job: z.output<typeof Job>): z.output<typeof Schema.ReplayReply> {
  const { id, state, enqueued, reached, error, created_at } = job;
  return { enqueued, job: { id, state, enqueued, reached, error, created_at } };
}
