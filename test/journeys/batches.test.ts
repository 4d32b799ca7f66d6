import { createHmac } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { writesEvent, writesItemOfBatch } from "../support/inspector.ts";
import { IS_FULL_SIZE, range } from "../support/samples.ts";

test("a list of events has all its items' types, and a connection for any of them gets it whole", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({
    source: { type_key: "*.event", body_format: "auto" },
    connection: { event_types: ["bounce"] },
  });
  const body = '[{"event":"delivered"},{"event":"bounce"}]';
  const [without, mixed] = [await gateway.send(source, [{ event: "open" }]), await gateway.send(source, body)];
  await gateway.delivery(mixed, { status: "succeeded" });
  expect(receiver.texts()).toEqual([body]);
  expect(await gateway.event(mixed)).toMatchObject({ type: "batch", types: ["delivered", "bounce"] });
  expect(await gateway.event(without)).toMatchObject({ type: "open", types: ["open"], deliveries: [] });
  expect(await gateway.all("/events?type=bounce")).toMatchObject([{ id: mixed }]);
});

test("a split batch gives each item its bytes, its type and its own dedupe, and gets no delivery itself", async () => {
  const gateway = await startGateway({ pageSizes: { split: 3 } });
  const { source, connection, receiver } = await gateway.wire({
    source: {
      split: { path: "events" },
      type_key: "kind",
      dedupe: { key: "id" },
      verification_secret: "secret",
      verification_header: "X-Signature",
    },
    connection: { event_types: ["paid", "outer"], ordering: {} },
  });
  const items = [
    '{ "id": 1, "kind":"paid", "n": 10.50 }',
    '{"id":1,"kind":"paid","copy":true}',
    '{"id":2,"kind":"open"}',
    '{"id":1152921506151679042,"é":"\\u00e9"}',
    "7",
  ];
  const body = gzipSync(`{"id":"the account","kind":"outer","events":[\r\n${items.join(" ,\r\n")}]}`);
  const headers = {
    "content-encoding": "gzip",
    "x-signature": createHmac("sha256", "secret").update(body).digest("hex"),
  };
  const batchId = await gateway.send(source, body, { headers });

  await receiver.received(3);
  await gateway.settled();
  expect(receiver.texts()).toEqual([items[0], items[3], items[4]]);
  expect(Object.keys(receiver.requests[0].headers)).not.toContain("x-signature");
  expect(Object.keys(receiver.requests[0].headers)).not.toContain("content-encoding");
  const made = (await gateway.all(`/events?batch_id=${batchId}`)).toReversed();
  expect(made.map(({ type, status, batch_id }) => [type, status, batch_id])).toEqual(
    [
      ["paid", "delivered"],
      ["paid", "duplicate"],
      ["open", "undelivered"],
      ["outer", "delivered"],
      ["outer", "delivered"],
    ].map((each) => [...each, batchId]),
  );
  expect(await gateway.event(batchId)).toMatchObject({
    status: "split",
    batch_size: 5,
    types: ["paid", "open", "outer"],
    deliveries: [],
  });
  expect((await gateway.download(`/events/${batchId}/body`)).bytes).toEqual(body);
  const { job } = await gateway.post("/events/bulk_replay", { connection_id: connection.id, status: "split" });
  expect(job).toMatchObject({ enqueued: 0 });
});

test("what is no list, or too long a list, is an ordinary event, and a header's value names a whole batch", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({
    source: { split: {}, dedupe: { key: "X-Id" } },
    connection: { ordering: {} },
  });
  const ordinary = ['{"a":[1,2]}', "[1,2", JSON.stringify(range(5001))];
  for (const body of ordinary) await gateway.send(source, body);
  for (const id of ["a", "a", "b"]) await gateway.send(source, '{"n":1}\r\n{"n":1}\r\n', { headers: { "x-id": id } });
  expect(await gateway.event(await gateway.send(source, "[]"))).toMatchObject({ status: "split", batch_size: 0 });
  await receiver.received(7);
  await gateway.settled();
  expect(receiver.texts()).toEqual([...ordinary, ...Array(4).fill('{"n":1}')]);

  for (const [change, field] of [
    [{ type_key: "*.event" }, "type_key"],
    [{ split: { path: "events" }, dedupe: { key: "events.*.id" } }, "dedupe.key"],
    [{ split: { path: "a.*.b" } }, "split.path"],
  ]) {
    expect((await gateway.call("PATCH", `/sources/${source.id}`, change)).body.error.fields).toHaveProperty([field]);
  }
  const application = await gateway.call("POST", "/sources", { name: "App", event_types: ["a"], split: {} });
  expect(application.body.error.fields).toHaveProperty("split");
});

test("a batch with a crash midway gives each item once, in order, and ahead of what is sent next", {
  timeout: 600_000,
}, async () => {
  const [size, page] = IS_FULL_SIZE ? [1000, 100] : [60, 10];
  const gateway = await startGateway({ pageSizes: { split: page }, sweeper: true, expectFaults: true });
  const { source, receiver } = await gateway.wire({ source: { split: {} }, connection: { ordering: {} } });
  const arrived = (count) => expect.poll(() => receiver.requests.length, { timeout: 280_000 }).toBe(count);
  const midway = Promise.withResolvers();
  let written = 0;
  const sent = Promise.withResolvers<string>();
  gateway.interceptors.push(async (call, proceed) => {
    if (call.user !== "jobs") return proceed();
    if (writesEvent(call)) written++;
    // From then on none of its calls is answered. Otherwise, on a slow machine, its sweeper would go on with the batch.
    const hasDied = written >= size / 2 - 5;
    if (hasDied) midway.resolve();
    // Its last page is left without its first item, which the others must wait for.
    const isGap = writesItemOfBatch(await sent.promise, size / 2)(call);
    return hasDied || isGap ? new Promise(() => {}) : proceed();
  });
  const batchId = await gateway.send(source, range(size));
  sent.resolve(batchId);
  await midway.promise;
  await gateway.send(source, '"next"');
  // Requests that are open when it dies would be repeated, as after any crash.
  await arrived(size / 2);
  await expect.poll(async () => (await gateway.all("/events?status=delivered")).length).toBe(size / 2);
  await gateway.restart(() => gateway.interceptors.splice(0));

  gateway.clock.advance(60_000);
  await arrived(size + 1);
  await gateway.settled();
  expect(receiver.texts()).toEqual([...range(size).map(String), '"next"']);
  expect(await gateway.all(`/events?batch_id=${batchId}`)).toHaveLength(size);
});
