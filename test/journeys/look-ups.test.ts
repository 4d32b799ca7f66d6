/** Finding events by search key, tenant and `webhook-id`, without reading the log. */

import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../functions/core/platform/clock.ts";
import { runScheduledTasks } from "../../functions/jobs/scheduled-tasks.ts";
import { work } from "../../functions/jobs/work.ts";
import { openUnfinishedWork } from "../format/unfinished-work.ts";
import { type Gateway, startGateway } from "../support/gateway.ts";
import { logPartitionReadBy, writesIndexEntry } from "../support/inspector.ts";
import { holding } from "../support/interceptors.ts";
import { startTeam } from "../support/people.ts";
import { range, retries } from "../support/samples.ts";

const found = async (api, filters: object) =>
  (await api.all(`/events?${new URLSearchParams(filters)}`)).map(({ id }) => id);

/** Like `found`, but fails if the API reads a span of the log. */
async function indexed(gateway: Gateway, filters: object) {
  gateway.interceptors.push((call, proceed) =>
    call.user === "api" && logPartitionReadBy(call) ? Promise.reject(new Error("It read the log")) : proceed(),
  );
  return found(gateway, filters).finally(() => gateway.interceptors.pop());
}

const publish = async (gateway: Gateway, source, tenant: string, data = {}, headers = {}) =>
  (await gateway.post(`/sources/${source.id}/events`, { type: "a", data, tenant }, headers)).event.id;

async function backfilled(gateway: Gateway) {
  gateway.clock.advance(2 * MINUTE + 1000);
  await expect.poll(gateway.stored.runningBackfills).toEqual([]);
}

test("a search key finds its exact values, in any source, and stores none of them", async () => {
  const gateway = await startGateway();
  const keys = ["X-Order:", "$.order.id", "lines.*.sku"];
  const { source, connection, receiver } = await gateway.wire({
    source: { search_keys: keys, dedupe: { window: 60 } },
  });
  expect(source.search_keys).toEqual(["X-Order", "order.id", "lines.*.sku"]);
  const forms = await gateway.source({ search_keys: ["ref"], body_format: "auto" });
  const utf8 = Buffer.from("Zürich-1").toString("latin1");

  const byHeader = await gateway.send(source, { n: 1 }, { headers: { "x-order": utf8 } });
  const decomposed = await gateway.send(source, { order: { id: "Zu\u0308rich-1" } });
  const inForm = await gateway.send(forms, "ref=Z%C3%BCrich-1", {
    headers: { "content-type": "application/x-www-form-urlencoded" },
  });
  const big = '{"order":{"id":1152921506151679042}}';
  const [original, copy] = [await gateway.send(source, big), await gateway.send(source, big)];
  const lines = await gateway.send(source, { lines: range(60).map((n) => ({ sku: `sku-${n >> 1}` })) });
  await gateway.send(source, { order: { id: null }, other: "Zürich-1" });

  expect(await indexed(gateway, { key: " Zürich-1\n" })).toEqual([inForm, decomposed, byHeader]);
  expect(await indexed(gateway, { key: "Zürich-1", source_id: forms.id })).toEqual([inForm]);
  expect(await indexed(gateway, { key: "1152921506151679042" })).toEqual([copy, original]);
  expect(await indexed(gateway, { key: "sku-24" })).toEqual([lines]);
  for (const key of ["sku-25", "zürich-1", "Zürich", "null"]) expect(await indexed(gateway, { key }), key).toEqual([]);
  expect(JSON.stringify(await gateway.stored.indexEntries())).not.toMatch(/sku-|rich|679042/);

  const first = await gateway.get("/events?key=Zürich-1&limit=2");
  expect((await gateway.get(`/events?key=Zürich-1&limit=2&cursor=${first.next_cursor}`)).events).toMatchObject([
    { id: byHeader },
  ]);
  await gateway.settled();
  const replay = await gateway.post("/events/bulk_replay", { key: "Zürich-1", connection_id: connection.id });
  expect(replay.enqueued).toBe(2);
  await receiver.received(7);
});

test("search keys that could not work are refused, and a viewer cannot guess at a bot's reply", async () => {
  const { gateway, join, grant } = await startTeam();
  const source = await gateway.source({ search_keys: ["X-Gitlab-Token", "id"] });
  for (const change of [
    { search_keys: ["a", "b", "c", "d"] },
    { search_keys: [" "] },
    { search_keys: ["Cookie"] },
    { provider: "gitlab" },
  ]) {
    const { status, text } = await gateway.call("PATCH", `/sources/${source.id}`, change);
    expect([status, text]).toEqual([422, expect.stringContaining("search_keys")]);
  }
  expect((await gateway.patch(`/sources/${source.id}`, source)).source).toEqual(source);
  expect(await gateway.stored.runningBackfills()).toEqual([]);

  const bot = await gateway.wire({
    destination: { headers: { "X-Api-Key": "weak-password" } },
    connection: { reply_source_id: source.id },
    respond: (_request, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).end('{"id":"weak-password"}'),
  });
  await gateway.send(bot.source);
  await expect.poll(() => found(gateway, { key: "weak-password" })).toHaveLength(1);
  expect(await found(await join("viewer", grant("viewer")), { key: "weak-password" })).toEqual([]);
});

test("a key that is added finds stored events before, while and after they are indexed", async () => {
  const gateway = await startGateway({ pageSizes: { backfill: 2 } });
  const [source, other] = [await gateway.source(), await gateway.source()];
  const ids = [];
  const send = async (to = source) => ids.unshift(await gateway.send(to, { order: "A-1" }));
  for (const _ of range(5)) await send();
  const ofOther = await gateway.send(other, { order: "A-1" });
  await gateway.patch(`/sources/${source.id}`, { search_keys: ["order"] });
  await send();
  expect(await found(gateway, { key: "A-1" })).toEqual(ids);

  const midway = holding((call) => writesIndexEntry(call) && call.input.Item.sk.S === ids[3]);
  gateway.interceptors.push(midway.interceptor);
  gateway.clock.advance(2 * MINUTE + 1000);
  await midway.reached;
  expect(await found(gateway, { key: "A-1" })).toEqual(ids);
  // A second change starts the job over, and must not make it forget the first.
  await gateway.patch(`/sources/${other.id}`, { search_keys: ["order"] });
  midway.release();
  const all = [...ids, ofOther].sort().reverse();
  expect(await found(gateway, { key: "A-1" })).toEqual(all);

  await backfilled(gateway);
  expect(await indexed(gateway, { key: "A-1" })).toEqual(all);
  expect(await gateway.stored.indexEntries()).toHaveLength(all.length);
});

test("indexing leaves no entry of an event that is pruned meanwhile", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  await gateway.send(source, { order: "A-1" });
  gateway.clock.advance(31 * DAY);
  const kept = await gateway.send(source, { order: "A-1" });
  await gateway.patch(`/sources/${source.id}`, { search_keys: ["order"] });

  // The job has read the old event, and the pruner deletes it before its entry lands.
  const late = holding(writesIndexEntry);
  gateway.interceptors.push(late.interceptor);
  gateway.clock.advance(2 * MINUTE + 1000);
  await late.reached;
  await runScheduledTasks(gateway.host.runtime, { tasks: ["prune"] });
  await expect.poll(gateway.stored.pruningJobs).toMatchObject([{ state: "done" }]);
  late.release();
  await expect.poll(gateway.stored.leased).toEqual([]);
  await backfilled(gateway);
  expect(await gateway.stored.indexEntries()).toMatchObject([{ sk: kept }]);
});

test("a tenant's events are found by time, also after a failed write, and their entries are pruned with them", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const source = await gateway.source({ event_types: ["a"], search_keys: ["data.order"] });
  const once = () => publish(gateway, source, "acme", { order: 7 }, { "idempotency-key": "k" });
  const [first, repeat] = [await once(), await once()];
  await publish(gateway, source, "globex", { order: 7 });
  gateway.clock.advance(MINUTE);
  const from = new Date(gateway.clock.now()).toISOString();

  gateway.interceptors.push((call, proceed) =>
    writesIndexEntry(call) ? Promise.reject(new Error("Throttled")) : proceed(),
  );
  const second = await publish(gateway, source, "acme");
  expect(await indexed(gateway, { tenant: "acme" })).toEqual([second, repeat]);
  const { events, next_cursor } = await gateway.get("/events?tenant=acme&limit=1");
  const rest = await gateway.get(`/events?tenant=acme&cursor=${next_cursor}`);
  expect([...events, ...rest.events].map(({ id }) => id)).toEqual([second, repeat]);
  gateway.interceptors.pop();
  gateway.clock.advance(MINUTE);
  await expect.poll(() => gateway.sweep().then(gateway.stored.marks)).toEqual([]);

  expect(await indexed(gateway, { tenant: "acme" })).toEqual([second, repeat]);
  expect(await indexed(gateway, { tenant: "acme", from })).toEqual([second]);
  expect(await indexed(gateway, { tenant: "acme", to: from, key: "7" })).toEqual([first]);
  expect(await gateway.stored.indexEntries()).toHaveLength(5);

  gateway.clock.advance(31 * DAY);
  await runScheduledTasks(gateway.host.runtime, { tasks: ["prune"] });
  await expect.poll(gateway.stored.events).toEqual([]);
  expect(await gateway.stored.indexEntries()).toEqual([]);
});

test("what release 0.1.0 stored is found by its tenant and by its webhook-id", async () => {
  const { gateway, saved } = await openUnfinishedWork();
  const events = Object.values(saved.replies).flatMap((reply) => reply.event ?? []);
  const ofAcme = (await gateway.all("/events")).filter(({ tenant }) => tenant === "acme").map(({ id }) => id);
  expect(ofAcme.length).toBeGreaterThan(0);
  expect(await found(gateway, { tenant: "acme" })).toEqual(ofAcme);
  const { id, deliveries } = events.find((each) => each.deliveries.length > 0);
  expect(await found(gateway, { webhook_id: deliveries[0].webhook_id })).toEqual([id]);

  const [job] = await gateway.stored.runningBackfills();
  gateway.clock.advanceTo(job.notBefore);
  await work(gateway.host.runtime, job, {});
  expect(await indexed(gateway, { tenant: "acme" })).toEqual(ofAcme);
});

test("a webhook-id leads to its delivery, after retries and replays too", async () => {
  const gateway = await startGateway();
  const { source, connection, receiver } = await gateway.wire({ connection: retries(1), respond: () => 500 });
  await gateway.connect(source, await gateway.destination(receiver.url), retries(1));
  const [id] = [await gateway.send(source), await gateway.send(source)];
  await gateway.settled();
  const { webhook_id: first } = await gateway.delivery(id, { status: "dead" }, connection);

  expect((await gateway.post("/events/bulk_retry", { webhook_id: first })).enqueued).toBe(1);
  await gateway.settled();
  expect(
    (await gateway.post("/events/bulk_replay", { webhook_id: first, connection_id: connection.id })).enqueued,
  ).toBe(1);
  await gateway.settled();
  const quoted = receiver.requests.map(({ headers }) => [headers["webhook-id"], headers["x-hookrail-event-id"]]);
  expect([quoted.length, new Map(quoted).size]).toEqual([6, 5]);
  for (const [webhook_id, eventId] of quoted) expect(await found(gateway, { webhook_id })).toEqual([eventId]);

  expect(await gateway.all(`/deliveries?webhook_id=%20${first.toUpperCase()}`)).toMatchObject([
    { connection_id: connection.id, event: { id } },
  ]);
  expect(await found(gateway, { webhook_id: `${first.slice(0, -8)}00000000` })).toEqual([]);
  expect((await gateway.call("GET", `/events?webhook_id=${first.slice(0, -1)}`)).status).toBe(422);
});
