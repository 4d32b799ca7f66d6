import { cancelByHand } from "../../core/deliveries/cancellation.ts";
import { isId } from "../../core/platform/ids.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import { filterOf } from "../events/filter.ts";
import { findEvent, presentDeliveries } from "../events/presenter.ts";
import * as Schema from "../events/schema.ts";
import { route } from "../http/route.ts";
import { startOrCount } from "../jobs/bulk-jobs.ts";
import { BulkReply } from "../jobs/schema.ts";

export const cancellationRoutes = [
  route({
    methods: ["POST"],
    path: "/events/{id}/cancellations",
    permission: "editor",
    audit: {
      action: "event.cancel",
      evidence({ project, id: eventId, callId, body: { connection_id: connectionId } }) {
        if (!isId("evt", eventId) || !isId("con", connectionId)) return [];
        const cancelledBy = project.runtime.ids.short("job", callId);
        return [{ key: project.deliveries.key({ eventId, connectionId }), has: { cancelledBy } }];
      },
    },
    summary: "Cancel one unfinished delivery",
    body: { schema: Schema.RetryRequest, wrapper: "cancellation" },
    status: 202,
    reply: Schema.DeliveryReply,
    async handle({ project, id: eventId, callId, body: { connection_id: connectionId } }) {
      found(await project.events.get(eventId), "Event");
      const stored = isId("con", connectionId) ? await project.deliveries.get({ eventId, connectionId }) : undefined;
      const written = await cancelByHand(project, stored, project.runtime.ids.short("job", callId));
      const { status } = found(written, "connection_id: delivery");
      if (status === "succeeded" || status === "dead") {
        throw new Refusal("not_cancellable", `The delivery has finished already: it is ${status}.`);
      }
      const { event, deliveries } = await findEvent(project, eventId);
      const own = deliveries.filter((each) => each.connectionId === connectionId);
      return { delivery: found((await presentDeliveries(project, { event, deliveries: own }))[0], "Delivery") };
    },
  }),
  route({
    methods: ["POST"],
    path: "/events/bulk_cancel",
    permission: "editor",
    audit: { startsJob: "event.bulk_cancel" },
    summary: "Cancel the unfinished deliveries of all matching events",
    body: { schema: Schema.BulkEvents },
    status: 202,
    reply: BulkReply,
    handle: (call) => startOrCount(call, { type: "cancel", filter: filterOf(call.body) }),
  }),
];
