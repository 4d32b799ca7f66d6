/**
 * The real handlers on the embedded services, run as AWS runs them and not as the local host does. An instance serves
 * one invocation at a time, so requests share no calls. Slices last a minute, and tasks run when the caller says so.
 */
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { GetQueueAttributesCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { isoTime, MINUTE, windowStart } from "../../../functions/core/platform/clock.ts";
import { lambdaPlatform } from "../../../functions/core/platform/platform.ts";
import { createRuntime } from "../../../functions/core/platform/runtime.ts";
import { registerApiKey } from "../../../functions/core/team/api-key-store.ts";
import { Organisation } from "../../../functions/core/team/organisation-store.ts";
import { dueKeys } from "../../../functions/core/work/due-store.ts";
import type { TaskName } from "../../../functions/jobs/scheduled-tasks.ts";
import { localClients } from "../../../lib/local/access.ts";
import { apiGateway } from "../../../lib/local/gateway.ts";
import { LOOPBACK, listen } from "../../../lib/local/listen.ts";
import { poll } from "../../../lib/local/poller.ts";
import { type Services, startServices } from "../../../lib/local/services.ts";
import { staticSite } from "../../../lib/local/static-site.ts";
import { type FunctionName, METRICS_SLICE_SECONDS, maxWorkers, QUEUES } from "../../../lib/topology.ts";
import { type Interceptor, intercepted } from "../../support/aws-calls.ts";
import { TestClock } from "../../support/clock.ts";
import { QueueDelays } from "../../support/queue-delays.ts";
import { API_KEY } from "./api.ts";
import { scratchFolder } from "./folder.ts";
import { type Invocation, startInstance } from "./instance.ts";
import { until } from "./waiting.ts";

interface Options {
  /** The setting of that name. */
  workerConcurrency?: number;
  /** Those of another process. */
  services?: Pick<Services, "access" | "settings">;
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

export async function startDeployment(options: Options = {}) {
  const cleanUp = new AsyncDisposableStack();
  const folder = cleanUp.use(await scratchFolder({ onDisk: false }));
  const services = options.services ?? cleanUp.adopt(await startServices(folder.path), ({ stop }) => stop());
  const [stopping, server, clock] = [new AbortController(), createServer(), new TestClock()];
  const front = cleanUp.adopt(await listen(server), ({ stop }) => stop());
  const url = `http://${LOOPBACK}:${front.port}`;
  const settings = {
    ...services.settings,
    ingestUrl: url,
    appUrl: url,
    allowCidrs: [`${LOOPBACK}/32`],
    tenantAllowCidrs: [`${LOOPBACK}/32`],
    metricsSliceSeconds: METRICS_SLICE_SECONDS.aws,
  };

  const unwatched = { awsClient: localClients(services.access, stopping.signal) };
  const dynamodb = unwatched.awsClient("dynamodb", DynamoDBClient);
  const sqs = unwatched.awsClient("sqs", SQSClient, { useQueueUrlAsEndpoint: false });
  const faults: unknown[] = [];
  const onFault = (error: unknown) => void faults.push(error);
  const busy = new Set<Promise<unknown>>();
  function whileBusy<T>(work: Promise<T>) {
    busy.add(work);
    return work.finally(() => busy.delete(work));
  }

  const delays = new QueueDelays(clock);
  delays.open((message) => whileBusy(sqs.send(new SendMessageCommand(message))).catch(onFault));
  cleanUp.defer(async () => {
    await delays.close();
    stopping.abort();
  });

  const distance: Interceptor = (_call, proceed) =>
    deployment.roundTripMs ? setTimeout(deployment.roundTripMs).then(() => proceed()) : proceed();
  const interceptors: Interceptor[] = [];
  const layers = [[delays.stamp], interceptors, [distance, delays.hold]];
  const runtime = createRuntime(settings, {
    ...lambdaPlatform("host", settings),
    clock,
    awsClient: intercepted(unwatched, "host", ...layers),
  });

  const observer = { onInvoke(_name: string, _event: object) {}, onEnd(_invocation: Invocation) {} };
  const free: Record<string, ReturnType<typeof startInstance>[]> = {};
  async function invoke(name: FunctionName, event: object) {
    observer.onInvoke(name, event);
    free[name] ??= [];
    const instance =
      free[name].pop() ?? startInstance(name, { settings, clock, services: unwatched, interceptors: layers, onFault });
    return whileBusy(instance(event, observer.onEnd)).finally(() => free[name].push(instance));
  }
  server.on("request", apiGateway(invoke, staticSite()));

  async function isEmpty({ url: QueueUrl }) {
    const AttributeNames = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"];
    const { Attributes } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames }));
    return AttributeNames.every((name) => Attributes[name] === "0");
  }

  /** A fault would make a figure worthless. */
  function throwIfFaulty() {
    if (faults.length > 0) throw faults[0];
  }

  /** Waits until every message that is due has been worked off and deleted. */
  async function settled() {
    await until(
      "the queues are empty",
      async () => {
        await Promise.allSettled(busy);
        throwIfFaulty();
        return (await Promise.all(Object.values(settings.queues).map(isEmpty))).every(Boolean) && busy.size === 0;
      },
      1,
    );
  }

  let isOpen = false;
  const deployment = {
    url,
    clock,
    runtime,
    interceptors,
    observer,
    settled,
    throwIfFaulty,
    /** Assign it to make every AWS call take this much longer. */
    roundTripMs: 0,
    /** A client that no interceptor sees. */
    dynamodb,

    /** Add interceptors first, so that they see the first write and the first receive. */
    async open() {
      if (isOpen) return;
      isOpen = true;
      const sqs = runtime.awsClient("sqs", SQSClient, { useQueueUrlAsEndpoint: false });
      for (const [name, queue] of Object.entries(settings.queues)) {
        const spec = { ...QUEUES[name], maxConcurrency: maxWorkers(name, options.workerConcurrency) };
        void poll({ sqs, queue, spec, invoke, stopping: stopping.signal, onError: onFault });
      }
      await runtime.vault.unlock();
      await registerApiKey(await Organisation.first(runtime), API_KEY, { name: "Benchmark", createdBy: "operator" });
    },

    /** Invokes what AWS's schedule would in this minute. */
    tick: () => invoke("jobs", { scheduledTime: isoTime(windowStart(clock.now(), MINUTE)) }),

    /** Runs only these scheduled tasks, and waits for the work that they cause. */
    async run(...tasks: TaskName[]) {
      await invoke("jobs", { tasks });
      await settled();
    },

    async hasUncountedSlices() {
      const partitions = dueKeys(runtime, "metrics", Number.MAX_SAFE_INTEGER, 1);
      return (await Promise.all(partitions.map((keys) => keys.next()))).some(({ done }) => !done);
    },

    [Symbol.asyncDispose]: () => cleanUp.disposeAsync(),
  };
  return deployment;
}
