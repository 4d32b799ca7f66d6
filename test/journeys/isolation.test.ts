/** The clock is frozen and no hanging request ends, so whoever is served did not wait for one. */

import { expect, test } from "vitest";
import { createHandler } from "../../functions/deliver/handler.ts";
import { lambdaContext } from "../../lib/local/invoke.ts";
import { startGateway } from "../support/gateway.ts";
import { hanging } from "../support/interceptors.ts";
import { startReceiver } from "../support/receiver.ts";
import { IS_FULL_SIZE, inParallel } from "../support/samples.ts";

const PATIENT = { timeout_seconds: 30 };

const timeouts = ({ logs }) => logs.filter(({ error_code }) => error_code === "timeout");

async function neighbours(gateway) {
  const wired = [
    await gateway.wire(),
    await gateway.wire({ destination: { rate_limit: 100 } }),
    await gateway.wire({ connection: { ordering: {} } }),
    await gateway.wire({ connection: { transformation: "function transform(request) { return request }" } }),
  ];
  return async () => {
    await Promise.all(wired.flatMap(({ source }) => [gateway.send(source), gateway.send(source)]));
    for (const { receiver } of wired) await receiver.received(2);
    expect(timeouts(gateway)).toEqual([]);
  };
}

const CROWDS = [
  { destinations: 1, events: 450, size: 10, most: 400 },
  { destinations: 100, events: 4, size: 10, most: 400 },
  { destinations: 1, events: 26, size: 3 * 1024 * 1024, most: 18 },
];

test.for(IS_FULL_SIZE ? CROWDS : CROWDS.slice(0, 1))(
  "$destinations hanging destinations with $events events of $size bytes keep at most $most open, and stop nobody",
  async ({ destinations, events, size, most }) => {
    const gateway = await startGateway();
    const answer = Promise.withResolvers();
    const receiver = await startReceiver(() => answer.promise);
    const source = await gateway.source();
    await inParallel(destinations, async () =>
      gateway.connect(source, await gateway.destination(receiver.url, PATIENT)),
    );
    const expectServed = await neighbours(gateway);
    gateway.clock.freeze();
    await inParallel(events, () => gateway.send(source, "x".repeat(size)));
    await receiver.received(10);

    await expectServed();
    expect(receiver.requests.length).toBeLessThanOrEqual(most);
    answer.resolve(200);
    await receiver.received(destinations * events);
  },
);

test("a bulk job waits while the queue has a backlog", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 60 } });
  const { source, connection, receiver } = await gateway.wire();
  await inParallel(180, () => gateway.send(source));
  await gateway.settled();

  const workers = Promise.withResolvers();
  let looks = 0;
  gateway.interceptors.push(async ({ user, command }, proceed) => {
    if (user === "deliver") await workers.promise;
    if (user === "jobs" && command === "GetQueueAttributes") looks++;
    return proceed();
  });
  gateway.clock.freeze();
  const { job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  await expect.poll(() => looks).toBeGreaterThan(3);
  expect(await gateway.all("/events?status=pending")).toHaveLength(80);

  workers.resolve();
  await receiver.received(360);
  await expect
    .poll(async () => (await gateway.get(`/jobs/${job.id}`)).job)
    .toMatchObject({ state: "done", enqueued: 180 });
});

test("a bulk job also waits for a backlog of heavy deliveries", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 30 } });
  const { source, connection } = await gateway.wire();
  await inParallel(60, () => gateway.send(source));
  await gateway.settled();
  let looks = 0;
  gateway.interceptors.push(({ command, input }, proceed) =>
    command === "GetQueueAttributes" && input.QueueUrl.endsWith("jobs") && ++looks < 4
      ? Promise.resolve({ Attributes: { ApproximateNumberOfMessages: "500" } })
      : proceed(),
  );
  const { job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  await expect.poll(async () => (await gateway.get(`/jobs/${job.id}`)).job.state).toBe("done");
  expect(looks).toBe(4);
});

test("a worker near the end of its time passes on what is slow, and goes on serving the rest", async () => {
  // The host's own workers never get a message, so that the one below is alone.
  const stall = hanging(({ command, input }) => command === "ReceiveMessage" && input.WaitTimeSeconds > 1);
  const gateway = await startGateway({ interceptors: [stall] });
  const answer = Promise.withResolvers();
  const slow = await gateway.wire({ destination: PATIENT, respond: () => answer.promise });
  const healthy = await gateway.wire();
  const { runtime } = gateway.host;
  await gateway.send(slow.source);
  const Records = (await runtime.queues.receive("deliveries", 1)).map(({ id, body }) => ({
    messageId: id,
    body,
    eventSourceARN: runtime.settings.queues.deliveries.arn,
  }));
  const context = { ...lambdaContext("deliver"), getRemainingTimeInMillis: () => 100_000 };
  const invocation = createHandler(runtime)({ Records } as never, context);
  await slow.receiver.received(1);

  await gateway.send(slow.source);
  await gateway.delivery(await gateway.send(healthy.source), { status: "succeeded" });
  await expect.poll(gateway.stored.parked).toHaveLength(1);
  answer.resolve(200);
  expect(await invocation).toEqual({ batchItemFailures: [] });
  expect(slow.receiver.requests).toHaveLength(1);
});
