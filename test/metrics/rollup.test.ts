import { randomBytes } from "node:crypto";
import { marshall } from "@aws-sdk/util-dynamodb";
import { expect, test } from "vitest";
import { unstarted } from "../../functions/core/deliveries/transitions.ts";
import { partitionOf } from "../../functions/core/events/keys.ts";
import { DAY, HOUR } from "../../functions/core/platform/clock.ts";
import { API_KEY } from "../support/client.ts";
import { logPartitionReadBy, writesIdentity, writesTally } from "../support/inspector.ts";
import { holding } from "../support/interceptors.ts";
import { IS_FULL_SIZE, inParallel, retries } from "../support/samples.ts";
import { startWithJobsByHand } from "./jobs-by-hand.ts";
import { metricsOf, startOfTomorrow } from "./recount.ts";

test.each(["slice", "hour", "day"])("a slow count of one %s never replaces a later one", async (level) => {
  const { gateway, jobs, rollUpAll } = await startWithJobsByHand();
  startOfTomorrow(gateway);
  const source = await gateway.source();
  await gateway.send(source);
  const hold = holding(writesTally(level));
  const slow = jobs(hold.interceptor).rollup();
  await hold.reached;
  await gateway.send(source);
  await rollUpAll();
  hold.release();
  await slow;
  expect(await metricsOf(gateway, "window=24h")).toMatchObject({ events_received: 2 });
  expect(await metricsOf(gateway, "window=7d")).toMatchObject({ events_received: 2 });
});

test("a change during the last recount of a slice keeps it marked", async () => {
  const { gateway, jobs, rollUpAll } = await startWithJobsByHand();
  const { source, connection } = await gateway.wire();
  const id = await gateway.send(source);
  await gateway.delivery(id, { status: "succeeded" });
  gateway.clock.advance(13_000);
  const hold = holding(writesTally("day"));
  const last = jobs(hold.interceptor).rollup();
  await hold.reached;
  await gateway.post("/events/bulk_replay", { connection_id: connection.id });
  await gateway.delivery(id, { status: "succeeded", attempts: 2 });
  hold.release();
  await last;
  await rollUpAll();
  expect((await metricsOf(gateway)).destinations).toMatchObject([{ attempts: 2 }]);
});

test("neither a backlog nor a fault in one project keeps another waiting, and both are made up for", async () => {
  const { gateway, project, jobs, rollUpAll } = await startWithJobsByHand({ expectFaults: true });
  const source = await gateway.source();
  for (let hour = 0; hour < 30; hour++) {
    await gateway.send(source);
    gateway.clock.advance(HOUR);
  }
  const { id } = (await gateway.post("/projects", { name: "Other" })).project;
  const other = gateway.as({ authorization: `Bearer ${API_KEY}`, "x-hookrail-project": id });
  const otherSource = await other.source();
  const touchesFirst = ({ input }) => JSON.stringify(input).includes(`${project.id}#events`);

  await other.send(otherSource);
  await jobs((call, proceed) => (touchesFirst(call) ? Promise.reject(new Error("broken")) : proceed())).rollup();
  expect(await metricsOf(other)).toMatchObject({ events_received: 1 });
  expect(gateway.logs).toContainEqual(expect.objectContaining({ message: "fault", project_id: project.id }));

  await other.send(otherSource);
  await jobs((call, proceed) => {
    if (writesTally("day")(call)) gateway.clock.advance(5000);
    return proceed();
  }).rollup();
  expect(await metricsOf(other)).toMatchObject({ events_received: 2 });
  expect((await gateway.stored.marks()).length).toBeGreaterThan(20);

  await rollUpAll();
  expect(await metricsOf(gateway)).toMatchObject({ events_received: 30 });
});

test("a change to an event older than every window leaves its day as it was", async () => {
  const { gateway, project, jobs, rollUpAll } = await startWithJobsByHand();
  startOfTomorrow(gateway);
  const { source, connection } = await gateway.wire();
  await gateway.delivery(await gateway.send(source), { status: "succeeded" });
  await gateway.setStatus(connection, "paused");
  const spared = await gateway.send(source);
  await expect.poll(gateway.stored.parked).toHaveLength(1);
  await rollUpAll();
  const before = await gateway.stored.dayTallies();

  gateway.clock.advance(33 * DAY);
  await jobs().startPruning();
  await jobs().work();
  await expect.poll(gateway.stored.tallies).toHaveLength(1);
  await project.slices.mark(spared);
  await rollUpAll();
  expect(await gateway.all("/events")).toHaveLength(1);
  expect(await gateway.stored.dayTallies()).toEqual(before);
});

test.runIf(IS_FULL_SIZE)(
  "with 20,000 connections every tally fits an item, totals stay exact, and the failing connection is kept",
  async () => {
    const { gateway, project, jobs } = await startWithJobsByHand();
    const id = await gateway.send(await gateway.source());
    const targets = Array.from({ length: 20_000 }, () => ({
      connectionId: `con_${randomBytes(16).toString("hex")}`,
      epoch: 0,
    }));
    const deliveries = targets.map((target, n) => ({
      ...unstarted(project.deliveries.key({ ...target, eventId: id }), id, target),
      status: n === 19_999 ? "dead" : "succeeded",
      last: { ok: n !== 19_999 },
      latency: { [`dst_${randomBytes(8).toString("hex")}`]: { [n % 150]: 1 } },
    }));
    // Added to the reply, which is far quicker than writing them.
    await jobs(async ({ command }, proceed) => {
      const reply = await proceed();
      if (command !== "Query" || reply.Items[0]?.sk.S !== id) return reply;
      return { Items: [...reply.Items, ...deliveries.map((each) => marshall(each, { removeUndefinedValues: true }))] };
    }).rollup();

    for (const { tally } of await gateway.stored.tallies()) expect(tally.length).toBeLessThan(200_000);
    const metrics = await metricsOf(gateway);
    expect(metrics).toMatchObject({ events_received: 1, delivered: 19_999, failed: 1, truncated: true });
    expect(metrics.connections[0]).toMatchObject({ connection_id: deliveries[19_999].connectionId, failed: 1 });
  },
);

test("a late retry in a busy slice has only its own partition of the log counted again", async () => {
  const { gateway, jobs, rollUpAll } = await startWithJobsByHand();
  gateway.clock.freeze();
  const { source, connection, receiver } = await gateway.wire({ respond: () => 500, connection: retries(1) });
  const id = await gateway.send(source);
  await gateway.delivery(id, { status: "dead" });
  const unconnected = await gateway.source();
  await inParallel(510, () => gateway.send(unconnected));
  await rollUpAll();
  expect(await metricsOf(gateway)).toMatchObject({ events_received: 511, delivered: 0, failed: 1 });

  gateway.clock.advance(HOUR);
  receiver.respond = () => 200;
  await gateway.post(`/events/${id}/retries`, { connection_id: connection.id });
  await gateway.delivery(id, { status: "succeeded" });
  const read = new Set();
  await jobs((call, proceed) => {
    if (logPartitionReadBy(call)) read.add(Number(logPartitionReadBy(call)));
    return proceed();
  }).rollup();
  expect([...read]).toEqual([partitionOf(id)]);
  expect(await metricsOf(gateway)).toMatchObject({ events_received: 511, delivered: 1, failed: 0 });
});

test("a call that may be a repeat is not counted until it holds its key", async () => {
  const { gateway, jobs } = await startWithJobsByHand();
  const source = await gateway.source({ event_types: ["a"] });
  const taking = holding(writesIdentity);
  gateway.interceptors.push(taking.interceptor);
  const call = gateway.post(`/sources/${source.id}/events`, { type: "a", data: 1 }, { "idempotency-key": "k" });
  await taking.reached;
  const counted = async () =>
    jobs()
      .rollup()
      .then(() => metricsOf(gateway));
  expect(await gateway.stored.events()).toHaveLength(1);
  expect(await counted()).toMatchObject({ events_received: 0 });
  taking.release();
  await call;
  expect(await counted()).toMatchObject({ events_received: 1 });
});
