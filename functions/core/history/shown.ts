/** Events as people see them. */
import type { Route } from "../config/connection.ts";
import { asShown, type Delivery, eventStatus, isFinished } from "../deliveries/delivery.ts";
import type { Event, EventStatus } from "../events/event.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { oncePerId } from "../platform/once.ts";
import type { Project } from "../project.ts";
import type { Entry } from "./log-store.ts";

/** An event as people see it. Its deliveries carry their shown status, so they must never be written back. */
export interface ShownEvent {
  item: EventItem;
  event: Event;
  deliveries: Delivery[];
  status: EventStatus;
}

/** Looks each connection up once. Make one for each request. */
export function routeCache(project: Project): (connectionId: string) => Promise<Route | undefined> {
  return oncePerId((connectionId) => project.route(connectionId));
}

export async function show(
  project: Project,
  entry: Entry,
  routeOf = routeCache(project),
  event = eventOf(entry.item),
): Promise<ShownEvent> {
  const deliveries = await Promise.all(
    entry.deliveries.map(async (delivery) => {
      if (isFinished(delivery)) return delivery;
      const route = await routeOf(delivery.connectionId);
      return asShown(delivery, route?.connection, event, project.now());
    }),
  );
  const status = entry.intake && !event.duplicateOf ? "pending" : eventStatus(event, deliveries);
  return { item: entry.item, event, deliveries, status };
}
