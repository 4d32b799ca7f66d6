/**
 * A batch's items join their lanes several at once, and most of them after its sender has been answered. So nothing
 * may become a lane's head while an earlier item is still to come.
 */
import { UNTIL_WOKEN } from "../../deliveries/decide.ts";
import type { Delivery } from "../../deliveries/delivery.ts";
import type { LaneEntry } from "../../deliveries/lane-store.ts";
import type { Split } from "../../events/split-store.ts";
import { sourceIdOf } from "../../platform/ids.ts";
import type { Project } from "../../project.ts";

/** Undefined if `delivery`, whose entry was first in the lane, may go. Otherwise when to look again. */
export async function waitForBatches(
  project: Project,
  lane: string,
  first: LaneEntry,
  delivery: Delivery,
): Promise<number | undefined> {
  if (!delivery.followsBatches) return undefined;
  const split = await splitAhead(project, delivery);
  if (split) {
    const waiter = await project.splits.addWaiter(split, delivery.eventId, lane);
    // Asked again now that the waiter exists: if the split is still ahead, it is bound to find it.
    if ((await splitAhead(project, delivery))?.batchId === split.batchId) return UNTIL_WOKEN;
    await project.splits.removeWaiter(waiter);
    return project.now();
  }
  return (await isStillFirst(project, lane, first)) ? undefined : project.now();
}

/** Like `waitForBatches`, for a caller that needs no wake-up because it asks again by itself. */
export async function isBehindBatch(
  project: Project,
  lane: string,
  first: LaneEntry,
  delivery: Delivery,
): Promise<boolean> {
  if (!delivery.followsBatches) return false;
  return (await splitAhead(project, delivery)) !== undefined || !(await isStillFirst(project, lane, first));
}

/** An item may have joined since the lane was read. */
async function isStillFirst(project: Project, lane: string, { sk }: LaneEntry): Promise<boolean> {
  return (await project.lanes.entries(lane, 1))[0]?.sk === sk;
}

async function splitAhead(project: Project, { connectionId, eventId }: Delivery): Promise<Split | undefined> {
  for await (const split of project.splits.aheadOf(sourceIdOf(connectionId), eventId)) {
    // A batch that is not stored has not been acknowledged, and has no place in the order.
    if (await project.events.get(split.batchId)) return split;
  }
  return undefined;
}
