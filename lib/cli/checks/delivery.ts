/**
 * Checks the queues, the workers and Scheduler. If one of them is broken, the sweeper still gets the event delivered, only
 * later. So these checks also look at how long each delivery took.
 */
import { MINUTE, SECOND } from "../../../functions/core/platform/clock.ts";
import { WAKE_UP_GRACE } from "../../../functions/core/work/due.ts";
import type { Attempt } from "../../client/index.ts";
import { type Check, fail, pass, skipped, warn } from "./check.ts";
import type { ConnectionSettings } from "./harness.ts";
import { BINARY, EVERY_BYTE } from "./ingest.ts";

/** Long enough for the sweeper to step in. */
const PATIENCE = 2 * MINUTE;

/** Lambda's loop detection, unless it is off, stops a chain at about 16. */
const CHAIN = 22;

/** Fails some events on purpose, with no request to anyone. */
const PICKY = `function transform(request) {
  if (request.body.fail) throw new Error("hookrail doctor fails this on purpose");
  return {};
}`;

const FAILING = { body: '{"fail":true}' };
const lookAt = (worker: string, queue: string): string =>
  `Read the ${worker} function's log, and check that its trigger for the ${queue} queue is enabled.`;
const WORKERS = lookAt("deliver", "deliveries");
const LARGE_WORKERS = lookAt("jobs", "jobs");
const NO_ATTEMPT = "An event was stored, but no attempt followed in two minutes.";

export const delivery: Check = {
  name: "delivery",
  needs: "ingest",
  async run(harness) {
    const id = await harness.send(await harness.relay(), { body: EVERY_BYTE, headers: BINARY });
    const [attempt] = await harness.attempts(id, 1, PATIENCE);
    if (!attempt) return fail(NO_ATTEMPT, WORKERS);
    if (attempt.error) {
      return fail(`A delivery failed: ${attempt.error}`, "In a VPC, the functions need a route to the internet.");
    }
    const arrival = JSON.parse(attempt.response_body ?? "{}").id;
    if (!(await harness.holds(arrival, EVERY_BYTE))) {
      return fail("A delivery arrived changed.", "Look for a proxy between the deliver function and the internet.");
    }
    const wait = Date.parse(attempt.attempted_at) - Date.parse((await harness.event(id)).received_at);
    if (wait < WAKE_UP_GRACE) return pass(`An event was delivered unchanged, ${wait} ms after it came.`);
    return warn(`An event was delivered, but only after ${seconds(wait)}.`, `Unless there is a backlog: ${WORKERS}`);
  },
};

/** Nothing else here goes through the FIFO queue. A paused connection's backlog always does. */
export const lanes: Check = {
  name: "lanes",
  needs: "delivery",
  async run(harness) {
    const source = await harness.relay({ status: "paused" });
    const id = await harness.send(source, { body: "{}" });
    const [held] = (await harness.event(id)).deliveries;
    await harness.api.call("PATCH /connections/{id}", {
      path: { id: held?.connection_id ?? "" },
      body: { status: "active" },
    });
    const resumedAt = Date.now();
    const [attempt] = await harness.attempts(id, 1, PATIENCE);
    const advice = `${lookAt("deliver", "lanes")} Then do the same for the jobs function.`;
    if (!attempt) return fail("A held event was not sent in two minutes after its connection was resumed.", advice);
    const wait = Date.now() - resumedAt;
    if (wait < WAKE_UP_GRACE) return pass("A held event was sent when its connection was resumed.");
    return warn(
      `A held event was sent only ${seconds(wait)} after it was resumed.`,
      `Unless there is a backlog: ${advice}`,
    );
  },
};

export const transforms: Check = {
  name: "transforms",
  needs: "delivery",
  async run(harness) {
    const source = await harness.relay({
      transformation: "function transform(r) { return { body: { n: r.body.n + 1 } }; }",
    });
    const [attempt] = await harness.attempts(await harness.send(source, { body: '{"n":1}' }), 1, PATIENCE);
    if (attempt?.transformed_body === '{"n":2}') return pass("A transform runs.");
    return fail(`A transform did not run: ${attempt?.error ?? "no attempt shows its output."}`, LARGE_WORKERS);
  },
};

export const retryChain: Check = {
  name: "retry_chain",
  needs: "transforms",
  async run(harness) {
    const source = await harness.relay(failingEvery(1, CHAIN));
    // Successes in between keep the connection healthy, so that nobody is alerted.
    const succeed = (): Promise<string> => harness.send(source, { body: "{}" });
    const attempts = await harness.attempts(await harness.send(source, FAILING), CHAIN, 2 * PATIENCE, succeed);
    const advice = "Check that recursive loop detection is set to Allow for the deliver and jobs functions.";
    if (attempts.length < CHAIN) return fail(`Retries stopped after ${attempts.length} of ${CHAIN} attempts.`, advice);
    const longest = Math.max(...gaps(attempts));
    if (longest < WAKE_UP_GRACE) return pass(`${CHAIN} attempts ran, each queued by the one before.`);
    return warn(`${CHAIN} attempts ran, but one waited ${seconds(longest)} in place of 1.`, advice);
  },
};

export const scheduler: Check = {
  name: "scheduler",
  needs: "transforms",
  async run(harness) {
    if (!harness.options.slow) return skipped("A retry through Scheduler takes about 18 minutes.", "Add --slow.");
    const id = await harness.send(await harness.relay(failingEvery(16 * 60, 2)), FAILING);
    const [first] = await harness.attempts(id, 1, PATIENCE);
    if (!first) return fail(NO_ATTEMPT, LARGE_WORKERS);
    const dueAt = (await harness.event(id)).deliveries[0]?.next_attempt_at;
    if (!dueAt)
      return warn("The retry's time had passed before it could be read.", "Run it again, and keep this machine awake.");
    const [, retry] = await harness.attempts(id, 2, 22 * MINUTE);
    const advice = "Look for a fault in the jobs function's log, and for messages in the schedules' dead-letter queue.";
    if (!retry) return fail("A retry that was due after 16 minutes never ran.", advice);
    const late = Date.parse(retry.attempted_at) - Date.parse(dueAt);
    // Scheduler may take a minute to fire, and the sweeper waits that long and its usual grace.
    if (late < MINUTE + WAKE_UP_GRACE) return pass(`A retry after 16 minutes ran within ${seconds(late)} of its time.`);
    return warn(`A retry ran ${seconds(late)} late, so it was the sweeper that found it, and not Scheduler.`, advice);
  },
};

function failingEvery(interval: number, attempts: number): ConnectionSettings {
  return { transformation: PICKY, retry_policy: { strategy: "linear", interval, max_attempts: attempts } };
}

function gaps(attempts: Attempt[]): number[] {
  const times = attempts.map(({ attempted_at }) => Date.parse(attempted_at));
  return times.map((time, index) => time - (times[index - 1] ?? time));
}

function seconds(ms: number): string {
  return `${Math.ceil(ms / SECOND)} s`;
}
