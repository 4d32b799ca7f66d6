/** What a scenario works with: a new gateway, a receiver, and ways to call the one with and without timing it. */
import { strict as assert } from "node:assert";
import { SECOND } from "../../../functions/core/platform/clock.ts";
import { LEASE } from "../../../functions/core/work/lease.ts";
import { Client } from "../../../lib/client/index.ts";
import { API_KEY } from "../rig/api.ts";
import { startDeployment } from "../rig/deployment.ts";
import type { Floor, Needs } from "./floor.ts";
import type { Timing } from "./ranking.ts";
import { startReceiver } from "./receiver.ts";
import { attachStopwatch } from "./stopwatch.ts";

/** Some features that share their set-up. It runs once for each size. */
export interface Scenario {
  via: string;
  name: string;
  /** Small, usual, and ten times the usual. */
  sizes: number[];
  unit: string;
  /** It starts processes of its own, which a first run would not warm. */
  needsNoWarmUp?: true;
  run(stage: Stage, size: number): Promise<void>;
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** What it takes to accept and deliver so many events, or one event to so many destinations. */
export const deliveries = (count: number): Needs => ({ reads: count, writes: 2 * count, sends: count });

export async function startStage(floor: Floor, record: (timing: Omit<Timing, "via" | "size" | "unit">) => void) {
  const cleanUp = new AsyncDisposableStack();
  const deployment = cleanUp.use(await startDeployment());
  const receiver = cleanUp.use(await startReceiver());
  const stopwatch = attachStopwatch(deployment);
  await deployment.open();

  /** Times `work`, and gives its result. */
  async function time(feature: string, needs: Needs | ((result) => Needs), work: () => Promise<unknown>, options = {}) {
    const { result, ms, roundTrips, readUnits } = await stopwatch(work, options).catch((cause) => {
      throw new Error(`${feature} failed`, { cause });
    });
    const needsMs = await floor.ms(typeof needs === "function" ? await needs(result) : needs);
    record({ feature, ms, needsMs, ...(roundTrips > 0 && { roundTrips, readUnits }) });
    await deployment.settled();
    return result;
  }

  /** Times `work` until all that it causes is done, which must be `needs.sends` deliveries. */
  function timeDelivered(feature: string, needs: Needs, work: () => Promise<unknown>) {
    return time(feature, needs, async () => {
      const before = receiver.count;
      const result = await work();
      await deployment.settled();
      assert.equal(receiver.count - before, needs.sends ?? 0);
      return result;
    });
  }

  /** The API, for a caller with these options of the client. */
  function as(options: object) {
    const client = new Client({ url: deployment.url, retries: 0, ...options });

    /** `fields` holds the path's parameters, and the query or the body. What follows a comma in `name` is a note. */
    function call(name: string, fields = {}) {
      const [operation] = name.split(",");
      const inPath = ([field]) => operation.includes(`{${field}}`);
      const path = Object.fromEntries(Object.entries(fields).filter(inPath));
      const rest = Object.fromEntries(Object.entries(fields).filter((entry) => !inPath(entry)));
      return client.call(operation, { path, [/^(GET|DELETE)/.test(operation) ? "query" : "body"]: rest });
    }

    return {
      client,
      call,

      /** Times a call until its reply. Unless told otherwise, a read needs what it lists and a write one item. */
      timeCall(name: string, fields = {}, needs?: Needs) {
        const isRead = name.startsWith("GET");
        const usual = (reply) => (isRead ? { reads: longestList(reply) } : { writes: 1 });
        return time(name, needs ?? usual, () => call(name, fields), { canRepeat: isRead });
      },

      /** Times a call until its job has ended, having counted `expected`. */
      timeJob(name: string, fields: object, needs: Needs, expected?: number) {
        return timeDelivered(name, needs, async () => {
          const job = await finished((await call(name, fields)).job);
          assert.deepEqual([job.state, job.enqueued], ["done", expected ?? job.enqueued]);
          return job;
        });
      },
    };
  }
  const admin = as({ apiKey: API_KEY });

  async function finished(job: { id: string; state: string }) {
    while (job.state === "running") {
      await deployment.settled();
      ({ job } = await admin.call("GET /jobs/{id}", { id: job.id }));
      // An erasure waits for any worker's lease to run out.
      if (job.state === "running") deployment.clock.advance(LEASE + SECOND);
    }
    return job;
  }

  /** A source that is connected to the receiver. */
  async function wire(fields: { source?: object; destination?: object; connection?: object } = {}) {
    const target = fields.destination?.arn ? {} : { url: receiver.url };
    const { source } = await admin.call("POST /sources", { name: "Shop", ...fields.source });
    const { destination } = await admin.call("POST /destinations", {
      name: "Billing",
      ...target,
      ...fields.destination,
    });
    const ends = { source_id: source.id, destination_id: destination.id };
    return { source, destination, ...(await admin.call("POST /connections", { ...ends, ...fields.connection })) };
  }

  /** Gives the event's id. */
  async function ingest({ url }, { body, headers = { "content-type": "application/json" } }, status = 200) {
    const reply = await fetch(url, { method: "POST", body, headers });
    assert.equal(reply.status, status, await reply.text());
    return reply.headers.get("x-hookrail-event-id");
  }

  const dispose = { [Symbol.asyncDispose]: () => cleanUp.disposeAsync() };
  return { ...admin, deployment, receiver, as, time, timeDelivered, wire, ingest, ...dispose };
}

/** The length of the longest list in a reply. A reply without one stands for one item. */
function longestList(reply: unknown) {
  const lists = ArrayBuffer.isView(reply) ? [] : Object.values(reply).filter(Array.isArray);
  return Math.max(1, ...lists.map(({ length }) => length));
}
