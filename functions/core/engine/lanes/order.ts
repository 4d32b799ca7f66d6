/**
 * Lets the deliveries of one key go one at a time. The head retries, is held and is paced like any other delivery,
 * while the lane sleeps. It wakes the lane when it finishes.
 */
import { UNTIL_WOKEN } from "../../deliveries/decide.ts";
import { voidReason, waitsInOrder } from "../../deliveries/delivery.ts";
import { cancel } from "../../deliveries/moves.ts";
import { madeHead } from "../../deliveries/transitions.ts";
import { isLeased } from "../../work/lease.ts";
import { advance } from "../advance.ts";
import { waitForBatches } from "./batches.ts";
import type { LaneRun, Next } from "./lane-run.ts";

export async function runOrder(run: LaneRun): Promise<Next> {
  const { project, worker, lane } = run;
  let entry = run.state.current;
  while (!run.isOver()) {
    entry ??= (await project.lanes.entries(lane, 1))[0];
    if (!entry) return "empty";
    const [delivery, connection] = await Promise.all([project.deliveries.get(entry), run.connection()]);

    if (!delivery || !waitsInOrder(delivery, lane, entry.position)) {
      await project.lanes.leave(entry);
      entry = undefined;
    } else if (isLeased(delivery, project.now())) {
      return connection && delivery.parkedIn !== lane ? UNTIL_WOKEN : (delivery.leaseUntil ?? 0);
    } else if (!connection) {
      await cancel(project, delivery, voidReason(delivery, await project.connections.get(delivery.connectionId)));
    } else if (delivery.pulled || (delivery.hasTurn && delivery.parkedIn !== lane)) {
      // A listener fetches its own deliveries, and a head that has left to retry wakes this lane when it finishes.
      return UNTIL_WOKEN;
    } else {
      const until = entry.sk !== run.state.current?.sk && (await waitForBatches(project, lane, entry, delivery));
      if (until) return until;
      if (!delivery.hasTurn && !(await run.remember("current", entry))) break;
      const head = delivery.hasTurn ? delivery : await project.deliveries.save(delivery, madeHead(delivery, lane));
      const wait = head && (await advance(project, worker, head));
      if (wait !== undefined) return wait;
    }
  }
  return project.now();
}
