/** Takes a lane's lease, runs it for a while, and leaves its state so that it runs again exactly when it must. */
import { UNTIL_WOKEN } from "../../deliveries/decide.ts";
import { type LaneType, parseLane } from "../../deliveries/lane.ts";
import { giveUpPlace } from "../../deliveries/throttling.ts";
import { SECOND } from "../../platform/clock.ts";
import { bestEffort } from "../../platform/runtime.ts";
import type { Project } from "../../project.ts";
import type { Worker } from "../../work/consume.ts";
import { TOO_HEAVY } from "../advance.ts";
import { runHold } from "./hold.ts";
import { LaneRun, type Next } from "./lane-run.ts";
import { runOrder } from "./order.ts";
import { runPace } from "./pace.ts";

const RUNNERS: Record<LaneType, (run: LaneRun) => Promise<Next>> = {
  hold: runHold,
  order: runOrder,
  pull: runOrder,
  pace: runPace,
};

export async function runLane(project: Project, worker: Worker, lane: string): Promise<void> {
  const since = project.now();
  const state = await project.lanes.lease(lane);
  if (!state) return;
  const run = new LaneRun(project, worker, state, since);
  // Renewals end first, so that none lands after the hand-over.
  const next = await runWhileBusy(run).finally(() => run[Symbol.asyncDispose]());
  if (next === "empty") await bestEffort(project.runtime, stopWaitingForPermit(run));
  await handOver(run, next);
}

/** A lane whose deliveries were cancelled while it waited under `max_concurrency` would keep a permit from the others. */
async function stopWaitingForPermit(run: LaneRun): Promise<void> {
  const { project, lane } = run;
  const { type, ownerId } = parseLane(lane);
  const destinationId = type === "hold" ? (await run.connection())?.destinationId : type === "pace" && ownerId;
  const destination = destinationId && (await project.destinations.get(destinationId));
  if (destination) await giveUpPlace(project, destination, lane);
}

/** A wait of a second or so is cheaper to sit out than to queue. */
async function runWhileBusy(run: LaneRun): Promise<Next> {
  const { project, worker, lane } = run;
  for (;;) {
    const next = await RUNNERS[parseLane(lane).type](run);
    if (typeof next !== "number" || run.isOver() || next > project.now() + SECOND) return next;
    worker.waiting();
    await project.runtime.clock.sleep(Math.max(1, next - project.now()));
  }
}

async function handOver({ project, worker, state }: LaneRun, next: Next): Promise<void> {
  const { lanes, runtime } = project;
  const staysLarge = next === TOO_HEAVY || worker.queue === "jobs";
  if (next === "empty") {
    if (await lanes.close(state)) return;
  } else if (next === UNTIL_WOKEN) {
    if (await lanes.sleep(state)) return;
  } else if (next !== TOO_HEAVY && next > project.now() && (await lanes.sleepUntil(state, next))) {
    // A wake-up is already scheduled for this time. Another would multiply on every run.
    if (state.wakeAt === next) return;
    return bestEffort(runtime, runtime.queues.sendAt(staysLarge ? "jobs" : "deliveries", state, next));
  }
  // It is out of time or too heavy, or it was woken during the run.
  await lanes.passOn(state, staysLarge ? "jobs" : "lanes");
}
