import { expect, test } from "vitest";
import { startCountingReceiver } from "../support/counting-receiver.ts";
import { startGateway } from "../support/gateway.ts";
import { renewsLease, takesPermit, touchesThrottle } from "../support/inspector.ts";
import { inParallel, range } from "../support/samples.ts";

async function limited(max_concurrency: number, options = {}) {
  const gateway = await startGateway(options);
  const receiver = await startCountingReceiver();
  const destination = await gateway.destination(receiver.url, { max_concurrency, timeout_seconds: 30 });
  async function connect(fields = {}) {
    const source = await gateway.source();
    return { source, connection: await gateway.connect(source, destination, fields) };
  }
  return { gateway, receiver, destination, connect };
}

test("one limit covers plain, ordered and transformed events, a replay and both kinds of drain", async () => {
  const { gateway, receiver, connect } = await limited(3);
  const replayed = await connect();
  receiver.answerAll(30);
  await inParallel(6, () => gateway.send(replayed.source));
  const [inOrder, parallel] = [await connect({ status: "paused" }), await connect({ status: "paused" })];
  for (const n of range(6)) for (const { source } of [inOrder, parallel]) await gateway.send(source, { n });
  const live = [
    await connect(),
    await connect({ ordering: { key: "key" } }),
    await connect({ transformation: "function transform(request) { return request }" }),
  ];
  await expect.poll(gateway.stored.succeeded).toHaveLength(6);

  await Promise.all([
    gateway.post("/events/bulk_replay", { connection_id: replayed.connection.id }),
    gateway.setStatus(inOrder.connection, "active"),
    gateway.post(`/connections/${parallel.connection.id}/activation`, { in_order: false }),
    inParallel(18, (n) => gateway.send(live[n % 3].source, { key: n % 2 })),
  ]);
  await gateway.settled();
  expect(receiver.requests).toHaveLength(42);
  expect(receiver.most()).toBeLessThanOrEqual(3);
  expect(gateway.logs.filter(({ error_code }) => error_code)).toEqual([]);
});

test("a backlog waits without polling or attempts, leaves oldest first, and follows a raised limit", async () => {
  const { gateway, receiver, destination, connect } = await limited(2);
  const { source } = await connect();
  gateway.clock.freeze();
  for (const n of range(8)) {
    gateway.clock.advance(1);
    await gateway.send(source, String(n));
    if (n < 2) await receiver.hasOpen(n + 1);
  }
  await expect.poll(gateway.stored.waitingInLane).toHaveLength(6);
  // Only a permit that comes back wakes it before then.
  await expect.poll(() => gateway.stored.lanesAsleepPast(gateway.clock.now() + 30_000)).toHaveLength(1);

  await receiver.answer(200, 1);
  expect((await receiver.received(3))[2]).toMatchObject({ text: "2", headers: { "x-hookrail-attempt": "1" } });
  await gateway.patch(`/destinations/${destination.id}`, { max_concurrency: 5 });
  // The lane is at work, and hears of the change when it next renews its lease.
  gateway.clock.advance(4000);
  await receiver.hasOpen(5);
  expect(receiver.texts().sort()).toEqual(range(6).map(String));
  receiver.answerAll();
  await gateway.settled();
  expect([receiver.requests.length, receiver.most()]).toEqual([8, 5]);
});

test("with a limit of one, a resumed backlog and new events take turns", async () => {
  const { gateway, receiver, connect } = await limited(1);
  const [held, live] = [await connect({ status: "paused" }), await connect()];
  for (const n of range(3)) await gateway.send(held.source, `held ${n}`);
  await gateway.setStatus(held.connection, "active");
  await receiver.hasOpen(1);
  for (const n of range(3)) await gateway.send(live.source, `new ${n}`);
  for (const count of range(5)) {
    await expect.poll(gateway.stored.lanesInLine).toHaveLength(1);
    await receiver.answer();
    await receiver.received(count + 2);
  }
  expect(receiver.texts()).toEqual(["held 0", "new 0", "held 1", "new 1", "held 2", "new 2"]);
  expect(receiver.most()).toBe(1);
});

test("a lane that is paused while it waits keeps no permit from the others", async () => {
  const { gateway, receiver, connect } = await limited(1);
  const [held, live] = [await connect({ status: "paused" }), await connect()];
  await gateway.send(held.source, "held");
  await gateway.send(live.source, "first");
  await receiver.hasOpen(1);
  gateway.clock.freeze();
  await gateway.setStatus(held.connection, "active");
  await expect.poll(gateway.stored.lanesInLine).toHaveLength(1);
  await gateway.setStatus(held.connection, "paused");
  await expect.poll(gateway.stored.lanesInLine).toEqual([]);
  receiver.answerAll();
  await gateway.delivery(await gateway.send(live.source, "second"), { status: "succeeded" });
  expect(receiver.texts()).toEqual(["first", "second"]);
});

test.for(["its transform", "hand"])("nor does a lane whose last delivery is cancelled by %s", async (by) => {
  const { gateway, receiver, connect } = await limited(1);
  const transformation = by === "hand" ? undefined : "function transform() { return { cancel: true } }";
  const [held, live] = [await connect({ status: "paused", transformation }), await connect()];
  const cancelled = await gateway.send(held.source);
  await gateway.delivery(cancelled, { status: "held" });
  await gateway.send(live.source, "first");
  await receiver.hasOpen(1);
  gateway.clock.freeze();
  await gateway.setStatus(held.connection, "active");
  await expect.poll(gateway.stored.lanesInLine).toHaveLength(1);
  if (by === "hand") await gateway.post(`/events/${cancelled}/cancellations`, { connection_id: held.connection.id });
  receiver.answerAll();
  await gateway.delivery(cancelled, { status: "cancelled", attempts: 0 });
  await expect.poll(gateway.stored.lanesInLine).toEqual([]);
  await gateway.delivery(await gateway.send(live.source, "second"), { status: "succeeded" });
});

test("a request that a crash cut off counts until its timeout has passed", async () => {
  const { gateway, receiver, connect } = await limited(1, { sweeper: true });
  const { source } = await connect();
  await gateway.send(source, "cut off");
  await receiver.hasOpen(1);
  gateway.clock.freeze();
  await gateway.restart();
  await gateway.send(source, "next");

  // Its lease is over, and the receiver may still be at work.
  gateway.clock.advance(29_000);
  await gateway.sweep();
  await expect.poll(gateway.stored.waitingInLane).toHaveLength(2);
  await expect.poll(gateway.stored.leased).toEqual([]);
  expect(receiver.requests).toHaveLength(1);

  receiver.answerAll();
  gateway.clock.advance(15_000);
  await receiver.received(3);
  expect(receiver.texts()).toEqual(["cut off", "cut off", "next"]);
  expect(receiver.most()).toBe(1);
});

test("a stalled worker's open request still counts, and a permit that is too old to cover one is not used", async () => {
  const { gateway, receiver, connect } = await limited(1);
  const { source } = await connect();
  const stall = Promise.withResolvers<void>();
  let permits = 0;
  gateway.clock.freeze();
  gateway.interceptors.push(async (call, proceed) => {
    if (renewsLease(call) && receiver.open.length > 0) await stall.promise;
    const reply = await proceed();
    if (takesPermit(call) && ++permits === 1) gateway.clock.advance(7000);
    return reply;
  });
  const id = await gateway.send(source, "stalled");
  await receiver.hasOpen(1);
  expect(permits).toBe(2);

  gateway.clock.advance(25_000);
  await gateway.send(source, "next");
  // Another worker takes the lane over, and finds no permit.
  await expect.poll(() => gateway.sweep().then(gateway.stored.lanesInLine)).toHaveLength(1);
  expect(receiver.requests).toHaveLength(1);
  stall.resolve();
  receiver.answerAll();
  gateway.clock.thaw();
  await gateway.sweep();
  await gateway.delivery(id, { status: "succeeded", attempts: 1 });
  await expect.poll(receiver.texts).toContain("next");
  expect(receiver.most()).toBe(1);
});

test("the setting is checked and can be removed, and a destination without it never touches a throttle", async () => {
  const gateway = await startGateway();
  const { source, destination } = await gateway.wire({ destination: { max_concurrency: " 7 " } });
  const path = `/destinations/${destination.id}`;
  expect(destination).toMatchObject({ max_concurrency: 7, held_until: null });
  for (const max_concurrency of [0, -1, 1.5, 101, "many"]) {
    const { status, body } = await gateway.call("PATCH", path, { max_concurrency });
    expect([status, Object.keys(body.error.fields)]).toEqual([422, ["max_concurrency"]]);
  }
  expect((await gateway.patch(path, destination)).destination.updated_at).toBe(destination.updated_at);
  expect((await gateway.patch(path, { max_concurrency: null })).destination.max_concurrency).toBeNull();
  await gateway.settled();

  const calls = [];
  gateway.interceptors.push((call, proceed) => proceed().finally(() => calls.push(call)));
  await gateway.delivery(await gateway.send(source), { status: "succeeded" });
  expect(calls.filter(touchesThrottle)).toEqual([]);
});
