/**
 * After a connection is paused, moved, disabled or deleted, the deliveries that it left waiting in lanes must be
 * decided again. This job hands those in the destination's lane back to the queue, and wakes the connection's own
 * lanes. Its last step removes the item of a deleted connection.
 */
import type { RevisitTask, WakeTask } from "../core/deliveries/connection-changes.ts";
import { holdLane, paceLane, parseLane, pullLane } from "../core/deliveries/lane.ts";
import type { LaneEntry } from "../core/deliveries/lane-store.ts";
import { move } from "../core/deliveries/moves.ts";
import { wakeWaitingLanes } from "../core/deliveries/throttling.ts";
import { unparked } from "../core/deliveries/transitions.ts";
import type { Project } from "../core/project.ts";
import type { Job, Progress } from "../core/work/job.ts";
import { isLeased } from "../core/work/lease.ts";
import { flushOutbox } from "../core/work/outbox.ts";

export async function wakeLane(project: Project, { task }: Job<WakeTask>): Promise<Progress> {
  await project.lanes.wake(task.lane, { urgent: true });
  return {};
}

/** First the destination's lane, then the connection's own. The cursor is the phase and the place in it. */
export async function revisitPage(project: Project, { task, cursor = "pace " }: Job<RevisitTask>): Promise<Progress> {
  const { connectionId: id, destinationId, epoch } = task;
  const [phase, place] = cursor.split(" ");
  const limit = project.runtime.pageSizes.revisit;
  const after = place || undefined;

  if (phase === "pace") {
    const lane = paceLane(destinationId);
    const entries = await project.lanes.entries(lane, limit, after);
    await Promise.all(entries.map((entry) => entry.connectionId === id && unpark(project, lane, entry)));
    if (entries.length === limit) return { cursor: `pace ${entries.at(-1)?.sk}` };
    await wakeWaitingLanes(project, destinationId);
    if (epoch !== undefined) return { cursor: "own " };
    // The hold lane may be waiting for the old destination's next window, or have the breaker's probes to start.
    const connection = await project.connections.get(id);
    if (connection) await project.lanes.wake(holdLane(connection), { urgent: true });
    return {};
  }

  const states = await project.lanes.statesOf(id, { after, limit });
  const lanes = states.items.map(({ sk }) => sk).filter((lane) => parseLane(lane).epoch === epoch);
  // These two can have entries and no state. Most are empty, and looking costs less than waking them.
  const stateless = states.next || epoch === undefined ? [] : [holdLane({ id, epoch }), pullLane({ id, epoch })];
  const firstEntries = await Promise.all(stateless.map((lane) => project.lanes.entries(lane, 1)));
  lanes.push(...stateless.filter((_, index) => firstEntries[index]?.length));
  await Promise.all([...new Set(lanes)].map((lane) => project.lanes.wake(lane, { urgent: true })));
  if (states.next) return { cursor: `own ${states.next}` };
  await purgeIfDeleted(project, id);
  return {};
}

/** Hands the delivery back to the queue, whose worker cancels it, holds it or takes it to its new destination. */
async function unpark(project: Project, lane: string, entry: LaneEntry): Promise<void> {
  for (;;) {
    const delivery = await project.deliveries.get(entry);
    // The lane's own runner deals with one that is being sent, or whose parking may yet land.
    if (delivery && (isLeased(delivery, project.now()) || delivery.rev === entry.basedOn)) return;
    if (delivery?.parkedIn !== lane) return project.lanes.leave(entry);
    await move(project, delivery, unparked(delivery, project.now()));
  }
}

async function purgeIfDeleted(project: Project, id: string): Promise<void> {
  const [connection, health] = await Promise.all([project.connections.getEvenIfDeleted(id), project.health.get(id)]);
  if (!connection?.deleted) return;
  await Promise.all([flushOutbox(project, connection), flushOutbox(project, health)]);
  await Promise.all([project.health.remove(id), project.watchlist.remove(id)]);
  await project.connections.purge(connection);
}
