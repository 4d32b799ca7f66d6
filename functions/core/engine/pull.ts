/** A listener asks for the head of its lane. From the lease on, its attempt is like any other. */
import type { Route } from "../config/connection.ts";
import { type Delivery, waitsInOrder } from "../deliveries/delivery.ts";
import { pullLane } from "../deliveries/lane.ts";
import { cancel } from "../deliveries/moves.ts";
import { leased, watched } from "../deliveries/transitions.ts";
import type { Event } from "../events/event.ts";
import { eventOf } from "../events/store.ts";
import type { Envelope } from "../payload/envelope.ts";
import type { Project } from "../project.ts";
import { ListenerTransport } from "../transports/listener.ts";
import { isLeased } from "../work/lease.ts";
import { attempt } from "./attempt.ts";
import { isBehindBatch } from "./lanes/batches.ts";

export type Pulled =
  | { state: "idle" | "busy" | "paused" | "disabled" }
  | { state: "claimed"; event: Event; delivery: Delivery; envelope: Envelope }
  /** Its transform or refetch failed, so there is nothing to send. The attempt is recorded. */
  | { state: "failed"; event: Event; error: string };

/** Bounds one call. The listener's next call goes on from there. */
const MAX_LOOKS = 50;

export async function pull(project: Project, route: Route): Promise<Pulled> {
  const { lanes } = project;
  const { connection } = route;
  if (connection.status !== "active") return { state: connection.status };
  const lane = pullLane(connection);
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const entries = await lanes.entries(lane, 2);
    const [head] = entries;
    if (!head) return { state: "idle" };
    const delivery = await project.deliveries.get(head);

    if (!delivery || !waitsInOrder(delivery, lane, head.position)) {
      const spent = entries.filter(({ eventId, position }) => eventId === head.eventId && position === head.position);
      await Promise.all(spent.map((entry) => lanes.leaveIfUnchanged(entry)));
    } else if (isLeased(delivery, project.now()) || (await isBehindBatch(project, lane, head, delivery))) {
      break;
    } else if (await lanes.pin(head)) {
      // Pinned, so that two processes can never hold one delivery each.
      const pulled = await take(project, route, delivery);
      if (pulled) return pulled;
    }
  }
  return { state: "busy" };
}

/** Undefined if someone else moved the delivery first, such as the worker that parks it. */
async function take(project: Project, route: Route, waiting: Delivery): Promise<Pulled | undefined> {
  const [item, room] = await Promise.all([
    project.events.get(waiting.eventId),
    project.rateWindows.room(route.destination),
  ]);
  if (!item) {
    await cancel(project, waiting, "deleted");
    return undefined;
  }
  if (room === 0) return { state: "busy" };

  // It is due under its lease, so that a worker parks it again if the listener dies.
  const readAt = project.now();
  const delivery = await project.deliveries.save(waiting, leased(watched(waiting, readAt), readAt));
  if (!delivery) return undefined;
  const event = eventOf(item);
  const transport = new ListenerTransport();
  const { failure } = await attempt(project, { delivery, item, event, route, readAt }, transport);
  if (failure) return { state: "failed", event, error: failure.message };
  return transport.envelope ? { state: "claimed", event, delivery, envelope: transport.envelope } : { state: "busy" };
}
