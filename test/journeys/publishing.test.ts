import { expect, test } from "vitest";
import { createHandler } from "../../functions/api/handler.ts";
import { lambdaContext } from "../../lib/local/invoke.ts";
import { API_KEY } from "../support/client.ts";
import { startGateway } from "../support/gateway.ts";
import { hanging } from "../support/interceptors.ts";
import { startReceiver } from "../support/receiver.ts";
import { IS_FULL_SIZE, inParallel, range, retries } from "../support/samples.ts";

const APPLICATION = { event_types: ["invoice.paid", "invoice.voided", "user.created"] };

test("subscribers get the type, the time and the very text of the data", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: APPLICATION });
  const data = '{ "2":1.0, "1":1152921506151679042,\r\n"s":"\\u00e9\\/", "data":[] }';
  for (const body of [
    `{"data": ${data} ,"type":"invoice.paid"}`,
    `\ufeff{"event":{"type":"invoice.paid","data":${data}}}`,
  ]) {
    const reply = await gateway.call("POST", `/sources/${source.id}/events`, body);
    expect(reply).toMatchObject({ status: 202, body: { event: { type: "invoice.paid" } } });
    await gateway.delivery(reply.body.event.id, { status: "succeeded" });
    expect(receiver.texts().at(-1)).toBe(
      `{"type":"invoice.paid","timestamp":"${reply.body.event.received_at}","data":${data}}`,
    );
  }
});

test("an event reaches only connections of its own tenant that want its type, on replay too", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(APPLICATION);
  const receiver = await startReceiver();
  const subscribe = async (name: string, fields: object) =>
    gateway.connect(source, await gateway.destination(`${receiver.url}/${name}`), fields);
  await subscribe("a-invoices", { tenant: "a", event_types: ["invoice.*"] });
  const users = await subscribe("a-users", { tenant: "a", event_types: ["user.created"] });
  const other = await subscribe("b", { tenant: "b" });
  await subscribe("none", {});
  async function reached(tenant?: string) {
    const { event } = await gateway.post(`/sources/${source.id}/events`, { type: "invoice.paid", data: {}, tenant });
    await gateway.settled();
    return { event: await gateway.event(event.id), paths: receiver.requests.splice(0).map(({ url }) => url.slice(6)) };
  }

  expect(await reached("a")).toMatchObject({
    paths: ["a-invoices"],
    event: { skipped: [{ connection_id: users.id }] },
  });
  expect((await reached()).paths).toEqual(["none"]);
  expect((await reached("c")).event.status).toBe("undelivered");
  expect((await gateway.post("/events/bulk_replay", { connection_id: other.id })).enqueued).toBe(0);
  expect(await gateway.all("/events?tenant=a&type=invoice.paid")).toHaveLength(1);

  await gateway.patch(`/connections/${other.id}`, { tenant: "c" });
  expect([(await reached("b")).paths, (await reached("c")).paths]).toEqual([[], ["b"]]);
});

test("a connection that passes to another tenant takes none of the first tenant's events along", async () => {
  const gateway = await startGateway();
  const { source, connection, receiver } = await gateway.wire({
    source: APPLICATION,
    connection: { tenant: "a", ...retries(1) },
    respond: () => 500,
  });
  const publish = async () =>
    (await gateway.post(`/sources/${source.id}/events`, { type: "user.created", data: {}, tenant: "a" })).event.id;
  await gateway.delivery(await publish(), { status: "dead" });
  await gateway.setStatus(connection, "paused");
  const held = await publish();

  await gateway.patch(`/connections/${connection.id}`, { tenant: "b", status: "active" });
  expect((await gateway.post("/events/bulk_retry", {})).enqueued).toBe(0);
  await gateway.delivery(held, { status: "cancelled" });
  expect(receiver.requests).toHaveLength(1);
});

test("an idempotency key gives the first event for 24 hours, also to concurrent calls", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: APPLICATION });
  const publish = (data: object, more = {}) =>
    gateway.call(
      "POST",
      `/sources/${source.id}/events`,
      { type: "user.created", data, ...more },
      { "idempotency-key": "k" },
    );

  const replies = await inParallel(12, () => publish({ n: 1 }));
  expect(new Set(replies.map(({ status, body }) => `${status} ${body.event.id}`)).size).toBe(1);
  for (const different of [publish({ n: 2 }), publish({ n: 1 }, { tenant: "a" })]) {
    expect(await different).toMatchObject({ status: 422, text: expect.stringContaining("Idempotency-Key") });
  }
  await gateway.settled();
  expect([(await gateway.all("/events")).length, receiver.requests.length]).toEqual([1, 1]);

  gateway.clock.advance(24 * 3_600_000);
  expect((await publish({ n: 2 })).status).toBe(202);
  await receiver.received(2);
});

test("what cannot be published or subscribed to is refused by name", async () => {
  const gateway = await startGateway();
  const { source, connection } = await gateway.wire({ source: APPLICATION });
  const ingest = await gateway.source();
  const events = `/sources/${source.id}/events`;
  for (const [method, path, body, status, field] of [
    ["POST", events, { type: "user.deleted", data: {} }, 422, "type"],
    ["POST", events, { type: "user.created" }, 422, "data"],
    ["POST", events, { type: "user.created", data: {}, tenant: "" }, 422, "tenant"],
    ["POST", events, { type: "user.created", data: "x".repeat(4 * 1024 * 1024) }, 413, "4194304"],
    ["POST", `/sources/${ingest.id}/events`, { type: "a", data: {} }, 422, "event_types"],
    ["PATCH", `/sources/${ingest.id}`, APPLICATION, 422, "event_types"],
    ["PATCH", `/connections/${connection.id}`, { event_types: ["order.*"] }, 422, "order.*"],
  ]) {
    expect(await gateway.call(method, path, body)).toMatchObject({ status, text: expect.stringContaining(field) });
  }
  expect(await gateway.all("/events")).toEqual([]);
});

test("JSON that API Gateway damaged is refused, and not published", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(APPLICATION);
  const body = '{"type":"user.created","data":"caf\ufffd"}';
  const event = {
    version: "2.0",
    rawPath: `/api/v1/sources/${source.id}/events`,
    rawQueryString: "",
    headers: { host: "gateway.test", authorization: `Bearer ${API_KEY}`, "content-length": String(body.length) },
    requestContext: { http: { method: "POST" } },
    body,
  };
  const reply = await createHandler(gateway.host.runtime)(event, lambdaContext("api"));
  expect(reply).toMatchObject({ statusCode: 400, body: expect.stringContaining("UTF-8") });
  expect(await gateway.all("/events")).toEqual([]);
});

test("a test event is marked, and needs no signature", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: { verification_secret: "s", verification_header: "X" } });
  expect((await gateway.post(`/sources/${source.id}/test`)).event.test).toBe(true);
  expect((await receiver.received(1))[0].headers["x-hookrail-test"]).toBe("true");
});

test("one event reaches many subscribers across a crash, with one delivery each", {
  timeout: 600_000,
}, async () => {
  // At full size, so many that their list is kept in S3.
  const count = IS_FULL_SIZE ? 1000 : 50;
  const gateway = await startGateway();
  const source = await gateway.source(APPLICATION);
  const receiver = await startReceiver();
  await inParallel(count + 20, async (n) =>
    gateway.connect(source, await gateway.destination(`${receiver.url}/${n}`), {
      tenant: n < count ? "ours" : "theirs",
    }),
  );

  // Only the first wake-ups get out.
  let batches = 0;
  gateway.interceptors.push(
    hanging(({ user, command }) => user === "api" && command === "SendMessageBatch" && ++batches > 2),
  );
  gateway
    .post(`/sources/${source.id}/events`, { type: "user.created", data: {}, tenant: "ours" })
    .catch(() => "cut off");
  await expect.poll(async () => (await gateway.all("/events")).length).toBe(1);
  const [{ id }] = await gateway.all("/events");
  const succeeded = async () => (await gateway.event(id)).deliveries.filter(({ status }) => status === "succeeded");
  await expect.poll(succeeded, { interval: 500 }).toHaveLength(20);
  expect((await gateway.event(id)).deliveries).toHaveLength(count);
  await gateway.restart();

  await receiver.received(count);
  await gateway.settled();
  expect(receiver.requests.map(({ url }) => Number(url.slice(6))).sort((a, b) => a - b)).toEqual(range(count));
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(count);
});

test("published events keep their order on each of many ordered subscribers", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(APPLICATION);
  const receiver = await startReceiver();
  await inParallel(12, async (n) =>
    gateway.connect(source, await gateway.destination(`${receiver.url}/${n}`), { ordering: {} }),
  );
  for (const data of range(4)) await gateway.post(`/sources/${source.id}/events`, { type: "invoice.paid", data });
  await gateway.settled();
  const byPath = Object.values(Object.groupBy(receiver.requests, ({ url }) => url));
  expect(byPath.map((own) => own.map(({ text }) => JSON.parse(text).data))).toEqual(Array(12).fill(range(4)));
});
