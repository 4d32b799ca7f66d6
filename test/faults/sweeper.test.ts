import { SQSClient } from "@aws-sdk/client-sqs";
import { mockClient } from "aws-sdk-client-mock";
import { expect, onTestFinished, test } from "vitest";
import { partitionOf } from "../../functions/core/events/keys.ts";
import { startGateway } from "../support/gateway.ts";
import { holding, losingWakeUps } from "../support/interceptors.ts";
import { IS_FULL_SIZE, inParallel, range, retries } from "../support/samples.ts";

/** Keeps the deliver workers from starting until the returned function is called. */
function holdWorkers(gateway) {
  const { interceptor, release } = holding(({ user }) => user === "deliver");
  gateway.interceptors.push(interceptor);
  return release;
}

/** The returned function gives the messages that anyone but ingest has sent to the queue since. */
function recordSent(gateway, queue: string) {
  const bodies = [];
  gateway.interceptors.unshift(({ user, command, input }, proceed) => {
    const isWanted =
      command.startsWith("SendMessage") && input.QueueUrl === gateway.host.runtime.settings.queues[queue].url;
    if (isWanted && user !== "ingest") bodies.push(...(input.Entries ?? [input]).map(({ MessageBody }) => MessageBody));
    return proceed();
  });
  return () => bodies;
}

const greatestLateness = ({ metrics }) =>
  Math.max(...metrics.flatMap(({ name, value }) => (name === "OverdueSeconds" ? value : [])));

test("purging every queue loses nothing, and 40 seconds are enough", async () => {
  const gateway = await startGateway({ sweeper: true });
  const wired = [await gateway.wire(), await gateway.wire({ connection: { ordering: {} } })];
  // So there is one sweep after the restart, and it meets empty queues, however long the sending takes.
  gateway.clock.freeze();
  holdWorkers(gateway);
  const count = IS_FULL_SIZE ? 200 : 30;
  await inParallel(count, (n) => gateway.send(wired[n % 2].source, String(n)));
  await gateway.purgeQueues();
  await gateway.restart(() => {
    gateway.interceptors.pop();
    gateway.clock.advance(15_000);
  });

  await gateway.settled();
  expect(wired.flatMap(({ receiver }) => receiver.texts().map(Number)).sort((a, b) => a - b)).toEqual(range(count));
});

test("while SQS refuses every message, ingest still answers 200 and the event is delivered afterwards", async () => {
  const gateway = await startGateway({ expectFaults: true, sweeper: true });
  const { source } = await gateway.wire();
  const sqs = mockClient(SQSClient);
  onTestFinished(() => sqs.restore());
  sqs.rejects({ name: "ServiceUnavailable", message: "SQS is down" });
  const id = await gateway.send(source);
  sqs.restore();

  gateway.clock.advance(15_000);
  await gateway.delivery(id, { status: "succeeded" });
});

test("during a backlog of retries the sweeper does not multiply messages, and reports how late the work is", async () => {
  const gateway = await startGateway();
  gateway.clock.freeze();
  const { source, receiver } = await gateway.wire({ respond: () => 500, connection: retries(2, 60) });
  await inParallel(200, () => gateway.send(source));
  await expect.poll(() => gateway.all("/deliveries?outcome=failed")).toHaveLength(200);
  await expect.poll(gateway.stored.leased).toEqual([]);
  receiver.respond = () => 200;
  const release = holdWorkers(gateway);
  const { queues } = gateway.host.runtime;
  const sent = recordSent(gateway, "deliveries");
  gateway.clock.advance(70_000);
  await expect.poll(() => queues.depth("deliveries")).toBeGreaterThan(100);

  for (const _ of range(5)) {
    gateway.clock.advance(60_000);
    await gateway.sweep();
  }
  expect(greatestLateness(gateway)).toBeGreaterThanOrEqual(290);
  expect(sent()).toEqual([]);
  // The longest overdue go round the backlog, but only while that way is clear.
  expect(await queues.depth("lanes")).toBeLessThanOrEqual(100);
  release();
  await gateway.settled();
  expect(receiver.requests).toHaveLength(400);
});

test("a backlog of first attempts is not taken for lost messages, and its lateness is reported", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire();
  const release = holdWorkers(gateway);
  await inParallel(200, () => gateway.send(source));
  const sent = recordSent(gateway, "deliveries");

  for (const _ of range(5)) {
    gateway.clock.advance(60_000);
    await gateway.sweep();
  }
  expect(sent()).toEqual([]);
  expect(greatestLateness(gateway)).toBeGreaterThanOrEqual(290);
  release();
  await gateway.settled();
  expect(receiver.requests).toHaveLength(200);
});

test("during a backlog, a lost wake-up is sent again once a later event has overtaken it, or after 15 minutes", async () => {
  const gateway = await startGateway();
  gateway.clock.freeze();
  const { source, receiver } = await gateway.wire();
  async function sendUnannounced() {
    gateway.interceptors.push(losingWakeUps);
    return gateway.send(source).finally(() => gateway.interceptors.pop());
  }
  const overtaken = await sendUnannounced();
  gateway.clock.advance(1);
  // Events are compared within their partition of the log.
  for (let later = ""; !later || partitionOf(later) !== partitionOf(overtaken); ) {
    later = await gateway.send(source);
    await gateway.delivery(later, { status: "succeeded" });
  }
  gateway.clock.advance(60_000);
  const alone = await sendUnannounced();

  gateway.clock.advance(10 * 60_000);
  const release = holdWorkers(gateway);
  await inParallel(150, () => gateway.send(source));
  const sent = recordSent(gateway, "deliveries");
  await gateway.sweep();
  expect(sent()).toEqual([expect.stringContaining(overtaken)]);
  gateway.clock.advance(6 * 60_000);
  await gateway.sweep();
  expect(sent().slice(1)).toHaveLength(2);
  expect(sent().join()).toContain(alone);

  release();
  await gateway.settled();
  const ids = receiver.requests.map(({ headers }) => headers["x-hookrail-event-id"]);
  expect(ids.filter((id) => [overtaken, alone].includes(id)).sort()).toEqual([overtaken, alone]);
});
