import { DynamoDBClient, paginateScan } from "@aws-sdk/client-dynamodb";
import { PurgeQueueCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { unmarshall } from "@aws-sdk/util-dynamodb";
import { expect, onTestFinished } from "vitest";
import type { Platform } from "../../functions/core/platform/platform.ts";
import { runScheduledTasks } from "../../functions/jobs/scheduled-tasks.ts";
import { localClients } from "../../lib/local/access.ts";
import { startHost } from "../../lib/local/host.ts";
import { type HostOptions, optionsFromEnvironment } from "../../lib/local/options.ts";
import { LOCAL_SCHEDULES } from "../../lib/topology.ts";
import { type Interceptor, intercepted } from "./aws-calls.ts";
import { breach } from "./aws-limits.ts";
import { badHabits } from "./bad-habits.ts";
import { API_KEY, client } from "./client.ts";
import { TestClock } from "./clock.ts";
import { dataFolder } from "./folder.ts";
import { inspector } from "./inspector.ts";
import { QueueDelays } from "./queue-delays.ts";

export type Gateway = Awaited<ReturnType<typeof startGateway>>;

export interface GatewayOptions extends Partial<HostOptions> {
  /** Otherwise the test fails if the gateway logs a fault of its own. */
  expectFaults?: boolean;
  interceptors?: Interceptor[];
  /** Has AWS do all that its documentation allows, as it does for every test in `test/journeys`. */
  badHabitsSeed?: number;
  clock?: TestClock;
  /**
   * Runs the sweeper and adoption every 3 seconds, as the local host does. Off by default, because it would hide lost
   * wake-ups.
   */
  sweeper?: boolean;
  /** Leaves delayed messages to the embedded SQS, which keeps real time. */
  realDelays?: boolean;
  /** Small pages let a few items span several. */
  pageSizes?: Partial<Platform["pageSizes"]>;
  /** Names resolve only through this. No test asks real DNS. */
  resolveHost?: (hostname: string) => Promise<string[]>;
}

/** The whole gateway in this process, on a clock that the test can advance. It stops when the test ends. */
export async function startGateway({
  expectFaults,
  interceptors = [],
  badHabitsSeed = expect.getState().testPath.includes("/test/journeys/") ? 1 : undefined,
  clock = new TestClock(),
  sweeper,
  realDelays,
  pageSizes,
  resolveHost,
  ...given
}: GatewayOptions = {}) {
  const options = { ...optionsFromEnvironment({}), port: 0, dataDir: dataFolder(), apiKey: API_KEY, ...given };
  const logs: Record<string, unknown>[] = [];
  const metrics: { name: string; value: number }[] = [];
  resolveHost ??= async (hostname) => (hostname === "localhost" ? ["127.0.0.1"] : []);

  const breaches = new Set<string>();
  const limits: Interceptor = (call, proceed) => {
    const rule = breach(call);
    if (rule) breaches.add(`${call.user} ${call.command}: ${rule}`);
    return proceed();
  };
  const delays = new QueueDelays(clock);

  async function start(isNewFolder: boolean) {
    // A new folder has nothing to recover. Looking would cost a third of the start, and could hide a lost wake-up.
    const skipped = { sweep: !sweeper, recover: isNewFolder };
    const schedules = LOCAL_SCHEDULES.map((each) => ({ ...each, tasks: each.tasks.filter((task) => !skipped[task]) }));
    // Work that a stop cut off goes on failing for a moment. That is not the next run's business.
    const run = { isOver: false };
    const aws = badHabitsSeed ? [limits, badHabits(badHabitsSeed)] : [limits];
    const host = await startHost(options, (platform, user) => {
      const log = (level: string) => (message: string, fields: object) => {
        if (!run.isOver) logs.push({ level, user, message, ...fields });
      };
      return {
        ...platform,
        clock,
        schedules,
        pageSizes: { ...platform.pageSizes, ...pageSizes },
        resolveHost,
        log: { info: log("info"), warn: log("warn"), error: log("error") },
        meter: { record: (name, value = 1) => metrics.push({ name, value }), flush() {} },
        awsClient: intercepted(platform, user, [delays.stamp], interceptors, aws, [delays.hold]),
      };
    });
    const sqs = localClients(host.services.access)("sqs", SQSClient, { useQueueUrlAsEndpoint: false });
    if (!realDelays) delays.open((message) => sqs.send(new SendMessageCommand(message)));
    const crash = async () => {
      if (run.isOver) return;
      run.isOver = true;
      await delays.close();
      await host.stop(0);
    };
    return { host, crash, dynamodb: localClients(host.services.access)("dynamodb", DynamoDBClient) };
  }

  let running = await start(!given.dataDir);
  onTestFinished(async () => {
    await running.crash();
    expect([...breaches]).toEqual([]);
    if (!expectFaults) expect(logs.filter(({ level }) => level === "error")).toEqual([]);
  });

  /** A client of the test's own, which no interceptor sees. */
  const ownClient = (service, Constructor) =>
    localClients(running.host.services.access)(service, Constructor, { useQueueUrlAsEndpoint: false });

  async function scan() {
    const pages = paginateScan({ client: running.dynamodb }, { TableName: "hookrail" });
    return (await Array.fromAsync(pages)).flatMap(({ Items }) => Items.map((item) => unmarshall(item)));
  }
  const stored = inspector(scan, () => running.host.runtime);

  return {
    ...client(() => running.host.url),
    clock,
    logs,
    metrics,
    interceptors,
    aws: ownClient,
    /** Fails the test for a call that AWS would refuse. The gateway's own functions pass through it already. */
    limits,
    dataDir: options.dataDir,
    get url() {
      return running.host.url;
    },
    get host() {
      return running.host;
    },

    /** A client that sends these headers instead of the admin key. */
    as: (headers: object) => client(() => running.host.url, headers),

    stop: () => running.crash(),

    /** Cuts off all work where it stands, as a crash would, and starts again on the same data and a new port. */
    async restart(whileDown?: () => unknown) {
      await running.crash();
      await whileDown?.();
      running = await start(false);
    },

    async purgeQueues() {
      delays.purge();
      for (const { url } of Object.values(running.host.runtime.settings.queues)) {
        await ownClient("sqs", SQSClient).send(new PurgeQueueCommand({ QueueUrl: url }));
      }
    },

    /** Named queries on the table, for what the API does not show. */
    stored,

    /** Runs the sweeper and adoption once, now. They find only what is overdue by the clock. */
    sweep: () => runScheduledTasks(running.host.runtime, { tasks: ["sweep", "rollup"] }),

    /** Waits until no work is due, claimed or in a lane. Whatever waits for a later time must be skipped to first. */
    async settled() {
      await expect.poll(async () => (await stored.work()).map(({ pk, sk }) => `${pk} ${sk}`)).toEqual([]);
    },

    /** Jumps to a waiting delivery's next attempt. Its message or schedule is rounded up to a whole second. */
    skipTo(delivery: { next_attempt_at: string }) {
      clock.advanceTo(Date.parse(delivery.next_attempt_at) + 1000);
    },
  };
}
