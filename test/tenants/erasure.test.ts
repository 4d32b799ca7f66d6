import { expect, test } from "vitest";
import { MINUTE } from "../../functions/core/platform/clock.ts";
import { large, objects } from "../retention/stored.ts";
import { takesLease, writesDelivery, writesWhole } from "../support/inspector.ts";
import { range, retries } from "../support/samples.ts";
import { outcome, startApplication } from "./support.ts";

const ID = "erased-customer";

/** What is stored, apart from counters, marks, the audit log and the record that a job has run. */
async function contents(gateway) {
  const items = (await gateway.stored.all()).filter(
    ({ kind }) => !/^(dirty|tally|version|backfill|job|auditEvent|death|lastAlert)$/.test(kind),
  );
  const keys = items.filter(({ pk }) => !pk.includes("#jobs#")).map(({ pk, sk }) => `${pk} ${sk}`);
  return [...keys.sort(), ...(await objects(gateway))];
}

/** One of everything that a tenant can leave in the table and in the bucket. */
async function furnish({ gateway, source, subscriber, publish }) {
  const respond = (_request, response) => void response.writeHead(500).end(large());
  const own = await subscriber(ID, { respond, tenant: { name: "Erased Ltd", email: "gone@erased.test" } });
  await gateway.patch(`/connections/${own.endpoint.id}`, retries(1));
  await own.post("/endpoints", { url: own.receiver.url, status: "paused" }, { "idempotency-key": "k" });
  const ordered = { tenant: ID, ordering: {}, ...retries(2, 3000) };
  await gateway.connect(source, await gateway.destination(own.receiver.url, { name: "Erased Ltd" }), ordered);

  const body = large();
  const events = [await publish(ID, body, { "idempotency-key": "once" })];
  await publish(ID, body, { "idempotency-key": "once" });
  for (const n of range(4)) events.push(await publish(ID, n));
  for (const id of events) await gateway.delivery(id, { status: "dead" }, own.endpoint);
  await gateway.post("/events/bulk_cancel", { tenant: ID, q: "nothing has this" });
  await own.post(`${own.path}/replay`);
  for (const id of events) await gateway.delivery(id, { status: "dead", attempts: 2 }, own.endpoint);
  await expect.poll(async () => (await gateway.stored.alerts()).at(-1)?.isSent).toBe(true);
  await expect.poll(gateway.stored.leased).toEqual([]);
  return { own, events };
}

async function expectErased({ gateway }, before) {
  await gateway.settled();
  expect(await contents(gateway)).toEqual(before);
  expect(await gateway.stored.text()).not.toMatch(/erased/i);
}

test("erasure leaves nothing of a tenant and all of its neighbour, although its job keeps being cut off", async () => {
  // The first try at each kind of deletion fails, just after it has taken effect.
  const seen = new Set<string>();
  let isFaulty = false;
  async function faulty({ command, input }, proceed) {
    const output = await proceed();
    const key = input.Key?.pk ? input.Key : input.RequestItems?.hookrail?.[0]?.DeleteRequest?.Key;
    const name = `${command} ${key?.pk.S.split("#")[1].slice(0, 4)} ${key?.sk.S.includes("#con_")}`;
    if (!isFaulty || !/^(Delete(Item|Objects)|BatchWrite)/.test(command) || seen.has(name)) return output;
    seen.add(name);
    throw new Error("Cut off");
  }
  const application = await startApplication({
    interceptors: [faulty],
    expectFaults: true,
    pageSizes: { disconnect: 2 },
  });
  const { gateway, subscriber, publish } = application;
  const neighbour = await subscriber("neighbour");
  await gateway.delivery(await publish("neighbour", large(), { "idempotency-key": "theirs" }), { status: "succeeded" });
  const before = await contents(gateway);
  const { own, events } = await furnish(application);
  const sent = own.receiver.requests.length;

  isFaulty = true;
  const { job } = await gateway.delete(`/tenants/${ID}`);
  expect([outcome(await own.call("GET", "")), outcome(await gateway.call("GET", `/tenants/${ID}`))]).toEqual([
    "401 unauthorized",
    "404 not_found",
  ]);
  expect((await gateway.delete(`/tenants/${ID}`)).job.id).toBe(job.id);
  expect((await gateway.call("DELETE", `/jobs/${job.id}`)).status).toBe(422);
  async function isOver() {
    gateway.clock.advance(15_000);
    await gateway.sweep();
    return (await gateway.get(`/jobs/${job.id}`)).job.state === "done" && (await gateway.stored.work()).length === 0;
  }
  await expect.poll(isOver, { interval: 200, timeout: 40_000 }).toBe(true);
  isFaulty = false;

  expect(seen.size).toBeGreaterThan(8);
  await expectErased(application, before);
  expect(own.receiver.requests).toHaveLength(sent);
  expect((await gateway.call("GET", `/events/${events[0]}`)).status).toBe(404);
  expect((await neighbour.get("/events")).events).toMatchObject([{ status: "delivered" }]);
}, 60_000);

test("a worker, a retry and a replay that were stalled during an erasure send nothing and leave nothing", async () => {
  const release = Promise.withResolvers<void>();
  let stalls = (_call) => false;
  let stalled = 0;
  async function stalling(call, proceed) {
    if (stalls(call)) await (++stalled && release.promise);
    return proceed();
  }
  const application = await startApplication({ interceptors: [stalling] });
  const { gateway, subscriber, publish, finished } = application;
  await gateway.get("/tenants");
  const before = await contents(gateway);
  const own = await subscriber(ID, { respond: (_request, response) => void response.writeHead(500).end(large()) });
  await gateway.patch(`/connections/${own.endpoint.id}`, retries(1));
  const [retried, replayed] = [await publish(ID), await publish(ID, {}, {}, "user.created")];
  for (const id of [retried, replayed]) await gateway.delivery(id, { status: "dead" });

  // One worker is about to store an attempt, and one to take its lease.
  stalls = ({ command }) => command === "PutObject";
  await publish(ID);
  await expect.poll(() => stalled).toBe(1);
  stalls = (call) => takesLease(call) || (call.user === "api" && writesDelivery(call));
  await publish(ID);
  const calls = [
    own.call("POST", `/events/${retried}/retries`, { endpoint_id: own.endpoint.id }),
    own.call("POST", `${own.path}/replay`, { type: "user.created" }),
  ];
  await expect.poll(() => stalled).toBe(4);
  // A stalled worker renews no lease.
  const renews = ({ user, input }) => user === "deliver" && input.UpdateExpression?.includes("#leaseUntil = :until");
  stalls = renews;

  await finished((await gateway.delete(`/tenants/${ID}`)).job);
  stalls = () => false;
  release.resolve();
  await Promise.all(calls);
  async function left() {
    gateway.clock.advance(MINUTE);
    await gateway.sweep();
    return contents(gateway);
  }
  await expect.poll(left, { interval: 200 }).toEqual(before);
  await expectErased(application, before);
  expect(own.receiver.requests).toHaveLength(3);
});

test("a tenant that is made again starts afresh, and a shared destination and an unindexed event are dealt with", async () => {
  let losesEntries = false;
  const lossy = (call, proceed) => (losesEntries && writesWhole("term")(call) ? Promise.resolve({}) : proceed());
  const { gateway, subscriber, publish, destinationOf, finished } = await startApplication({ interceptors: [lossy] });
  const old = await subscriber(ID, { endpoint: { headers: { "X-Old": "1" } } });
  const shared = await destinationOf(old.endpoint);
  const sharer = await gateway.connect(await gateway.source(), { id: shared });
  await publish(ID);
  losesEntries = true;
  await publish(ID);
  losesEntries = false;
  await gateway.settled();

  const { job } = await gateway.delete(`/tenants/${ID}`);
  const again = await subscriber(ID);
  const kept = await publish(ID);
  await gateway.delivery(kept, { status: "succeeded" });
  expect((await again.get("/events")).events).toMatchObject([{ id: kept }]);
  await finished(job);
  expect(await gateway.all("/events")).toMatchObject([{ id: kept }]);
  expect([outcome(await old.call("GET", "")), (await again.get("/endpoints")).endpoints.length]).toEqual([
    "401 unauthorized",
    1,
  ]);
  expect(await destinationOf(sharer)).toBe(shared);
  expect((await gateway.call("GET", `/destinations/${shared}`)).text).not.toMatch(/erased|X-Old/);

  await publish("only-events");
  await finished((await gateway.delete("/tenants/only-events")).job);
  expect([
    (await gateway.all("/events")).length,
    (await gateway.call("DELETE", "/tenants/only-events")).status,
  ]).toEqual([1, 404]);
});

test.each(["destination", "connection"])(
  "an endpoint whose %s is written during an erasure is erased too",
  async (kind) => {
    const [reached, release] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    async function stalling(call, proceed) {
      if (writesWhole(kind)(call)) await Promise.all([reached.resolve(), release.promise]);
      return proceed();
    }
    const application = await startApplication({ interceptors: [stalling] });
    const { gateway, tenant, finished } = application;
    await gateway.get("/tenants");
    const before = await contents(gateway);
    const creating = (await tenant(ID)).call("POST", "/endpoints", { url: "https://erased.test/" });
    await reached.promise;
    const { job } = await gateway.delete(`/tenants/${ID}`);
    if (kind === "destination") await finished(job);
    release.resolve();
    await creating;
    await finished(job);
    await expectErased(application, before);
  },
);
