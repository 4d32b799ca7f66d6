/**
 * Cancelling by hand. A request that is being sent cannot be called back, so the cancellation is only noted on the
 * leased item. That makes the condition of the worker's next write fail. The worker then stores the outcome of its
 * attempt, with no retry to follow (`saveAsHolder` in `store.ts`).
 */
import type { Project } from "../project.ts";
import { isLeased } from "../work/lease.ts";
import { type Delivery, isFinished } from "./delivery.ts";
import { holdLane } from "./lane.ts";
import type { LaneEntry } from "./lane-store.ts";
import { cancel } from "./moves.ts";
import { askedToCancel } from "./transitions.ts";

/** Gives the delivery as it is afterwards. If it is being sent, that attempt may still finish it. */
export async function cancelByHand(
  project: Project,
  delivery: Delivery | undefined,
  jobId: string,
): Promise<Delivery | undefined> {
  if (!delivery || isFinished(delivery)) return delivery;
  const asked = askedToCancel(delivery, jobId);
  const written = isLeased(delivery, project.now())
    ? await project.deliveries.save(delivery, asked)
    : await cancelWaiting(project, asked);
  return written ?? cancelByHand(project, await project.deliveries.get(delivery), jobId);
}

/** Its entries in lanes. A lane skips those of a finished delivery, but a paused one may not run for weeks. */
export async function placesOf(project: Project, delivery: Delivery): Promise<LaneEntry[]> {
  const { connectionId: id, epoch, parkedIn, orderLane } = delivery;
  const lanes = new Set([holdLane({ id, epoch }), parkedIn, orderLane]);
  const entries = [...lanes].flatMap((lane) => (lane ? project.lanes.entriesOf(lane, delivery) : []));
  return (await Promise.all(entries)).flat();
}

async function cancelWaiting(project: Project, delivery: Delivery): Promise<Delivery | undefined> {
  // Read first, so that the entry of a replay which follows at once is not among them.
  const entries = await placesOf(project, delivery);
  const cancelled = await cancel(project, delivery, "manual");
  if (cancelled) await Promise.all(entries.map((entry) => project.lanes.leaveIfUnchanged(entry)));
  return cancelled;
}
