/**
 * Stores a transition together with what must follow it: a wake-up, or a place in a lane.
 *
 * A resume can drain a hold lane while a worker is still parking a delivery in it. So the worker reads the connection
 * again after writing its entry, and wakes the lane if it is no longer paused. Either the lane's runner finds the
 * entry, or the worker finds the resume.
 */
import { bestEffort } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { Deaths } from "./death-store.ts";
import { type CancelReason, type Delivery, isFinished, isVoid, raisesAlert } from "./delivery.ts";
import { parseLane } from "./lane.ts";
import { cancelled, parked, settled } from "./transitions.ts";

/** For a delivery that nobody holds. Undefined means that someone else has moved it first. */
export async function move(project: Project, from: Delivery, to: Delivery): Promise<Delivery | undefined> {
  return followUp(project, await project.deliveries.save(from, to));
}

/** Ends a lease. Undefined means that it had passed to another worker. */
export async function moveAsHolder(project: Project, from: Delivery, to: Delivery): Promise<Delivery | undefined> {
  return followUp(project, await project.deliveries.saveAsHolder(from, to));
}

export function cancel(project: Project, delivery: Delivery, reason: CancelReason): Promise<Delivery | undefined> {
  return move(project, delivery, cancelled(delivery, reason, project.now()));
}

/** After a delivery has finished: wakes its order lane, so that the key's next event can be sent, and lists its death. */
export async function settle(project: Project, delivery: Delivery): Promise<Delivery | undefined> {
  if (!isFinished(delivery) || delivery.dueAt === undefined) return delivery;
  if (delivery.orderLane) await project.lanes.wake(delivery.orderLane, { urgent: true });
  if (raisesAlert(delivery)) await new Deaths(project, delivery.connectionId).add(delivery);
  return project.deliveries.save(delivery, settled(delivery));
}

/**
 * Makes a delivery wait in a lane. The delivery itself is written last, so a crash at any point leaves it either
 * where it was or in a lane that will run. `size` is its body's.
 */
export async function park(
  project: Project,
  delivery: Delivery,
  lane: string,
  { size, hasEntry = false }: { size?: number; hasEntry?: boolean } = {},
): Promise<void> {
  if (!hasEntry) await project.lanes.enter(lane, delivery, size);
  if (await mustRun(project, delivery, lane)) await project.lanes.wake(lane);
  await project.deliveries.save(delivery, parked(delivery, lane));
}

/** Asked once the entry exists: if the lane is still blocked at that point, whoever unblocks it will find the entry. */
async function mustRun(project: Project, delivery: Delivery, lane: string): Promise<boolean> {
  const { type } = parseLane(lane);
  if (type === "order" || type === "pace") return true;
  const connection = await project.connections.get(delivery.connectionId);
  // A listener comes for its own deliveries, so its lane runs only to cancel them.
  return isVoid(delivery, connection) || (type === "hold" && connection?.status !== "paused");
}

async function followUp(project: Project, delivery: Delivery | undefined): Promise<Delivery | undefined> {
  const { runtime } = project;
  if (delivery?.dueAt === undefined) return delivery;
  await bestEffort(
    runtime,
    isFinished(delivery)
      ? settle(project, delivery)
      : runtime.queues.sendAt("deliveries", delivery, delivery.nextAttemptAt ?? 0),
  );
  return delivery;
}
