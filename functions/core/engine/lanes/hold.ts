/**
 * Releases a held backlog: one delivery at a time in arrival order, or many at once if the connection's `drain` says so.
 * The head of an ordering key is only passed on, so that no key waits for another's request. Under the breaker, this
 * lane sends the probes.
 */
import type { Connection, Drain } from "../../config/connection.ts";
import { UNTIL_WOKEN } from "../../deliveries/decide.ts";
import { isFinished } from "../../deliveries/delivery.ts";
import type { LaneEntry } from "../../deliveries/lane-store.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { isLeased } from "../../work/lease.ts";
import { advance } from "../advance.ts";
import type { LaneRun, Next } from "./lane-run.ts";
import { runPace } from "./pace.ts";

const PAGE = 25;

export const PROBE_INTERVAL = 5 * MINUTE;

/** Time for the next delivery of an ordering key to reach this lane, once the one before it has finished. */
const NEXT_OF_KEY = 5 * SECOND;

const NEVER_PROBED = { at: 0, sk: " " };

export async function runHold(run: LaneRun): Promise<Next> {
  const { project, lane } = run;
  let entries: LaneEntry[] = [];
  while (!run.isOver()) {
    // Read before each delivery, so that a change to parallel applies at once.
    const connection = await run.connection();
    const { paused, drain } = connection ?? {};
    if (paused?.reason === "breaker") return probe(run, paused.at);
    const isParallel = drain !== undefined && drain.mode !== "in_order";
    if (connection && isParallel && !connection.ordering) return drainInParallel(run, connection, drain);

    if (entries.length === 0) entries = await project.lanes.entries(lane, PAGE);
    if (entries.length === 0) return "empty";
    if (paused) return UNTIL_WOKEN;
    const waits = await Promise.all(entries.splice(0, isParallel ? PAGE : 1).map((entry) => run.visit(entry)));
    const wait = waits.find((each) => each !== undefined);
    if (wait === UNTIL_WOKEN) entries = [];
    else if (wait !== undefined) return wait;
  }
  return project.now();
}

function drainInParallel(run: LaneRun, { destinationId }: Connection, { mode, since }: Drain): Promise<Next> {
  return runPace(run, {
    destinationId,
    recoveredAt: mode === "gentle" ? since : undefined,
    async stillApplies() {
      const connection = await run.connection();
      return connection?.drain?.mode === mode && connection.destinationId === destinationId;
    },
  });
}

/** Each probe takes the next delivery in line, so that one bad event cannot keep a working destination suspended. */
async function probe(run: LaneRun, pausedAt: number): Promise<Next> {
  const { project, worker, lane } = run;
  const { probed = NEVER_PROBED } = run.state;
  const dueAt = Math.max(pausedAt, probed.at) + PROBE_INTERVAL;
  if (project.now() < dueAt) return dueAt;

  const [entry] = [...(await project.lanes.entries(lane, 1, probed.sk)), ...(await project.lanes.entries(lane, 1))];
  const delivery = entry && (await run.occupant(entry));
  if (entry && !delivery) {
    await project.lanes.leave(entry);
  } else if (await run.remember("probed", { at: project.now(), sk: entry?.sk ?? NEVER_PROBED.sk })) {
    const canSend = delivery && !isLeased(delivery, project.now());
    const wait = canSend ? await advance(project, worker, delivery, { isProbe: true }) : undefined;
    if (wait !== undefined) {
      // Nothing was sent, so the probe is still owed.
      await run.remember("probed", probed);
      return wait;
    }
    const after = canSend ? await project.deliveries.get(delivery) : undefined;
    if (after && isFinished(after) && after.status !== "succeeded") {
      // Its transform cancelled it, or it was too large. That did not test the destination, so the next one does.
      await run.remember("probed", probed);
      if ((await run.connection())?.ordering) return project.now() + NEXT_OF_KEY;
    }
  }
  return project.now();
}
