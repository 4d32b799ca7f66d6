/** SQS and S3 on loopback and on disk. */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { Server } from "node:http";
import { startFauxqs } from "fauxqs";
import { QUEUE_NAMES } from "../../functions/core/queues/names.ts";
import type { Settings } from "../../functions/core/runtime/settings.ts";
import { QUEUES } from "../topology.ts";
import { type Listening, LOOPBACK } from "./listen.ts";

export const BUCKET_NAME = "hookrail";
export const REGION = "us-east-1";

interface Fastify {
  server: Server;
  listen(options: object): Promise<string>;
}

export async function startQueuesAndBucket(
  dataDir: string,
): Promise<Listening & { queues: Settings["queues"]; deadLetterArn: string }> {
  // fauxqs has no authentication and no way to choose its address, and would listen on every interface.
  let server: Server | undefined;
  const confine = (message: unknown): void => {
    const { fastify } = message as { fastify: Fastify };
    const listen = fastify.listen.bind(fastify);
    fastify.listen = (options) => listen({ ...options, host: LOOPBACK });
    server = fastify.server;
  };
  subscribe("fastify.initialization", confine);
  const starting = startFauxqs({ port: 0, logger: false, defaultRegion: REGION, dataDir });
  unsubscribe("fastify.initialization", confine);
  const fauxqs = await starting;
  if (!server) {
    await fauxqs.stop();
    throw new Error("fauxqs could not be confined to loopback");
  }

  function ensureQueue(name: string, attributes: Record<string, string>): { url: string; arn: string } {
    const existing = fauxqs.inspectQueue(name);
    if (existing) return { url: existing.url, arn: existing.arn };
    const { queueUrl: url, queueArn: arn } = fauxqs.createQueue(name, { attributes });
    return { url, arn };
  }

  const queues = QUEUE_NAMES.map((name) => {
    const { fifo, visibilitySeconds, maxReceiveCount } = QUEUES[name];
    const [suffix, type] = fifo ? [".fifo", { FifoQueue: "true" }] : ["", undefined];
    const deadLetterTargetArn = ensureQueue(`${name}-dead${suffix}`, { ...type }).arn;
    const RedrivePolicy = JSON.stringify({ deadLetterTargetArn, maxReceiveCount });
    return [name, ensureQueue(name + suffix, { ...type, RedrivePolicy, VisibilityTimeout: String(visibilitySeconds) })];
  });
  fauxqs.createBucket(BUCKET_NAME);

  return {
    port: fauxqs.port,
    queues: Object.fromEntries(queues),
    deadLetterArn: ensureQueue("schedules-dead", {}).arn,
    async stop() {
      const stopped = fauxqs.stop();
      server?.closeAllConnections();
      await stopped;
    },
  };
}
