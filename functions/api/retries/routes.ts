import type { Connection } from "../../core/config/connection.ts";
import { eventOf } from "../../core/events/store.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { retryEvidence } from "../audit/evidence.ts";
import { filterOf } from "../events/filter.ts";
import { presentDeliveries } from "../events/presenter.ts";
import * as Schema from "../events/schema.ts";
import { route } from "../http/route.ts";
import { startOrCount } from "../jobs/bulk-jobs.ts";
import { BulkReply } from "../jobs/schema.ts";
import { retryNow } from "./commands.ts";

export const retryRoutes = [
  route({
    methods: ["POST"],
    path: "/events/{id}/retries",
    permission: "editor",
    audit: {
      action: "event.retry",
      evidence: ({ project, id, body, callId }) => retryEvidence(project, id, body.connection_id, callId),
    },
    summary: "Retry one delivery now",
    body: { schema: Schema.RetryRequest, wrapper: "retry" },
    status: 202,
    reply: Schema.DeliveryReply,
    async handle({ project, id, callId, body }) {
      const item = found(await project.events.get(id), "Event");
      const connection = await activeConnection(project, body.connection_id);
      const delivery = await retryNow(project, item, connection, callId);
      const [shown] = await presentDeliveries(project, { event: eventOf(item), deliveries: [delivery] });
      return { delivery: found(shown, "Delivery") };
    },
  }),
  route({
    methods: ["POST"],
    path: "/events/bulk_retry",
    permission: "editor",
    audit: { startsJob: "event.bulk_retry" },
    summary: "Retry the failed deliveries of all matching events",
    body: { schema: Schema.BulkEvents },
    status: 202,
    reply: BulkReply,
    handle: (call) => startOrCount(call, { type: "retry", filter: filterOf(call.body) }),
  }),
  route({
    methods: ["POST"],
    path: "/events/bulk_replay",
    permission: "editor",
    audit: { startsJob: "event.bulk_replay" },
    summary: "Send all matching events to one connection again",
    body: { schema: Schema.BulkReplay },
    status: 202,
    reply: BulkReply,
    async handle({ project, callId, body }) {
      const filter = filterOf(body);
      const { id: connectionId } = await activeConnection(project, body.connection_id);
      return startOrCount({ project, callId, body }, { type: "replay", connectionId, filter });
    },
  }),
];

async function activeConnection(project: Project, id: string): Promise<Connection> {
  const { connection } = found(await project.route(id), "connection_id: connection");
  if (connection.status === "active") return connection;
  throw new Refusal("connection_not_active", `The connection is ${connection.status}. Make it active first.`);
}
