/**
 * Takes one delivery that is unfinished, and that no worker holds, as far as it can go now. It reads the event and the
 * connection, and then cancels the delivery, lets it wait, parks it in a lane, or sends it. For a first attempt, the
 * write that takes the lease also creates the delivery's item.
 */
import { LANDING_TIME } from "../admission/intake.ts";
import type { Route } from "../config/connection.ts";
import { decide } from "../deliveries/decide.ts";
import type { Delivery, DeliveryId } from "../deliveries/delivery.ts";
import { firstLaneOf } from "../deliveries/launch.ts";
import { cancel, park } from "../deliveries/moves.ts";
import { leased } from "../deliveries/transitions.ts";
import { isHeavy, openBytes } from "../deliveries/weight.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { SECOND } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import type { Project } from "../project.ts";
import { transportFor } from "../transports/choose.ts";
import type { Worker } from "../work/consume.ts";
import { attempt } from "./attempt.ts";
import { recordFault } from "./fault.ts";
import { seemsFull, waitForRoom, waitsInPlace } from "./room.ts";
import type { Pacing, Subject } from "./subject.ts";

/** Only the `jobs` function can send it. */
export const TOO_HEAVY = "too heavy";

/** Undefined if the delivery was acted on. Otherwise it stays where it is, and a number says until when. */
export type Wait = number | typeof TOO_HEAVY | undefined;

export interface Gathered {
  item?: EventItem;
  /** From the cache. */
  route?: Route;
  readAt: number;
}

interface Options {
  /** The breaker tests a paused connection with it. */
  isProbe?: boolean;
  /** It has just got its place in any lane that it starts in, and this is what the worker has read for it. */
  justLaunched?: Gathered;
  pacer?: Pacing;
}

export async function gather(project: Project, { eventId, connectionId }: DeliveryId): Promise<Gathered> {
  const readAt = project.now();
  const [item, route] = await Promise.all([
    project.events.get(eventId),
    project.cache.read(connectionId, () => project.route(connectionId)),
  ]);
  return { item, route, readAt };
}

/** A parked delivery may be advanced only by the runner of its lane. */
export async function advance(
  project: Project,
  worker: Worker,
  delivery: Delivery,
  options: Options = {},
): Promise<Wait> {
  try {
    return await act(project, worker, delivery, options);
  } catch (error) {
    await recordFault(project, delivery, error);
    return undefined;
  }
}

async function act(project: Project, worker: Worker, delivery: Delivery, options: Options): Promise<Wait> {
  const { isProbe = false, justLaunched, pacer } = options;
  // A delayed wake-up may come a moment early.
  const early = (delivery.nextAttemptAt ?? 0) - project.now();
  const wait = early > 0 && early <= SECOND ? early : 0;
  const now = project.now() + wait;
  if (wait > 0) await project.runtime.clock.sleep(wait);

  const { item, route: cached, readAt } = justLaunched ?? (await gather(project, delivery));
  if (!item) return endWithoutEvent(project, delivery);
  const event = eventOf(item);
  // Cancelling and holding last, so they never rest on the cache, which can lag if the API has died.
  const isOpen =
    cached?.connection.status === "active" && decide(delivery, cached.connection, event, now).action !== "cancel";
  const route = isOpen ? cached : await project.route(delivery.connectionId);

  const decision = decide(delivery, route?.connection, event, now, { isProbe });
  if (decision.action === "wait") return decision.until;
  if (decision.action === "cancel") {
    await cancel(project, delivery, decision.reason);
  } else if (decision.action === "park") {
    const hasEntry = justLaunched && decision.lane === firstLaneOf(delivery);
    await park(project, delivery, decision.lane, { size: item.size, hasEntry });
  } else if (route) {
    return sendIfRoom(project, worker, { delivery, item, event, route, readAt, isProbe, pacer });
  }
  return undefined;
}

async function sendIfRoom(project: Project, worker: Worker, subject: Subject): Promise<Wait> {
  const { delivery, item, route } = subject;
  const { connection, destination } = route;
  if (worker.queue !== "jobs" && isHeavy(item.size, connection, destination)) return TOO_HEAVY;
  if (await seemsFull(project, delivery, destination)) return waitForRoom(project, subject);

  const recipient = { projectId: project.id, destinationId: destination.id };
  const isInPlace = waitsInPlace(delivery, destination);
  if (!isInPlace && worker.shares.room(recipient) === 0) return waitForRoom(project, subject);
  using _slot =
    isInPlace && subject.pacer ? undefined : worker.shares.take(recipient, openBytes(item.size, destination));

  const transport = await transportFor(project, subject);
  const held = await project.deliveries.save(delivery, leased(delivery, project.now()));
  if (!held) return undefined;
  worker.waiting();
  const { unsent } = await attempt(project, { ...subject, delivery: held }, transport);
  return unsent && waitForRoom(project, { ...subject, delivery: unsent });
}

async function endWithoutEvent(project: Project, delivery: Delivery): Promise<Wait> {
  // Its erasure would cancel it too. Removing it would leave an ordered lane waiting for it.
  if (await project.events.getEvenIfErased(delivery.eventId).then((item) => item?.erasedBy)) {
    await cancel(project, delivery, "manual");
    return undefined;
  }
  // Format 1 wrote an event and its deliveries at once. If the event's write failed, the sender was told so.
  const landedBy = timeOf(delivery.eventId) + LANDING_TIME;
  if (project.now() < landedBy) return landedBy;
  if (delivery.rev) await project.deliveries.remove(delivery);
  return undefined;
}
