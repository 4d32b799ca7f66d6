/** The races of accepting an event in one write, each as its users would meet it. */

import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../functions/core/platform/clock.ts";
import { startWithJobsByHand } from "../metrics/jobs-by-hand.ts";
import { startGateway } from "../support/gateway.ts";
import { marksSlice, raisesVersion, writesEvent } from "../support/inspector.ts";
import { failing, holding, losingWakeUps } from "../support/interceptors.ts";
import { startReceiver } from "../support/receiver.ts";
import { range } from "../support/samples.ts";

test("if the slice cannot be marked, the sender is refused and no event is stored", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { source } = await gateway.wire();
  gateway.interceptors.push(failing(marksSlice));
  expect((await gateway.ingest(source)).status).toBe(503);
  expect(await gateway.all("/events")).toEqual([]);
});

test.for([
  { failures: 0, status: 200 },
  { failures: 1, status: 200 },
  { failures: 2, status: 503 },
])(
  "an event whose write outlasts its mark gets $status if marking again fails $failures times",
  async ({ failures, status }) => {
    const gateway = await startGateway({ expectFaults: status === 503 });
    const { source, receiver } = await gateway.wire();
    const write = holding(writesEvent);
    gateway.interceptors.push(write.interceptor, losingWakeUps);
    const answer = gateway.ingest(source);
    await write.reached;
    gateway.clock.advance(MINUTE);
    await expect.poll(gateway.stored.marks).toEqual([]);

    gateway.interceptors.push(failing(marksSlice, failures));
    write.release();
    expect((await answer).status).toBe(status);
    // Its wake-up is lost, so only a mark leads back to it.
    await gateway.sweep();
    if (status === 200) await receiver.received(1);
    expect(await gateway.all("/events")).toHaveLength(1);
  },
);

test("an event whose write lands late and then times out is still delivered, although its sender got 503", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { source, receiver } = await gateway.wire();
  const write = holding(writesEvent);
  gateway.interceptors.push(write.interceptor, async (call, proceed) => {
    const output = await proceed();
    return writesEvent(call) ? Promise.reject(new Error("Timed out")) : output;
  });
  const answer = gateway.ingest(source);
  await write.reached;
  gateway.clock.advance(MINUTE);
  await expect.poll(gateway.stored.marks).toEqual([]);
  write.release();
  expect((await answer).status).toBe(503);
  await gateway.sweep();
  await receiver.received(1);
});

test("if the API dies between a change and its version, ingest and workers use the old settings for a minute at most", async () => {
  const gateway = await startGateway({ expectFaults: true });
  gateway.clock.freeze();
  const { source, connection, receiver } = await gateway.wire();
  const moved = await startReceiver();
  const { id: destination_id } = await gateway.destination(moved.url);
  const deliver = async (body: string) => gateway.delivery(await gateway.send(source, body), { status: "succeeded" });
  // Every instance has cached them by then.
  for (const _ of range(3)) await deliver("warm");

  gateway.interceptors.push(failing(raisesVersion));
  const changes = [
    await gateway.call("PATCH", `/connections/${connection.id}`, { destination_id }),
    await gateway.call("PATCH", `/sources/${source.id}`, { dedupe: { window: 60 } }),
  ];
  expect(changes).toMatchObject([{ status: 503 }, { status: 503 }]);
  for (const _ of range(2)) await deliver("stale");
  expect(receiver.texts().slice(3)).toEqual(["stale", "stale"]);

  gateway.clock.advance(MINUTE);
  await deliver("fresh");
  expect(moved.texts()).toEqual(["fresh"]);
  expect(await gateway.event(await gateway.send(source, "fresh"))).toMatchObject({ duplicate: true });
});

test("a laptop that wakes after a month delivers what it owed, even if pruning comes first", async () => {
  const { gateway, jobs } = await startWithJobsByHand();
  const wired = [
    await gateway.wire(),
    await gateway.wire({ source: { dedupe: { window: 60 } }, connection: { ordering: {} } }),
  ];
  // Too large for the table, so pruning must spare the bucket's object too.
  const body = crypto.getRandomValues(Buffer.alloc(10_000));
  gateway.interceptors.push(losingWakeUps);
  const ids = await Promise.all(wired.map(({ source }) => gateway.send(source, body)));
  const prune = async () => {
    await jobs().startPruning();
    await jobs().work();
    return gateway.all("/events");
  };

  gateway.clock.advance(33 * DAY);
  expect(await prune()).toMatchObject([{ status: "pending" }, { status: "pending" }]);
  await gateway.sweep();
  for (const id of ids) await gateway.delivery(id, { status: "succeeded" });
  await gateway.settled();

  expect(await prune()).toEqual([]);
  await gateway.sweep();
  await gateway.settled();
  expect(wired.map(({ receiver }) => receiver.requests.map((request) => request.body.equals(body)))).toEqual([
    [true],
    [true],
  ]);
});

test("pruning finds an event whose sender was refused after its mark had gone, and has it adopted", async () => {
  const { gateway, jobs, rollUpAll } = await startWithJobsByHand({ expectFaults: true });
  const { source, receiver } = await gateway.wire();
  const write = holding(writesEvent);
  gateway.interceptors.push(write.interceptor, losingWakeUps);
  const answer = gateway.ingest(source);
  await write.reached;
  await rollUpAll();
  gateway.interceptors.push(failing(marksSlice, 2));
  write.release();
  expect((await answer).status).toBe(503);
  expect(await gateway.stored.marks()).toEqual([]);

  gateway.clock.advance(31 * DAY);
  await jobs().startPruning();
  await jobs().work();
  await gateway.sweep();
  await receiver.received(1);
});

test("a pause that failed before its version applies at once when it is repeated", async () => {
  const gateway = await startGateway({ expectFaults: true });
  gateway.clock.freeze();
  const { source, connection, receiver } = await gateway.wire();
  for (const _ of range(3)) await gateway.delivery(await gateway.send(source), { status: "succeeded" });
  gateway.interceptors.push(failing(raisesVersion));
  expect((await gateway.call("PATCH", `/connections/${connection.id}`, { status: "paused" })).status).toBe(503);
  gateway.interceptors.pop();
  await gateway.setStatus(connection, "paused");

  await gateway.send(source);
  await expect.poll(gateway.stored.parked).toHaveLength(1);
  expect(receiver.requests).toHaveLength(3);
});
