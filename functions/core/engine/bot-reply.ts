/**
 * A destination's text reply becomes an event on the connection's reply source. It skips that source's verification and
 * dedupe, and keeps the tenant of the event that it answers.
 *
 * Bots could answer each other for ever, so a reply never goes to the destination that wrote it, and a chain of replies
 * ends after three. A delivery makes one event however often its attempt is repeated, but a replay can be answered
 * anew.
 */
import { isUtf8 } from "node:buffer";
import { admit } from "../admission/admit.ts";
import { type Inlet, tenantInlet } from "../admission/inlets.ts";
import type { Connection, Route } from "../config/connection.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import { replyIdentity } from "../deliveries/webhook-id.ts";
import type { Event } from "../events/event.ts";
import { eventMayHoldRefetched, handlesSecrets } from "../events/refetched.ts";
import type { Reply } from "../http/send.ts";
import { viewOf } from "../message/body-view.ts";
import { inUtf8 } from "../message/charset.ts";
import { type Message, picked } from "../message/message.ts";
import type { Project } from "../project.ts";

export const REPLY_TYPE = "bot.reply";
export const MAX_DEPTH = 3;

/** Call it before a successful attempt is recorded: a crash in between then repeats the attempt, and loses nothing. */
export async function admitReply(
  project: Project,
  { connection, destination }: Route,
  { event, delivery }: { event: Event; delivery: Delivery },
  reply: Reply,
  secrets: string[],
): Promise<void> {
  const { replySourceId: sourceId } = connection;
  const message = sourceId !== undefined && textOf(reply);
  if (!message) return;
  const { ids, log, meter } = project.runtime;
  const depth = (event.reply?.depth ?? 0) + 1;
  const drop = (reason: string): void =>
    log.warn("reply dropped", { project_id: project.id, event_id: event.id, connection_id: connection.id, reason });
  if (depth > MAX_DEPTH) return drop(`A chain of replies ends after ${MAX_DEPTH}.`);
  if (reply.ending !== "whole") return drop("It is above 100 KB, or broke off.");
  const id = ids.log("evt");
  const inlet = await tenantInlet(project, sourceId, event.tenant, id);
  if (!inlet) return drop("The reply source was deleted.");

  const { headers, body } = message;
  const refetched = handlesSecrets(connection, event) || eventMayHoldRefetched(event);
  const labels = {
    type: REPLY_TYPE,
    tenant: event.tenant,
    test: event.test,
    reply: { destinationId: destination.id, depth, refetched },
  };
  const head = { method: "POST", path: "/", query: "", headers, ...labels };
  const once = replyIdentity(delivery);
  const admitted = await admit(project, {
    id,
    sourceId,
    head,
    body,
    view: viewOf(inlet.source, message),
    once,
    secrets,
    source: inlet.source,
    connections: await audienceOf(project, inlet),
  });
  if (admitted.entry) meter.record("EventsReceived");
}

/**
 * A tenant can add an endpoint to any application's source, and a reply can repeat the operator's secrets. So tenants'
 * own endpoints get replies only from a source that lists their type.
 */
async function audienceOf(project: Project, { source, connections }: Inlet): Promise<Connection[]> {
  if (!source.eventTypes || source.eventTypes.includes(REPLY_TYPE)) return connections;
  const destinations = await Promise.all(connections.map((each) => project.destinations.get(each.destinationId)));
  return connections.filter((_, index) => destinations[index]?.tenant === undefined);
}

/** In UTF-8, which is what rules, search and transforms read. A body in no known charset stays as it came. */
function textOf(reply: Reply): Message | undefined {
  const [, type] = /^(text\/(?:plain|html))[ \t]*(;|$)/i.exec(reply.headers["content-type"] ?? "") ?? [];
  if (!type) return undefined;
  const { body } = inUtf8(reply);
  if (!isUtf8(body)) return { headers: picked(reply.headers, ["content-type", "content-encoding"]), body };
  const text = new TextDecoder().decode(body);
  const headers = { "content-type": `${type.toLowerCase()}; charset=utf-8` };
  return text.trim() ? { headers, body: Buffer.from(text) } : undefined;
}
