/**
 * The one place that decides whether a queue message is acknowledged: it is, unless its work threw.
 *
 * Workers are capped because a new account's Lambda quota is small, which would let a few hanging
 * requests occupy all of them. So a worker that has waited a while keeps taking messages from its queue
 * until its work ends. It is being paid for anyway.
 */
import { setTimeout } from "node:timers/promises";
import type { Context, SQSBatchResponse, SQSEvent } from "aws-lambda";
import { SECOND } from "../runtime/clock.ts";
import { bestEffort, type Runtime, reportFault } from "../runtime/runtime.ts";
import type { Key } from "../store/item.ts";
import { QUEUE_NAMES, type QueueName } from "./names.ts";

/** An attempt that is still open after this long marks its destination as slow. */
export const SLOW_AFTER = 2 * SECOND;

/** The longest that work on one message can take: a lane's turn, then one attempt at the longest timeout. */
const LONGEST_WORK = 75 * SECOND;

/** Bounds the sockets and memory of one worker. */
const MAX_OPEN_MESSAGES = 100;

export type Work = (key: Key) => Promise<void>;

export async function consume(
  runtime: Runtime,
  event: SQSEvent,
  context: Context,
  work: Work,
): Promise<SQSBatchResponse> {
  const queue = QUEUE_NAMES.find((name) => runtime.settings.queues[name].arn === event.Records[0]?.eventSourceARN);
  if (!queue) throw new Error("The batch comes from an unknown queue");

  // Equal hints share one run and one verdict, which also keeps a FIFO group's messages together.
  const bodies = [...new Set(event.Records.map(({ body }) => body))];
  const runs = bodies.map((body) => succeeds(runtime, body, work));
  await serveWhileWaiting(runtime, queue, context, runs, work);

  const verdicts = await Promise.all(runs);
  const failed = event.Records.filter(({ body }) => !verdicts[bodies.indexOf(body)]);
  return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
}

async function succeeds(runtime: Runtime, body: string, work: Work): Promise<boolean> {
  try {
    await work(JSON.parse(body));
    return true;
  } catch (error) {
    reportFault(runtime, error, { hint: body });
    return false;
  }
}

async function serveWhileWaiting(
  runtime: Runtime,
  queue: QueueName,
  context: Context,
  runs: Promise<unknown>[],
  work: Work,
): Promise<void> {
  const open = new Set<Promise<unknown>>();
  const track = (run: Promise<unknown>): void => {
    open.add(run);
    void run.finally(() => open.delete(run));
  };
  runs.forEach(track);

  // The margin lets slow destinations be marked first, so that their messages are diverted and not attempted.
  const patience = new AbortController();
  await Promise.race([Promise.all(runs), setTimeout(SLOW_AFTER + 300, null, patience).catch(() => null)]);
  patience.abort();

  try {
    while (open.size > 0 && context.getRemainingTimeInMillis() > LONGEST_WORK) {
      if (open.size >= MAX_OPEN_MESSAGES) {
        await Promise.race(open);
        continue;
      }
      for (const message of await runtime.queues.receive(queue, 1)) {
        const run = succeeds(runtime, message.body, work);
        track(run.then((ok) => (ok ? bestEffort(runtime, runtime.queues.acknowledge(queue, message)) : undefined)));
      }
    }
  } catch (error) {
    reportFault(runtime, error, { queue });
  }
  await Promise.all(open);
}
