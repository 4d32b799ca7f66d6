/** What a receiver can say besides "failed": come back later, never send this again, or I am gone. */
import { expect, test } from "vitest";
import { alertReceiver, isNotOfDeaths, mailOf } from "../alerts/inbox.ts";
import { startCountingReceiver } from "../support/counting-receiver.ts";
import { startGateway } from "../support/gateway.ts";
import { raisesVersion } from "../support/inspector.ts";
import { inParallel, range, retries } from "../support/samples.ts";

const asksFor =
  (seconds: number, status = 429) =>
  (_request, response) =>
    response.writeHead(status, { "retry-after": seconds }).end();

test.for(["runs out", "is lifted"])("Retry-After holds every connection at no cost until it %s", async (end) => {
  const gateway = await startGateway();
  const receiver = await startCountingReceiver();
  const destination = await gateway.destination(receiver.url);
  const path = `/destinations/${destination.id}`;
  const transformation = "function transform(request) { return request }";
  const [plain, heavy, resumed] = await inParallel(3, () => gateway.source());
  await gateway.connect(plain, destination, retries(1));
  await gateway.connect(heavy, destination, { transformation });
  const paused = await gateway.connect(resumed, destination, { status: "paused" });
  const neighbour = await gateway.wire();
  const { headers } = await gateway.call("GET", path);
  gateway.clock.freeze();

  const { respond } = receiver;
  receiver.respond = asksFor(999_999, 503);
  await gateway.delivery(await gateway.send(plain), { status: "dead" });
  receiver.respond = respond;
  const held = await gateway.call("GET", path);
  expect(Date.parse(held.body.destination.held_until)).toBe(gateway.clock.now() + 3_600_000);
  expect(held.headers.get("etag")).toBe(headers.get("etag"));
  // An edit keeps the hold.
  await gateway.patch(path, { ...held.body.destination, name: "Renamed" });

  await inParallel(7, (n) => gateway.send(n === 6 ? heavy : plain));
  await gateway.send(resumed);
  await gateway.setStatus(paused, "active");
  await gateway.delivery(await gateway.send(neighbour.source), { status: "succeeded" });
  await expect.poll(gateway.stored.waitingInLane).toHaveLength(8);
  await expect.poll(() => gateway.stored.lanesAsleepPast(gateway.clock.now() + 3_500_000)).toHaveLength(2);
  expect(receiver.requests).toHaveLength(1);

  if (end === "is lifted") await gateway.delete(`${path}/hold`);
  else gateway.clock.advance(3_601_000);
  // The backlog starts slowly: one from each of the two lanes.
  await receiver.hasOpen(2);
  await expect.poll(gateway.stored.waitingInLane).toHaveLength(6);
  receiver.answerAll();
  await expect.poll(gateway.stored.succeeded).toHaveLength(9);
  expect(new Set(receiver.requests.map(({ headers }) => headers["x-hookrail-attempt"]))).toEqual(new Set(["1"]));
  expect((await gateway.get(path)).destination.held_until).toBeNull();
});

test("two minutes after a hold, new events no longer wait for its backlog", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ connection: retries(1), respond: asksFor(600) });
  gateway.clock.freeze();
  await gateway.delivery(await gateway.send(source), { status: "dead" });
  // Without its delayed wake-up, the backlog stays where it is.
  gateway.interceptors.push(({ input }, proceed) => (input.DelaySeconds ? Promise.resolve({}) : proceed()));
  await gateway.send(source, "held");
  await expect.poll(() => gateway.stored.lanesAsleepPast(gateway.clock.now())).toHaveLength(1);
  receiver.respond = () => 200;
  gateway.clock.advance(700_000);
  await gateway.send(source, "early");
  await expect.poll(gateway.stored.waitingInLane).toHaveLength(2);
  gateway.clock.advance(21_000);
  await gateway.delivery(await gateway.send(source, "late"), { status: "succeeded" });
});

test("a storm of 429s empties the configuration cache once, and a shorter wait never cuts a hold short", async () => {
  const gateway = await startGateway();
  const all = Promise.withResolvers<void>();
  const { source, destination, receiver } = await gateway.wire({
    connection: retries(1),
    respond: (request, response) => all.promise.then(() => asksFor(Number(request.text))(request, response)),
  });
  const heldFor = async () =>
    Date.parse((await gateway.get(`/destinations/${destination.id}`)).destination.held_until) - gateway.clock.now();
  gateway.clock.freeze();
  let versions = 0;
  gateway.interceptors.push((call, proceed) => {
    if (raisesVersion(call)) versions++;
    return proceed();
  });
  const ids = await inParallel(4, (n) => gateway.send(source, String(60 - n)));
  await receiver.received(4);
  all.resolve();
  for (const id of ids) await gateway.delivery(id, { status: "dead" });
  expect(await heldFor()).toBe(60_000);

  const once = versions;
  for (const _ of range(3)) {
    gateway.clock.advance(61_000);
    await gateway.delivery(await gateway.send(source, "30"), { status: "dead" });
    expect(await heldFor()).toBe(30_000);
  }
  // The version has four copies.
  expect([once, versions]).toEqual([4, 4]);

  // A repeated wake-up that meets a hold can leave an entry in the lane, which goes only when the hold has ended.
  gateway.clock.advance(61_000);
  await gateway.settled();
  expect(receiver.requests).toHaveLength(7);
});

test("a schedule gives the waits, and a final status ends it at once and counts against health", async () => {
  const gateway = await startGateway();
  const retry_policy = { schedule: [5, 1800], give_up_on: [400, 410] };
  const { source, connection } = await gateway.wire({ connection: { retry_policy }, respond: ({ text }) => +text });
  expect(connection.retry_policy).toEqual(retry_policy);
  gateway.clock.freeze();
  const id = await gateway.send(source, "500");
  for (const [index, seconds] of retry_policy.schedule.entries()) {
    const delivery = await gateway.delivery(id, { attempts: index + 1, status: "pending" });
    const wait = (Date.parse(delivery.next_attempt_at) - gateway.clock.now()) / 1000 / seconds;
    expect([wait >= 1, wait <= 1.1]).toEqual([true, true]);
    gateway.skipTo(delivery);
  }
  await gateway.delivery(id, { attempts: 3, status: "dead" });

  const path = `/connections/${connection.id}`;
  for (const waits of [retry_policy, retries(5).retry_policy, {}]) {
    await gateway.patch(path, { retry_policy: { ...waits, give_up_on: [400, 410] } });
    await gateway.delivery(await gateway.send(source, "410"), { attempts: 1, status: "dead" });
  }
  // With the default waits. A 410 pauses only a subscriber.
  await gateway.delivery(await gateway.send(source, "404"), { attempts: 1, status: "pending" });
  const { connection: shown } = await gateway.get(path);
  expect(shown).toMatchObject({ status: "active", consecutive_failures: 7 });
  expect(shown.retry_policy).toEqual({ give_up_on: [400, 410] });
  expect((await gateway.patch(path, shown)).connection).toEqual(shown);

  for (const [policy, field] of [
    [{ schedule: [] }, "schedule"],
    [{ schedule: [5, 0] }, "schedule.1"],
    [{ schedule: "5, 300" }, "schedule"],
    [{ schedule: Array(50).fill(1) }, "schedule"],
    [{ schedule: [604_800, 1] }, "schedule"],
    [{ schedule: [5], max_attempts: 3 }, "max_attempts"],
    [{ strategy: "linear", give_up_on: [400] }, "interval"],
    [{ give_up_on: [200] }, "give_up_on.0"],
    [{ give_up_on: ["4xx"] }, "give_up_on.0"],
  ]) {
    const { status, body } = await gateway.call("PATCH", path, { retry_policy: policy });
    expect([status, Object.keys(body.error.fields)]).toEqual([422, [`retry_policy.${field}`]]);
  }
  const longest = await gateway.patch(path, { retry_policy: { schedule: Array(49).fill("12342"), give_up_on: [] } });
  expect(longest.connection.retry_policy).toEqual({ schedule: Array(49).fill(12_342) });

  // A queue has no statuses of its own.
  const aws = { access_key_id: "id", secret_access_key: "secret" };
  const queue = await gateway.destination(undefined, { arn: "arn:aws:sqs:eu-west-1:123456789012:orders", aws });
  await gateway.patch(path, { retry_policy });
  const moved = await gateway.call("PATCH", path, { destination_id: queue.id });
  expect(Object.keys(moved.body.error.fields)).toEqual(["retry_policy.give_up_on"]);
});

test.for([{}, { ordering: {} }])(
  "a subscriber's 410 pauses its connection (%o) until a person resumes it, and loses nothing",
  async (fields) => {
    const gateway = await startGateway({ ownerEmail: "owner@example.com" });
    const webhook = await alertReceiver(gateway);
    const { source, connection, receiver } = await gateway.wire({
      source: { event_types: ["a"] },
      connection: { ...retries(1), ...fields },
      respond: () => 410,
    });
    const publish = async (data) => (await gateway.post(`/sources/${source.id}/events`, { type: "a", data })).event.id;
    await gateway.delivery(await publish(0), { status: "held", attempts: 1 });
    await publish(1);
    expect(await gateway.all("/connections?health=failing")).toMatchObject([{ paused_reason: "gone" }]);
    await expect
      .poll(() => webhook.alerts().filter(isNotOfDeaths))
      .toMatchObject([{ type: "connection.suspended", data: { paused_reason: "gone" } }]);
    await expect.poll(() => mailOf(gateway).find(isNotOfDeaths)?.text).toContain("410 Gone");

    receiver.respond = () => 200;
    await expect.poll(gateway.stored.runningJobs).toEqual([]);
    await expect.poll(gateway.stored.awakeLanes).toEqual([]);
    gateway.clock.advance(3_600_000);
    await gateway.sweep();
    // Saving it as it is leaves the reason alone.
    expect((await gateway.setStatus(connection, "paused")).connection.paused_reason).toBe("gone");
    expect(receiver.requests).toHaveLength(1);

    await gateway.setStatus(connection, "active");
    await gateway.settled();
    expect(receiver.texts().map((text) => JSON.parse(text).data)).toEqual([0, 0, 1]);
    expect(
      webhook
        .alerts()
        .filter(isNotOfDeaths)
        .map(({ type }) => type),
    ).toEqual(["connection.suspended", "connection.recovered"]);
  },
);

test("a 410 that is final also pauses, and one from a receiver that has been replaced does not", async () => {
  const gateway = await startGateway();
  const old = await startCountingReceiver();
  const source = await gateway.source({ event_types: ["a"] });
  const connection = await gateway.connect(source, await gateway.destination(old.url), retries(2, 600));
  const path = `/connections/${connection.id}`;
  const publish = async () => (await gateway.post(`/sources/${source.id}/events`, { type: "a", data: 1 })).event.id;
  const first = await publish();
  await old.hasOpen(1);
  const moved = await gateway.destination(`${old.url}/new`);
  await gateway.patch(path, { destination_id: moved.id, retry_policy: { give_up_on: [410] } });
  old.answerAll(0, 410);
  await gateway.delivery(first, { status: "pending", attempts: 1 });
  expect((await gateway.get(path)).connection.status).toBe("active");

  await gateway.delivery(await publish(), { status: "dead", attempts: 1 });
  expect((await gateway.get(path)).connection.paused_reason).toBe("gone");
});
