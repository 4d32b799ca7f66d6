/**
 * A destination's failure is an outcome: it is recorded, and the retry policy decides what follows. A fault of ours,
 * such as a bug or an error from AWS, says nothing about the destination. It uses no attempt and leaves the
 * connection's health alone. The delivery shows `errored`, and is queued again after 2 seconds, doubling up to 15
 * minutes. After 24 hours of faults it is dead, and can be retried by hand.
 */
import type { Delivery } from "../deliveries/delivery.ts";
import { move } from "../deliveries/moves.ts";
import { errored, finished } from "../deliveries/transitions.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../platform/clock.ts";
import { reportFault } from "../platform/runtime.ts";
import type { Project } from "../project.ts";

export const GIVE_UP_AFTER = DAY;
const LONGEST_WAIT = 15 * MINUTE;
const SAME_FAULT_WITHIN = 2 * HOUR;

/** An unordered held backlog waits this many times for its head, to keep its order, and then goes on without it. */
const HOLDS_ITS_PLACE = 6;

/** If this throws too, the message is not acknowledged, and the queue or a scheduled task brings the delivery back. */
export async function recordFault(project: Project, known: Delivery, error: unknown): Promise<void> {
  // It already has its place in the hold lane, which any write here would forfeit.
  if (known.status === "held" && !known.parkedIn) throw error;
  const { eventId, connectionId } = known;
  reportFault(project.runtime, error, { project_id: project.id, event_id: eventId, connection_id: connectionId });
  const delivery = await project.deliveries.get(known);
  const isStillOurs = delivery?.rev === known.rev || (known.leaseId && delivery?.leaseId === known.leaseId);
  if (!delivery || !isStillOurs) return;

  const now = project.now();
  // A fault long after the last is a new one: the delivery was waiting for something else in between.
  const earlier = delivery.faults && now - delivery.faults.latest < SAME_FAULT_WITHIN ? delivery.faults : undefined;
  const faults = { count: (earlier?.count ?? 0) + 1, since: earlier?.since ?? now, latest: now };
  if (now - faults.since >= GIVE_UP_AFTER) {
    await move(project, delivery, finished({ ...delivery, faults }, "dead", now));
    return;
  }
  // A fault while looking at a retry that is not due yet must not bring that retry forward.
  const nextAttemptAt = Math.max(now + Math.min(SECOND * 2 ** faults.count, LONGEST_WAIT), delivery.nextAttemptAt ?? 0);
  const keepsPlace = !delivery.orderLane && faults.count <= HOLDS_ITS_PLACE;
  await move(project, delivery, errored({ ...delivery, faults }, nextAttemptAt, now, { keepsPlace }));
}
