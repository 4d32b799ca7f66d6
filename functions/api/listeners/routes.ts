/** What `hookrail listen` calls. None of these waits: a Lambda that waits costs more than one that is asked again. */

import type { Route } from "../../core/config/connection.ts";
import { Listeners } from "../../core/config/listener-store.ts";
import type { Delivery } from "../../core/deliveries/delivery.ts";
import { moveAsHolder } from "../../core/deliveries/moves.ts";
import { released } from "../../core/deliveries/transitions.ts";
import { conclude } from "../../core/engine/conclude.ts";
import { pull } from "../../core/engine/pull.ts";
import { eventOf } from "../../core/events/store.ts";
import { found } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { ListenerTransport } from "../../core/transports/listener.ts";
import { LEASE } from "../../core/work/lease.ts";
import { renewLease } from "../../core/work/lease-store.ts";
import { route } from "../http/route.ts";
import { presentClaim } from "./presenter.ts";
import { registerListener } from "./registration.ts";
import { detailsOf } from "./results.ts";
import * as Schema from "./schema.ts";
import { readTicket, type Ticket } from "./tickets.ts";

/** Room for the largest transformed body and the longest kept reply, both in base64. */
const MAX_RESULT_BYTES = 6_200_000;

export const listenerRoutes = [
  route({
    methods: ["POST"],
    path: "/listeners",
    permission: "editor",
    audit: { reveals: "destination.read_secret", resource: (_call, reply) => reply?.listener.destination_id },
    summary: "Register a listener, or find the one of that name",
    body: { schema: Schema.ListenerCreate, wrapper: "listener" },
    status: 201,
    reply: Schema.ListenerReply,
    async handle({ project, body }) {
      const source = found(await project.sources.get(body.source_id), "source_id: source");
      const { connection, destination } = await registerListener(project, source, body.name, body.tenant ?? undefined);
      const ends = { source_id: source.id, destination_id: destination.id };
      const { signingSecret } = project.open("destination", destination.secrets);
      return { listener: { id: connection.id, name: destination.name, ...ends, signing_secret: signingSecret } };
    },
  }),
  route({
    methods: ["POST"],
    path: "/listeners/{id}/claims",
    permission: "editor",
    idempotency: "none",
    audit: "none",
    summary: "Claim a listener's next delivery",
    reply: Schema.ClaimReply,
    async handle({ project, id, c }) {
      const listener = await findListener(project, id);
      await new Listeners(project).markSeen(listener);
      const pulled = await pull(project, listener);
      c.set("isUneventful", !("event" in pulled));
      return presentClaim(project, listener, pulled);
    },
  }),
  route({
    methods: ["POST"],
    path: "/listeners/{id}/renewals",
    permission: "editor",
    idempotency: "none",
    audit: "none",
    summary: "Extend a claim while the local server works",
    body: { schema: Schema.Ticket },
    reply: Schema.HeldReply,
    async handle({ project, id, body }) {
      const { claimed } = await findClaim(project, id, body.ticket);
      return { accepted: Boolean(claimed && (await renewLease(project.runtime, claimed, project.now() + LEASE))) };
    },
  }),
  route({
    methods: ["POST"],
    path: "/listeners/{id}/releases",
    permission: "editor",
    idempotency: "none",
    audit: "none",
    summary: "End a claim without using an attempt",
    body: { schema: Schema.Ticket },
    reply: Schema.HeldReply,
    async handle({ project, id, body }) {
      const { claimed } = await findClaim(project, id, body.ticket);
      return { accepted: Boolean(claimed && (await moveAsHolder(project, claimed, released(claimed, project.now())))) };
    },
  }),
  route({
    methods: ["POST"],
    path: "/listeners/{id}/results",
    permission: "editor",
    idempotency: "none",
    audit: "none",
    summary: "End a claim and record the attempt",
    body: { schema: Schema.Result, maxBytes: MAX_RESULT_BYTES },
    reply: Schema.HeldReply,
    async handle({ project, id, body }) {
      const { listener, ticket, claimed } = await findClaim(project, id, body.ticket);
      const details = detailsOf(ticket, body);
      const item = claimed && (await project.events.get(ticket.eventId));
      if (!item) return { accepted: false };
      const subject = { delivery: claimed, event: eventOf(item), route: listener };
      return { accepted: Boolean(await conclude(project, subject, new ListenerTransport(), { details })) };
    },
  }),
];

async function findListener(project: Project, id: string): Promise<Route> {
  const listener = await project.route(id);
  return found(listener?.connection.pulled && listener, "Listener");
}

/** `claimed` is undefined if the ticket's claim has ended. */
async function findClaim(
  project: Project,
  connectionId: string,
  text: string,
): Promise<{ listener: Route; ticket: Ticket; claimed?: Delivery }> {
  const listener = await findListener(project, connectionId);
  const ticket = readTicket(project, text);
  const delivery = await project.deliveries.get({ eventId: ticket.eventId, connectionId });
  return { listener, ticket, claimed: delivery?.leaseId === ticket.leaseId ? delivery : undefined };
}
