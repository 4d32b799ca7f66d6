import { expect, test } from "vitest";
import { DAY, HOUR, isoTime, MINUTE } from "../../functions/core/platform/clock.ts";
import { runScheduledTasks } from "../../functions/jobs/scheduled-tasks.ts";
import { senderFor } from "../providers/sender-for.ts";
import { large, objects } from "../retention/stored.ts";
import { startGateway } from "../support/gateway.ts";
import { writesEvent } from "../support/inspector.ts";
import { finished, rehearsed } from "../support/jobs.ts";
import { HMAC_SOURCE, range, SECRET, signed } from "../support/samples.ts";

const RELEASE = "/quarantined_webhooks/bulk_release";

test("a bulk release keeps the order, sends no retry of the provider's twice, and counts as its dry run said", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 3, backfill: 2 } });
  const { source, receiver } = await gateway.wire({
    source: { provider: "github", verification_secret: SECRET },
    connection: { ordering: {} },
  });
  const send = (name: string, secret?: string) =>
    gateway.ingest(source, name, { headers: { ...signed(name, secret), "x-github-delivery": name } });
  async function later(time: number, verification_secret: string) {
    await gateway.settled();
    gateway.clock.advance(time);
    await gateway.patch(`/sources/${source.id}`, { verification_secret });
  }
  await send("long before");
  await later(25 * HOUR, SECRET);
  await send("before");
  await later(HOUR, "wrong");
  await send("forged", "another");
  for (const name of ["before", "a", "long before", "b", "a", "after", "c", "d"]) await send(name);
  await later(HOUR, SECRET);
  await send("after");
  await later(2 * DAY, "wrong");
  await send("b");
  await later(0, SECRET);

  const { job } = await rehearsed(gateway, RELEASE, { source_id: source.id });
  expect(job).toMatchObject({ type: "release", state: "done", enqueued: 5, duplicates: 4, refused: 1 });
  expect(job.skipped).toEqual([{ reason: expect.stringContaining("signature"), count: 1 }]);
  await gateway.settled();
  expect(receiver.texts().slice(3)).toEqual(["a", "long before", "b", "c", "d"]);
  expect(await gateway.all("/quarantined_webhooks")).toMatchObject([{ body_preview: "forged" }]);
  for (const { headers, duplicate_of } of await gateway.all("/events?status=duplicate")) {
    const original = { status: "delivered", body: headers["x-github-delivery"] };
    expect(await gateway.event(duplicate_of)).toMatchObject(original);
  }
  expect(await gateway.all("/jobs")).toEqual([job]);
});

test("without an ordered connection, a release stores its events together, yet oldest first and each copy once", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: { provider: "github", verification_secret: "wrong" } });
  const names = ["a", "b", "c", "a", "d", "d"];
  for (const name of names)
    await gateway.ingest(source, name, { headers: { ...signed(name), "x-github-delivery": name } });
  await gateway.patch(`/sources/${source.id}`, { verification_secret: SECRET });

  // The first event's write is held until the third's has begun.
  const third = Promise.withResolvers();
  let writes = 0;
  gateway.interceptors.push(async (call, proceed) => {
    if (writesEvent(call) && ++writes === 3) third.resolve();
    if (writesEvent(call)) await third.promise;
    return proceed();
  });
  expect(await rehearsed(gateway, RELEASE)).toMatchObject({ enqueued: 4, duplicates: 2 });
  await gateway.settled();
  expect(receiver.texts().sort()).toEqual(["a", "b", "c", "d"]);
  const events = (await gateway.all("/events")).reverse();
  expect(events.map(({ headers }) => headers["x-github-delivery"])).toEqual(names);
  expect(events.map(({ duplicate_of }) => duplicate_of)).toEqual([null, null, null, events[0].id, null, events[4].id]);
});

test("a released event is found and counted by its arrival, kept by its release, and takes no key from another", async () => {
  const gateway = await startGateway();
  await gateway.patch("/retention", { days: 7 });
  const { source, receiver } = await gateway.wire({ source: { ...HMAC_SOURCE, dedupe: { window: 600 } } });
  const send = (body: string, secret?: string) => gateway.ingest(source, body, { headers: signed(body, secret) });
  const ids = async (query: string) => (await gateway.all(`/events?${query}`)).map(({ id }) => id);
  const accepted = await send("copied");
  for (const body of ["copied", "old"]) await send(body, "next");
  const [old, copy] = await gateway.all("/quarantined_webhooks");
  const arrival = old.received_at;
  await gateway.settled();
  gateway.clock.advance(5 * DAY);
  await gateway.patch(`/sources/${source.id}`, { verification_secret: "next" });
  const live = await send("old", "next");

  const release = async ({ id }) => (await gateway.post(`/quarantined_webhooks/${id}/release`)).event;
  const [duplicate, event] = [await release(copy), await release(old)];
  expect(duplicate).toMatchObject({ duplicate_of: accepted.id });
  expect(event).toMatchObject({ received_at: arrival, duplicate: false });
  expect(Date.parse(event.released_at)).toBeGreaterThanOrEqual(Date.parse(arrival) + 5 * DAY);
  const retried = await send("old", "next");
  expect(await gateway.event(retried.id)).toMatchObject({ duplicate_of: live.id, released_at: null });
  await receiver.received(3);

  const dayAfter = isoTime(Date.parse(arrival) + DAY);
  expect(await ids(`to=${arrival}`)).toEqual([event.id, duplicate.id, accepted.id]);
  expect(await ids(`from=${arrival}&to=${arrival}&q=old`)).toEqual([event.id]);
  expect(await ids(`event_id=${event.id}&to=${arrival}`)).toEqual([event.id]);
  expect(await ids(`from=${dayAfter}`)).toEqual([retried.id, live.id]);
  expect(await ids(`since=${dayAfter}&to=${arrival}`)).toEqual([event.id, duplicate.id]);
  const { next_cursor } = await gateway.get(`/events?to=${arrival}&limit=1`);
  expect((await gateway.get(`/events?to=${arrival}&cursor=${next_cursor}`)).events).toHaveLength(2);

  await gateway.settled();
  gateway.clock.advance(MINUTE);
  await gateway.sweep();
  const counted = async (window: string) => (await gateway.get(`/metrics?window=${window}`)).metrics;
  await expect.poll(() => counted("24h")).toMatchObject({ events_received: 2, delivered: 1 });
  await expect.poll(() => counted("7d")).toMatchObject({ events_received: 5, delivered: 3 });

  gateway.clock.advance(3 * DAY);
  await runScheduledTasks(gateway.host.runtime, { tasks: ["prune"] });
  await expect.poll(() => ids(`to=${arrival}`)).toEqual([event.id, duplicate.id]);
});

test("a dry run spends no signed token, a released batch is split, and discarding takes the bodies too", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 2, split: 1 } });
  const mailgun = await senderFor(gateway, "mailgun", { verification_secret: "wrong" });
  const genuine = await mailgun.signed();
  await mailgun.post(genuine);
  await mailgun.post({ ...genuine, body: JSON.stringify({ ...JSON.parse(genuine.body), changed: true }) });
  await mailgun.change({ verification_secret: mailgun.held });
  const [changed] = await mailgun.quarantined();
  expect(await gateway.post(RELEASE, { ids: [changed.id], dry_run: true })).toMatchObject({ enqueued: 1 });
  expect(await rehearsed(gateway, RELEASE)).toMatchObject({ enqueued: 1, refused: 1 });
  expect(await mailgun.quarantined()).toMatchObject([{ id: changed.id }]);

  const { source, receiver } = await gateway.wire({
    source: { ...HMAC_SOURCE, split: {} },
    connection: { ordering: {} },
  });
  for (const body of ["[1,2]", "[3]"]) await gateway.ingest(source, body, { headers: signed(body, "next") });
  for (const _ of range(5)) await gateway.ingest(source, large());
  const held = await gateway.all(`/quarantined_webhooks?source_id=${source.id}`);
  await gateway.patch(`/sources/${source.id}`, { verification_secret: "next" });
  expect(await rehearsed(gateway, RELEASE, { source_id: source.id })).toMatchObject({ enqueued: 2, refused: 5 });
  await receiver.received(3);
  expect(receiver.texts()).toEqual(["1", "2", "3"]);
  expect(await gateway.all(`/events?source_id=${source.id}&to=${held.at(-1).received_at}`)).toHaveLength(3);

  const discard = (filter: object) => rehearsed(gateway, "/quarantined_webhooks/bulk_delete", filter);
  await gateway.delete(`/quarantined_webhooks/${held[0].id}`);
  expect(await discard({ ids: `${held[0].id}, ${held[1].id}` })).toMatchObject({ enqueued: 1 });
  expect(await discard({ source_id: source.id })).toMatchObject({ enqueued: 3, job: { type: "discard" } });
  expect([await gateway.all("/quarantined_webhooks"), await objects(gateway)]).toMatchObject([
    [{ id: changed.id }],
    [],
  ]);
  for (const ids of [[], "", ["evt_1"]]) expect((await gateway.call("POST", RELEASE, { ids })).status).toBe(422);
});

test("a dry run that runs out of time says so, and a job that is stopped reports what it reached", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 2, searchTime: 0 } });
  const source = await gateway.source(HMAC_SOURCE);
  for (const n of range(6)) await gateway.ingest(source, String(n));
  await gateway.patch(`/sources/${source.id}`, { verification_secret: null });
  const held = (await gateway.all("/quarantined_webhooks")).reverse();
  expect(await gateway.post(RELEASE, { dry_run: true })).toMatchObject({ enqueued: 1, truncated: true });

  // The worker dies when it has released the third request, and before it has counted that.
  const died = Promise.withResolvers<void>();
  let stored = 0;
  gateway.interceptors.push((call, proceed) => {
    if (!writesEvent(call) || ++stored < 4) return proceed();
    died.resolve();
    return new Promise(() => {});
  });
  const { job } = await gateway.post(RELEASE);
  await died.promise;
  void gateway.delete(`/jobs/${job.id}`).catch(() => "cut off");
  await expect.poll(() => gateway.get(`/jobs/${job.id}`)).toMatchObject({ job: { stopping: true } });
  await gateway.restart(() => gateway.interceptors.pop());
  gateway.clock.advance(MINUTE);
  await gateway.sweep();
  expect(await finished(gateway, job)).toMatchObject({
    job: { state: "cancelled", enqueued: 3, reached: held[2].received_at },
  });
  expect(await gateway.all("/quarantined_webhooks")).toHaveLength(3);
});
