/**
 * The real handlers on the embedded table and bucket, run one message at a time on a clock that stands still. The
 * same steps then always make the same AWS calls, so a test can name a call and be sure to reach it.
 *
 * It plays AWS's part as `lib/topology.ts` describes it, and reads neither the messages nor the items that it carries.
 */

import { createServer } from "node:http";
import { DynamoDBClient, GetItemCommand } from "@aws-sdk/client-dynamodb";
import { unmarshall } from "@aws-sdk/util-dynamodb";
import { onTestFinished } from "vitest";
import type { TaskName } from "../../../functions/jobs/scheduled-tasks.ts";
import { apiGateway } from "../../../lib/local/gateway.ts";
import { listen } from "../../../lib/local/listen.ts";
import { type FunctionName, QUEUES } from "../../../lib/topology.ts";
import type { AwsCall, Interceptor } from "../../support/aws-calls.ts";
import { client } from "../../support/client.ts";
import { TestClock } from "../../support/clock.ts";
import { type Gateway, type GatewayOptions, startGateway } from "../../support/gateway.ts";
import { inspector, keyWrittenBy } from "../../support/inspector.ts";
import { hanging } from "../../support/interceptors.ts";
import { Instance, type Moment, type Surroundings } from "./instance.ts";
import { type Message, SteppedQueues } from "./queues.ts";

const HOUR = 3_600_000;

/** Longer than a lease. */
const BRIEF_STALL = 20_000;

/** Whatever a mishap left behind must be found by the first scheduled tasks that run this much later. */
const RECOVERY = 90_000;

export interface Mishap {
  /**
   * After a crash the instance is gone. After a stall it goes on, when others have done all that they can. A brief
   * stall outlasts a lease, and leaves others only one round of scheduled tasks.
   */
  kind: "crash" | "stall" | "brief stall";
  at(call: AwsCall): Moment | undefined;
  /** Runs while the instance is halted, before anything else happens. */
  onHalt(): Promise<void>;
}

class Crash extends Error {}

export type Stage = Awaited<ReturnType<typeof startDeployment>>;

export async function startDeployment(options: GatewayOptions = {}) {
  // The gateway only lends its services, so its own scheduled tasks never get an answer.
  const idle = hanging(({ user }) => user === "jobs");
  const gateway = await startGateway({ pageSizes: { split: 1 }, ...options, interceptors: [idle] });
  const deployment = new Deployment(gateway);
  const front = apiGateway(deployment.invoke, (_request, response) => response.writeHead(404).end());
  const { port, stop } = await listen(createServer(front));
  onTestFinished(stop);
  return { deployment, api: client(() => `http://127.0.0.1:${port}`), stop: gateway.stop };
}

export class Deployment {
  readonly clock: TestClock;
  mishap: Mishap | undefined;
  /** The longest that the settings of this run make a delivery wait. */
  longestWait = 0;
  /** What the functions logged as faults of their own. */
  faults: object[] = [];
  readonly #queues: SteppedQueues;
  readonly #table: DynamoDBClient;
  readonly #surroundings: Surroundings;
  readonly #instances = new Map<FunctionName, Instance>();
  readonly #written = new Map<string, GetItemCommand>();
  #unacknowledged: Message[] = [];
  #hadMishap = false;
  #isRefused: ((call: AwsCall) => boolean) | undefined;

  constructor(gateway: Gateway) {
    const { runtime } = gateway.host;
    this.clock = new TestClock(gateway.clock.now());
    this.clock.freeze();
    this.#queues = new SteppedQueues(runtime.settings, this.clock);
    this.#table = runtime.awsClient("dynamodb", DynamoDBClient);
    this.#surroundings = {
      settings: runtime.settings,
      platform: runtime,
      clock: this.clock,
      interceptors: [this.#refuse, this.#noteWrites, this.#queues.interceptor, gateway.limits],
      haltsAt: (call) => this.mishap?.at(call),
      onFault: (line) => this.faults.push(line),
    };
  }

  /** Forgets the last run, and starts the next on the hour, so that rate windows and metrics slices fall alike. */
  reset() {
    this.clock.advanceTo((Math.floor(this.clock.now() / HOUR) + 2) * HOUR);
    this.#written.clear();
    this.#instances.clear();
    this.mishap = undefined;
    this.faults = [];
    this.longestWait = 0;
    this.#hadMishap = false;
  }

  readonly invoke = async (name: FunctionName, event: unknown) => {
    // Arrival order is told by the time.
    this.clock.advance(1);
    const instance = this.#instances.get(name) ?? new Instance(name, this.#surroundings);
    this.#instances.set(name, instance);
    const result = instance.invoke(event);
    if (await Promise.race([result.then(() => true), instance.halted.then(() => false)])) return result;

    const { kind, onHalt } = this.mishap;
    this.mishap = undefined;
    this.#hadMishap = true;
    this.#instances.delete(name);
    await onHalt();
    if (kind === "crash") {
      instance.kill();
      await Promise.allSettled([result]);
      throw new Crash(`${name} has crashed`);
    }

    if (kind === "stall") {
      await this.drain();
    } else {
      await this.#runScheduledTasksAfter(BRIEF_STALL);
      await this.#consumeUntil(() => this.clock.now());
    }
    instance.resume();
    return result;
  };

  /**
   * Runs until the queues are empty and the scheduled tasks find nothing more. They run only after a mishap: without
   * one, the functions' own messages must be enough.
   */
  async drain() {
    await this.#runUntilQuiet();
    // A retry whose message was lost is not overdue before its time.
    if (!this.#hadMishap || this.longestWait === 0) return;
    this.clock.advance(this.longestWait);
    await this.#runUntilQuiet();
  }

  /** For setting a scene: the calls that match fail during `action`, and the faults that follow are not counted. */
  async failing<T>(matches: (call: AwsCall) => boolean, action: () => Promise<T>) {
    const { length } = this.faults;
    this.#isRefused = matches;
    const result = await action();
    this.#isRefused = undefined;
    this.faults.length = length;
    return result;
  }

  /** As a step of a journey, which is repeated after a crash, as Lambda does. */
  async runTasks(...tasks: TaskName[]) {
    const crashed = (error: unknown) => (error instanceof Crash ? { status: 500 } : Promise.reject(error));
    return this.invoke("jobs", { tasks }).then(() => ({ status: 200 }), crashed);
  }

  /** Brings back the messages that were never acknowledged. On AWS that takes too long for recovery to rest on it. */
  async redeliver() {
    if (this.#unacknowledged.length === 0) return;
    for (const message of this.#unacknowledged.splice(0)) {
      this.#queues.add({ ...message, visibleAt: this.clock.now() + QUEUES[message.queue].visibilitySeconds * 1000 });
    }
    await this.#consumeUntil(() => Number.MAX_SAFE_INTEGER);
  }

  /** Queries on the items that this run wrote. */
  get stored() {
    const read = async () => {
      const replies = await Promise.all([...this.#written.values()].map((get) => this.#table.send(get)));
      return replies.flatMap(({ Item }) => (Item ? unmarshall(Item) : []));
    };
    return inspector(read, () => this.#surroundings.platform);
  }

  unfinishedWork() {
    return this.stored.work();
  }

  async #runUntilQuiet() {
    for (let rounds = 0; rounds < 10; rounds++) {
      await this.#consumeUntil(() => Number.MAX_SAFE_INTEGER);
      if (!this.#hadMishap) return;
      await this.#runScheduledTasksAfter(RECOVERY);
      if (this.#queues.isEmpty) return;
    }
    throw new Error(`The work never ends: ${JSON.stringify(await this.unfinishedWork())}`);
  }

  async #runScheduledTasksAfter(ms: number) {
    this.clock.advance(ms);
    await this.invoke("jobs", { tasks: ["sweep", "rollup"] });
  }

  /** Time skips to each message in turn. */
  async #consumeUntil(limit: () => number) {
    for (let count = 0; this.#queues.nextVisibleAt <= limit(); count++) {
      this.clock.advanceTo(this.#queues.nextVisibleAt);
      const message = this.#queues.take();
      if (count > 200) throw new Error(`The messages never end: ${message.body}`);
      const result = await this.invoke(QUEUES[message.queue].worker, this.#queues.eventOf(message)).catch((error) => {
        if (!(error instanceof Crash)) throw error;
      });
      if (result?.batchItemFailures.length !== 0) this.#unacknowledged.push(message);
    }
  }

  readonly #refuse: Interceptor = (call, proceed) =>
    this.#isRefused?.(call) ? Promise.reject(new Error("Cut off")) : proceed();

  readonly #noteWrites: Interceptor = (call, proceed) => {
    const Key = keyWrittenBy(call);
    if (Key) this.#written.set(JSON.stringify(Key), new GetItemCommand({ TableName: call.input.TableName, Key }));
    return proceed();
  };
}
