import { DynamoDBClient, paginateScan } from "@aws-sdk/client-dynamodb";
import { PurgeQueueCommand, SQSClient } from "@aws-sdk/client-sqs";
import { unmarshall } from "@aws-sdk/util-dynamodb";
import { expect, onTestFinished } from "vitest";
import { localClients } from "../../lib/local/access.ts";
import { startHost } from "../../lib/local/host.ts";
import { type HostOptions, optionsFromEnvironment } from "../../lib/local/options.ts";
import { type Interceptor, intercepted } from "./aws-calls.ts";
import { API_KEY, client } from "./client.ts";
import { TestClock } from "./clock.ts";
import { temporaryFolder } from "./folder.ts";

export type Gateway = Awaited<ReturnType<typeof startGateway>>;

export interface GatewayOptions extends Partial<HostOptions> {
  /** Otherwise the test fails if the gateway logs a fault of its own. */
  expectFaults?: boolean;
  interceptors?: Interceptor[];
  /** Names resolve only through this. No test asks real DNS. */
  resolveHost?: (hostname: string) => Promise<string[]>;
}

/** The whole gateway in this process, on a clock that the test can advance. It stops when the test ends. */
export async function startGateway({ expectFaults, interceptors = [], resolveHost, ...given }: GatewayOptions = {}) {
  const options = { ...optionsFromEnvironment({}), port: 0, dataDir: temporaryFolder(), apiKey: API_KEY, ...given };
  const clock = new TestClock();
  const logs: Record<string, unknown>[] = [];
  const metrics: { name: string; value: number }[] = [];
  resolveHost ??= async (hostname) => (hostname === "localhost" ? ["127.0.0.1"] : []);

  async function start() {
    // Work that a stop cut off goes on failing for a moment. That is not the next run's business.
    const run = { isOver: false };
    const host = await startHost(options, (platform, user) => {
      const log = (level: string) => (message: string, fields: object) => {
        if (!run.isOver) logs.push({ level, user, message, ...fields });
      };
      return {
        clock,
        resolveHost,
        log: { info: log("info"), warn: log("warn"), error: log("error") },
        meter: { record: (name, value = 1) => metrics.push({ name, value }), flush() {} },
        awsClient: intercepted(platform, user, interceptors),
      };
    });
    const crash = async () => {
      if (run.isOver) return;
      run.isOver = true;
      await host.stop(0);
    };
    return { host, crash };
  }

  let running = await start();
  onTestFinished(async () => {
    await running.crash();
    if (!expectFaults) expect(logs.filter(({ level }) => level === "error")).toEqual([]);
  });

  /** A client of the test's own, which no interceptor sees. */
  const aws = (service, Constructor) =>
    localClients(running.host.services.access)(service, Constructor, { useQueueUrlAsEndpoint: false });

  return {
    ...client(() => running.host.url),
    clock,
    logs,
    metrics,
    interceptors,
    aws,
    dataDir: options.dataDir,
    get url() {
      return running.host.url;
    },
    get host() {
      return running.host;
    },

    /** A client that sends these headers instead of the admin key. */
    as: (headers: object) => client(() => running.host.url, headers),

    /** Cuts off all work where it stands, as a crash would, and starts again on the same data and a new port. */
    async restart(whileDown?: () => unknown) {
      await running.crash();
      await whileDown?.();
      running = await start();
    },

    async purgeQueues() {
      for (const { url } of Object.values(running.host.runtime.settings.queues)) {
        await aws("sqs", SQSClient).send(new PurgeQueueCommand({ QueueUrl: url }));
      }
    },

    /** Every item in the table. */
    async items() {
      const pages = paginateScan({ client: aws("dynamodb", DynamoDBClient) }, { TableName: "hookrail" });
      return (await Array.fromAsync(pages)).flatMap(({ Items }) => Items.map((item) => unmarshall(item)));
    },

    /** Jumps to a waiting delivery's next attempt. SQS delays keep real time, so it is the sweeper that notices. */
    skipTo(delivery: { next_attempt_at: string }) {
      clock.advanceTo(Date.parse(delivery.next_attempt_at) + 10_001);
    },
  };
}
