/** Whether a connection gets an event. Admission, replays and the rule preview all ask here, so they always agree. */
import type { Connection } from "../config/connection.ts";
import type { BodyView } from "../message/body-view.ts";
import { hopsOf } from "../message/headers.ts";
import { matchesType } from "../message/type-pattern.ts";
import type { EventHead } from "./event.ts";
import { compileRule } from "./rules/matcher.ts";
import { mismatchReason } from "./rules/reason.ts";

/** A destination can be an ingest URL. Without a limit, one that leads back to its own source would never stop. */
export const MAX_HOPS = 5;

export const BARRIERS = {
  tenant_changed: "The event's tenant is not the connection's tenant.",
  own_reply: "This destination wrote the reply.",
};

/** What decides whether a connection gets an event. A preview has this much of one, and no id or destination. */
export type Subscription = Pick<Connection, "status" | "tenant" | "eventTypes" | "rule"> &
  Partial<Pick<Connection, "id" | "destinationId">>;

/**
 * Why `connection` does not get this event, or undefined if it does. A bulk job counts equal reasons, so it asks for
 * them without the event's values.
 */
export async function skipReason(
  connection: Subscription,
  event: EventHead,
  body: BodyView,
  { showsValues = true } = {},
): Promise<string | undefined> {
  if (event.batchSize !== undefined) return "The batch was split, so only its items are delivered.";
  if (connection.status === "disabled") return "The connection was disabled.";
  if (event.onlyFor && event.onlyFor !== connection.id) return "The event is a test of another endpoint.";
  if (hopsOf(event.headers) >= MAX_HOPS) return `The event has been forwarded ${MAX_HOPS} times, so it is in a loop.`;
  const barred = barrier(connection, event);
  if (barred) return BARRIERS[barred];
  if (connection.eventTypes && !connection.eventTypes.some((pattern) => hasType(event, pattern))) {
    return "The event's type is not among the connection's event types.";
  }
  if (!connection.rule) return undefined;
  const { holds, findings } = (await compileRule(connection.rule))(event, body);
  // A bot's reply can repeat credentials. It is stored encrypted, and a reason is not.
  return holds ? undefined : mismatchReason(findings, showsValues && !event.reply);
}

/** What forbids sending, also for a delivery that was opened before the connection changed. */
export function barrier(connection: Subscription, event: EventHead): keyof typeof BARRIERS | undefined {
  if (connection.tenant !== event.tenant) return "tenant_changed";
  return event.reply && event.reply.destinationId === connection.destinationId ? "own_reply" : undefined;
}

/** A list of events has the types of all its items. */
export function hasType({ type, types = [] }: Pick<EventHead, "type" | "types">, pattern: string): boolean {
  return [type, ...types].some((each) => matchesType(pattern, each));
}
