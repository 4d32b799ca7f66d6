import { Webhook } from "svix";
import { expect, test } from "vitest";
import { toSegment } from "../../functions/core/message/path-segment.ts";
import { startGateway } from "../support/gateway.ts";

const EXAMPLE = '{"id":9007199254740993,"total":10.50,"7":1e400,"city":"Zürich"}';

test("the catalogue describes, adds and removes types, keeps every digit, and gives test events their data", async () => {
  const gateway = await startGateway();
  const { source, receiver, connection } = await gateway.wire({ source: { event_types: ["invoice.paid"] } });
  const types = `/sources/${source.id}/event_types`;
  const put = (name, body, headers = {}) => gateway.call("PUT", `${types}/${toSegment(name)}`, body, headers);
  const names = async () => (await gateway.get(`/sources/${source.id}`)).source.event_types;

  const blank = await gateway.call("GET", `${types}/invoice.paid`);
  expect(blank.body.event_type).toMatchObject({ name: "invoice.paid", description: null, schema: null, example: null });
  const saved = await put(
    "invoice.paid",
    `\uFEFF{"description": " Paid.\\r\\nIn full. ", "schema": {"maximum": 18446744073709551615}, "example": ${EXAMPLE}}`,
  );
  expect(saved.body.event_type).toMatchObject({ description: "Paid.\nIn full.", example_json: EXAMPLE });
  for (const digits of ['"id":9007199254740993', '"total":10.50', '"maximum":18446744073709551615']) {
    expect(saved.text).toContain(digits);
  }
  const sentBack = await put("invoice.paid", saved.text);
  expect([sentBack.text, sentBack.headers.get("etag")]).toEqual([saved.text, saved.headers.get("etag")]);
  expect((await put("invoice.paid", { example: 1 }, { "if-match": blank.headers.get("etag") })).status).toBe(412);
  expect((await gateway.get(`/sources/${source.id}`)).source).toEqual(source);

  await gateway.post(`/sources/${source.id}/test`, { type: "invoice.paid" });
  await receiver.received(1);
  expect(String(receiver.requests[0].body)).toContain(`"data":${EXAMPLE}}`);
  expect((await put("invoice.paid", { example: null })).body.event_type).toMatchObject({
    description: "Paid.\nIn full.",
    example: null,
  });

  for (const name of ["orders/create", "größe.100%"]) expect((await put(name, { description: name })).status).toBe(200);
  expect(await names()).toEqual(["invoice.paid", "orders/create", "größe.100%"]);
  const first = await gateway.get(`${types}?limit=2`);
  const second = await gateway.get(`${types}?limit=2&cursor=${first.next_cursor}`);
  expect([...first.event_types, ...second.event_types].map(({ name }) => name)).toEqual((await names()).sort());
  expect(second).toMatchObject({ event_types: [{ description: "orders/create" }], next_cursor: null });

  const other = await gateway.source({ event_types: ["a", "b", "c.full", "d", "e.full"] });
  await gateway.patch("/tenants/acme", {});
  const found = async (path) => (await gateway.all(path, "event_types")).map(({ name }) => name);
  expect(await found(`${types}?q=IN+full`)).toEqual(["invoice.paid"]);
  expect(await found("/tenants/acme/event_types?name=e.full")).toEqual(["e.full"]);
  const search = (cursor = 0) => gateway.get(`/tenants/acme/event_types?q=Full&limit=2&cursor=${cursor}`);
  const start = await search();
  expect([start, await search(start.next_cursor)]).toMatchObject([
    { event_types: [{ name: "invoice.paid" }, { name: "c.full" }] },
    { event_types: [{ name: "e.full", source_id: other.id }], next_cursor: null },
  ]);
  expect(await gateway.get(`/tenants/acme/event_types?source_id=${other.id}&limit=1`)).toMatchObject({
    event_types: [{ name: "a" }],
    sources: [{ event_types: await names() }, { event_types: other.event_types }],
  });

  const refusals = [
    ["name", await put("two words", {})],
    ["example", await put("new", { example: "x".repeat(33_000) })],
    ["schema", await put("new", { schema: "{}" })],
    ["event_types", await gateway.call("PUT", `/sources/${(await gateway.source()).id}/event_types/a`, {})],
  ];
  for (const [field, { body }] of refusals) expect(Object.keys(body.error.fields)).toEqual([field]);

  await gateway.patch(`/connections/${connection.id}`, { event_types: ["invoice.paid"] });
  expect((await gateway.call("DELETE", `${types}/invoice.paid`)).body.error.message).toContain("subscribes to");
  await gateway.delete(`${types}/${toSegment("orders/create")}`);
  expect((await gateway.call("GET", `${types}/${toSegment("orders/create")}`)).status).toBe(404);
  expect(await names()).toEqual(["invoice.paid", "größe.100%"]);

  for (const event_types of [["invoice.paid"], ["invoice.paid", "größe.100%"]]) {
    await gateway.patch(`/sources/${source.id}`, { event_types });
  }
  expect((await gateway.get(types)).event_types.map(({ description }) => description)).toEqual([
    null,
    "Paid.\nIn full.",
  ]);

  const entries = () => gateway.stored.keyedBy(`catalogue#${source.id}`);
  // More entries than one page of the job removes.
  for (let index = 0; index < 50; index++) await put(`type.${index}`, {});
  expect(await entries()).toHaveLength(51);
  await gateway.delete(`/sources/${source.id}`);
  await expect.poll(entries).toEqual([]);
});

test("without its envelope and with Svix's headers, a source serves a receiver that was written for Svix", async () => {
  const gateway = await startGateway();
  const fromSvix = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;
  const { source, destination, connection, receiver } = await gateway.wire({
    source: { event_types: ["invoice.paid"], envelope: false, svix_headers: true },
    destination: { signing_secret: fromSvix },
    respond: () => (receiver.requests.length === 1 ? 500 : 200),
  });
  const change = (fields) => gateway.patch(`/sources/${source.id}`, fields);
  const publish = (data, key) =>
    gateway.call("POST", `/sources/${source.id}/events`, `{"type":"invoice.paid","data": ${data}}`, {
      "idempotency-key": key,
    });
  async function verify(number, secret) {
    await receiver.received(number);
    const { headers, body } = receiver.requests[number - 1];
    new Webhook(secret).verify(
      body,
      Object.fromEntries(Object.entries(headers).filter(([name]) => /^svix-/.test(name))),
    );
    return String(body);
  }

  const data = '{ "data": 1, "id": 9007199254740993 }';
  const { id } = (await publish(data, "first")).body.event;
  expect(await verify(1, fromSvix)).toBe(data);
  await gateway.delivery(id, { attempts: 1, retryable: true });

  const { signing_secret: next } = await gateway.post(`/destinations/${destination.id}/secret/rotation`);
  await change({ envelope: true });
  await gateway.post(`/events/${id}/retries`, { connection_id: connection.id });
  expect([await verify(2, fromSvix), await verify(2, next)]).toEqual([data, data]);
  expect((await publish('{"data":1,"id":9007199254740993}', "first")).body.event.id).toBe(id);
  expect((await publish("1", "first")).status).toBe(422);

  await change({ svix_headers: false });
  await publish(data, "second");
  await expect(verify(3, next)).rejects.toThrow("Missing required headers");
  expect(JSON.parse(String(receiver.requests[2].body))).toMatchObject({ type: "invoice.paid", data: { data: 1 } });

  for (const fields of [{ envelope: false }, { svix_headers: true }]) {
    const { body } = await gateway.call("POST", "/sources", { name: "Ingest", ...fields });
    expect(Object.keys(body.error.fields)).toEqual(Object.keys(fields));
  }
});
