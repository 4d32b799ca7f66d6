/**
 * Estimates how long work would take on AWS: the CPU time that it used here, emulators included, plus the assumed time
 * of a round trip for each AWS call that had to wait for another. Neither depends much on what else the machine does.
 * Time spent asleep, such as an erasure's wait for workers to finish, is not counted.
 */
import { ASSUMED } from "../cost/assumptions.ts";
import type { Deployment } from "../rig/deployment.ts";
import { longestChain, type Span } from "../rig/instance.ts";
import { sum } from "../rig/statistics.ts";

/** Lambda makes these for a worker, and nothing waits for them. */
const POLLING = ["ReceiveMessage", "DeleteMessageBatch"];
const READS = ["Query", "GetItem", "BatchGetItem"];

/** Work that is quicker than this runs three times if it can, because one garbage collection would double it. */
const QUICK_CPU_MS = 50;

export type Stopwatch = ReturnType<typeof attachStopwatch>;

export function attachStopwatch(deployment: Deployment) {
  let current: { calls: Span[]; readUnits: number } | undefined;
  deployment.interceptors.push(async ({ command, input }, proceed) => {
    const [run, start] = [current, performance.now()];
    if (!run || POLLING.includes(command)) return proceed();
    const output = await proceed(
      READS.includes(command) ? { ...input, ReturnConsumedCapacity: "TOTAL" } : input,
    ).finally(() => run.calls.push({ start, end: performance.now() }));
    run.readUnits += sum([output.ConsumedCapacity ?? []].flat().map(({ CapacityUnits }) => CapacityUnits));
    return output;
  });

  async function once(work: () => Promise<unknown>) {
    await deployment.settled();
    current = { calls: [], readUnits: 0 };
    // Without some distance, one of two calls that AWS would overlap can be over before the other has begun.
    deployment.roundTripMs = 2;
    const before = process.cpuUsage();
    const result = await work();
    const { user, system } = process.cpuUsage(before);
    const [{ calls, readUnits }, cpuMs] = [current, (user + system) / 1000 + (result?.childCpuMs ?? 0)];
    [current, deployment.roundTripMs] = [undefined, 0];
    const roundTrips = longestChain(calls);
    return { result, cpuMs, ms: cpuMs + roundTrips * ASSUMED.roundTripMs, roundTrips, readUnits };
  }

  /** If the result of `work` has a `childCpuMs`, that counts too. */
  return async (work: () => Promise<unknown>, { canRepeat = false } = {}) => {
    const runs = [await once(work)];
    if (canRepeat && runs[0].cpuMs < QUICK_CPU_MS) runs.push(await once(work), await once(work));
    return runs.reduce((a, b) => (b.ms < a.ms ? b : a));
  };
}
