import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { entersLane, writesDelivery } from "../support/inspector.ts";
import { startReceiver } from "../support/receiver.ts";
import { IS_FULL_SIZE, inParallel, range, retries } from "../support/samples.ts";

/** The documented page holds 200 events. */
const PAGE = IS_FULL_SIZE ? 200 : 10;
const PAGED = IS_FULL_SIZE ? {} : { pageSizes: { bulk: PAGE } };

/** A source with `count` stored events, and only then a connection. */
async function backfill(gateway, count: number, connection = {}) {
  const source = await gateway.source();
  const ids = await inParallel(count, (n) => gateway.send(source, String(n)));
  const receiver = await startReceiver();
  return {
    ids,
    receiver,
    connection: await gateway.connect(source, await gateway.destination(receiver.url), connection),
  };
}

test("a replay sends finished events again under a new id, and skips the unfinished and the unmatched", async () => {
  const gateway = await startGateway();
  const { source, connection, receiver } = await gateway.wire({
    connection: { routing_rule: { body: { wanted: true } }, ...retries(2, 600) },
    respond: ({ text }) => (text.includes("waits") ? 500 : 200),
  });
  const done = await gateway.send(source, { wanted: true });
  await gateway.delivery(await gateway.send(source, { wanted: true, waits: true }), { attempts: 1 });
  await gateway.send(source, { wanted: false });
  await gateway.send(await gateway.source(), { wanted: true });
  await gateway.delivery(done, { status: "succeeded" });

  const replay = await gateway.call("POST", "/events/bulk_replay", { connection_id: connection.id });
  expect(replay).toMatchObject({ status: 202, body: { enqueued: 1, job: { state: "done" } } });
  await gateway.delivery(done, { status: "succeeded", attempts: 2 });
  const [first, again] = receiver.requests.filter(({ headers }) => headers["x-hookrail-event-id"] === done);
  expect(again.headers).toMatchObject({ "x-hookrail-replay": "true", "x-hookrail-attempt": "2" });
  expect(again.headers["webhook-id"]).not.toBe(first.headers["webhook-id"]);
  expect((await gateway.attempts(done)).map((attempt) => attempt.replay)).toEqual([false, true]);

  await gateway.setStatus(connection, "paused");
  const refused = await gateway.call("POST", "/events/bulk_replay", { connection_id: connection.id });
  expect([refused.status, refused.body.error.code]).toEqual([422, "connection_not_active"]);
});

test("a bulk retry takes the failed deliveries of the filtered events, on active connections only", async () => {
  const gateway = await startGateway();
  const { source, connection, receiver } = await gateway.wire({ connection: retries(1), respond: () => 500 });
  const paused = await gateway.connect(source, await gateway.destination(receiver.url), retries(1));
  const ids = await inParallel(6, (n) => gateway.send(source, n < 4 ? "Wanted" : "other"));
  await gateway.settled();
  await gateway.setStatus(paused, "paused");
  receiver.respond = () => 200;

  expect(await gateway.post("/events/bulk_retry", { q: "wANTED", status: "failed" })).toMatchObject({ enqueued: 4 });
  await gateway.settled();
  const retried = await gateway.all(`/events?on_connection=${connection.id}&delivery_status=succeeded`);
  expect(retried.map(({ id }) => id).sort()).toEqual(ids.slice(0, 4).sort());
  expect(receiver.requests).toHaveLength(16);
});

test("a whole page of events finishes within the call, oldest first on an ordered connection", async () => {
  const gateway = await startGateway(PAGED);
  const { ids, connection, receiver } = await backfill(gateway, PAGE, { ordering: {} });
  // On a slow machine the call would outlast its page's lease, and the jobs function would take the job over.
  gateway.clock.freeze();
  const replay = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  gateway.clock.thaw();
  expect(replay).toMatchObject({ enqueued: PAGE, job: { state: "done" } });
  await receiver.received(PAGE);
  expect(receiver.requests.map(({ headers }) => headers["x-hookrail-event-id"])).toEqual(ids.toSorted());
});

test("a call that runs out of time answers with its job, which goes on in order", async () => {
  const gateway = await startGateway();
  const { ids, connection, receiver } = await backfill(gateway, 10, { ordering: {} });
  gateway.clock.freeze();
  const answered = Promise.withResolvers();
  gateway.interceptors.push(async (call, proceed) => {
    if (call.user === "deliver") await answered.promise;
    if (call.user === "api" && entersLane(call)) gateway.clock.advance(7000);
    return proceed();
  });
  const { enqueued, job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  expect([enqueued, job.state]).toEqual([3, "running"]);
  answered.resolve();
  await gateway.settled();
  expect((await gateway.get(`/jobs/${job.id}`)).job).toMatchObject({ state: "done", enqueued: 10 });
  expect(receiver.requests.map(({ headers }) => headers["x-hookrail-event-id"])).toEqual(ids.toSorted());
});

test("a replay that fails before an event has its place in line resumes in order", async () => {
  const gateway = await startGateway({ expectFaults: true, sweeper: true });
  const { ids, connection, receiver } = await backfill(gateway, 3, { ordering: {} });
  const [first] = ids.toSorted();
  gateway.interceptors.push(async (call, proceed) => {
    if (call.user === "api" && entersLane(call)) throw new Error("The table is away");
    // Its own wake-up is stuck in a backlog, so only the job can put it in line.
    const Entries = call.input.Entries?.filter(({ MessageBody }) => !MessageBody?.includes(`${first}#`));
    return Entries?.length === 0 ? {} : proceed(Entries && { ...call.input, Entries });
  });
  const { job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id, status: "undelivered" });
  gateway.clock.advance(30_000);
  await receiver.received(3);
  await expect.poll(() => gateway.get(`/jobs/${job.id}`)).toMatchObject({ job: { state: "done", enqueued: 3 } });
  expect(receiver.requests.map(({ headers }) => headers["x-hookrail-event-id"])).toEqual(ids.toSorted());
});

test("a longer job runs on, and can be cancelled", async () => {
  const gateway = await startGateway(PAGED);
  const { connection, receiver } = await backfill(gateway, 2.5 * PAGE);
  const cancelled = Promise.withResolvers();
  gateway.interceptors.push(async ({ user }, proceed) => {
    if (user === "jobs") await cancelled.promise;
    return proceed();
  });
  const { enqueued, job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  expect([enqueued, job.state]).toEqual([PAGE, "running"]);
  await gateway.delete(`/jobs/${job.id}`);
  cancelled.resolve();
  await gateway.settled();
  expect((await gateway.get(`/jobs/${job.id}`)).job).toMatchObject({ state: "cancelled", enqueued: PAGE });
  expect(receiver.requests).toHaveLength(PAGE);
});

test("a replay of many pages survives a crash midway, and skips and doubles none", {
  timeout: 900_000,
}, async () => {
  const gateway = await startGateway({ ...PAGED, sweeper: true });
  const [pages, before] = IS_FULL_SIZE ? [50, 20] : [15, 6];
  const count = pages * PAGE;
  const { ids, connection, receiver } = await backfill(gateway, count);
  // The job hangs in the middle of a page, however fast it runs.
  const midway = Promise.withResolvers<void>();
  let written = 0;
  gateway.interceptors.push((call, proceed) => {
    if (call.user === "deliver" || !writesDelivery(call) || ++written < (before + 0.5) * PAGE) return proceed();
    midway.resolve();
    return new Promise(() => {});
  });
  const { job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  const progress = async () => (await gateway.get(`/jobs/${job.id}`)).job;
  const patiently = { timeout: 600_000, interval: 200 };
  await midway.promise;
  expect(await progress()).toMatchObject({ state: "running", enqueued: before * PAGE });
  await gateway.restart(() => {
    gateway.interceptors.pop();
    gateway.clock.advance(30_000);
  });

  await expect.poll(progress, patiently).toMatchObject({ state: "done", enqueued: count });
  const distinct = (name: string) => new Set(receiver.requests.map(({ headers }) => headers[name]));
  await expect.poll(() => distinct("x-hookrail-event-id").size, patiently).toBe(count);
  expect(distinct("x-hookrail-event-id")).toEqual(new Set(ids));
  expect(distinct("webhook-id").size).toBe(count);
  expect(new Set(receiver.texts().map(Number))).toEqual(new Set(range(count)));
});
