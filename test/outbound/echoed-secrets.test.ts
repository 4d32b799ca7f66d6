/** Providers and bots can repeat the credentials that they were sent, in any encoding. */
import { randomBytes } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { marshall } from "@aws-sdk/util-dynamodb";
import { expect, test } from "vitest";
import { packJson, unpackJson } from "../../functions/core/platform/packing.ts";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { HMAC_SOURCE, retries, signed } from "../support/samples.ts";

const KEY = "providerkey0123456789";

/** No mask could find the key in this form. */
const ECHO = [...KEY].reverse().join("");

const parrot = ({ body }, response) => void response.writeHead(200, { "content-type": "text/plain" }).end(body);

async function setUp() {
  const gateway = await startGateway();
  const [{ id: project_id }] = await gateway.all("/projects");
  const { api_key } = await gateway.post("/api_keys", { name: "Viewer", project_id, role: "viewer" });
  const provider = await startReceiver((_request, response) => {
    response.writeHead(200, { "content-type": `application/json; key=${ECHO}` }).end(`{"title":"${ECHO}"}`);
  });
  const source = await gateway.source(HMAC_SOURCE);
  return {
    gateway,
    project_id,
    provider,
    source,
    viewer: gateway.as({ authorization: `Bearer ${api_key.key}` }),
    refetch: { url: `${provider.url}?key=${KEY}` },
    async connect(from, fields: object, respond = parrot, destination = {}) {
      const { url } = await startReceiver(respond);
      return gateway.connect(from, await gateway.destination(url, destination), { ...retries(1), ...fields });
    },
    async deliver(body = "{}") {
      const id = await gateway.send(source, body, { headers: signed(body) });
      await gateway.settled();
      return id;
    },
    put: (item) => {
      const Item = marshall(item, { removeUndefinedValues: true });
      return gateway.aws("dynamodb", DynamoDBClient).send(new PutItemCommand({ TableName: "hookrail", Item }));
    },
  };
}

/** All that a client can read of every event. */
async function everything(client) {
  const events = await client.all("/events");
  const paths = events.flatMap(({ id }) => ["", "/body", "/attempts"].map((part) => `/events/${id}${part}`));
  return (await Promise.all(paths.map((path) => client.call("GET", path)))).map(({ text }) => text).join();
}

test("a viewer sees no refetched body, nor anything that was made from it", async () => {
  const { gateway, viewer, source, provider, refetch, connect, deliver } = await setUp();
  const [room, nextRoom] = [await gateway.source(), await gateway.source()];
  const intoHeaders = "const transform = ({ body }) => ({ body: '{}', headers: { [body.title]: body.title } })";
  const redirect = ({ text }, response) => void response.writeHead(302, { location: `/${encodeURI(text)}` }).end();
  const headerParrot = ({ headers }, response) => void response.end(Object.keys(headers).join());
  await connect(source, { refetch, reply_source_id: room.id });
  await connect(source, { refetch }, redirect);
  await connect(source, { refetch }, parrot, { format: "slack" });
  await connect(source, { refetch, transformation: intoHeaders }, headerParrot);
  await connect(source, { refetch, transformation: "const transform = ({ body }) => { throw body.title; }" });
  await connect(room, { reply_source_id: nextRoom.id });
  await connect(nextRoom, {}, parrot, { format: "discord" });
  const id = await deliver();
  for (const attempt of await gateway.attempts(id)) expect(JSON.stringify(attempt)).toContain(ECHO);

  provider.respond = (_request, response) => void response.end(Buffer.from(`\xff${ECHO}`, "latin1"));
  await deliver();
  const seen = await everything(viewer);
  expect(seen).not.toContain(ECHO);
  expect(seen).not.toContain("_base64");
  expect(await viewer.attempts(id)).toContainEqual(
    expect.objectContaining({ response_status: 302, error: "The server answered HTTP 302." }),
  );
  expect(await gateway.all(`/events?q=${ECHO}`)).toHaveLength(4);
  expect(await viewer.all(`/events?q=${ECHO}`)).toEqual([]);
});

test("a viewer still sees what a transform and a bot made of the event itself", async () => {
  const { gateway, viewer, source, refetch, connect, deliver } = await setUp();
  const room = await gateway.source();
  const transformation = "const transform = () => ({ body: 'hello' })";
  const connection = await connect(source, { transformation, reply_source_id: room.id });
  const id = await deliver();
  await gateway.patch(`/connections/${connection.id}`, { refetch });
  expect(await viewer.attempts(id)).toMatchObject([{ transformed_body: "hello", response_body: "hello" }]);
  expect(await viewer.all("/events?q=hello")).toMatchObject([{ type: "bot.reply" }]);
});

test("attempts and replies from release 0.1.0, which carry no mark, do not leak either", async () => {
  const { gateway, project_id, viewer, source, refetch, connect, deliver, put } = await setUp();
  const { vault } = gateway.host.runtime;
  const connection = await connect(source, { refetch, reply_source_id: (await gateway.source()).id });
  await connect(source, {});
  const id = await deliver('{"plain":true}');
  await gateway.patch(`/connections/${connection.id}`, { refetch: null });

  const [events, deliveries] = [await gateway.stored.events(), await gateway.stored.deliveries()];
  const context = JSON.stringify(unpackJson(events.find(({ sk }) => sk === id).head).headers);
  const delivery = deliveries.find((each) => each.eventId === id && each.connectionId === connection.id);
  const attempt = {
    ...unpackJson(vault.decrypt(project_id, "attempt", delivery.last.packed), context),
    refetched: undefined,
  };
  await put({
    ...delivery,
    last: { ok: true, packed: vault.encrypt(project_id, "attempt", packJson(attempt, context)) },
  });
  const reply = events.find(({ sk }) => sk !== id);
  const head = unpackJson(reply.head);
  head.reply.refetched = undefined;
  await put({
    ...reply,
    head: packJson(head),
    body: brotliCompressSync(ECHO),
    packing: "brotli",
    encrypted: undefined,
  });

  expect((await gateway.event(reply.sk)).body).toBe(ECHO);
  expect(JSON.stringify(await gateway.attempts(id))).toContain(ECHO);
  expect(await everything(viewer)).not.toContain(ECHO);
  expect((await viewer.attempts(id)).map(({ response_body }) => response_body)).toContain('{"plain":true}');
});

test("a bot's reply is stored encrypted, in the table and in the bucket", async () => {
  const { gateway, source, connect, deliver } = await setUp();
  const room = await gateway.source();
  const texts = [KEY, KEY + randomBytes(20_000).toString("hex")];
  for (const text of texts) {
    await connect(source, { reply_source_id: room.id }, (_request, response) => parrot({ body: text }, response));
  }
  await deliver();
  const replies = await gateway.all(`/events?source_id=${room.id}`);
  const stored = await Promise.all(replies.map(async ({ id }) => ({ id, body: await gateway.stored.bodyOf(id) })));
  expect(stored.map(({ body }) => typeof body).sort()).toEqual(["object", "string"]);
  for (const { id, body } of stored) {
    const bytes = await gateway.host.runtime.bucket.load(body);
    expect(await Promise.try(() => String(brotliDecompressSync(bytes))).catch(() => "")).not.toContain(KEY);
    expect(Buffer.from(bytes).includes(KEY)).toBe(false);
    expect(texts).toContain((await gateway.event(id)).body);
  }
});

test("a sender's key in a header of its own reaches the receiver and editors, and no viewer", async () => {
  const { gateway, viewer, source, connect } = await setUp();
  const repeat = ({ headers }, response) => void response.end(`${headers["x-api-key"]} ${headers["x-auth-token"]}`);
  await connect(source, {}, repeat, { headers: { "X-Auth-Token": "Bearer destination-token" } });
  const id = await gateway.send(source, "{}", { headers: { ...signed("{}"), "X-Api-Key": KEY } });
  const refused = await gateway.ingest(source, "{}", { headers: { "X-Api-Key": KEY } });
  expect(refused.status).toBe(401);
  await gateway.settled();

  // The destination's own header is write-only, also for editors.
  expect(await gateway.attempts(id)).toMatchObject([{ response_body: `${KEY} [redacted]` }]);
  const [held] = await gateway.all("/quarantined_webhooks");
  const rule = encodeURIComponent(JSON.stringify({ headers: { "X-Api-Key": { $startsWith: KEY[0] } } }));
  const paths = ["/events", "/deliveries", `/events/${id}`, `/events/${id}/attempts`, `/events?rule=${rule}`];
  for (const path of [...paths, "/quarantined_webhooks", `/quarantined_webhooks/${held.id}`]) {
    expect(JSON.stringify(await gateway.get(path)), path).toContain(KEY);
    expect(JSON.stringify(await viewer.get(path)), path).not.toContain(KEY);
  }
  expect(await viewer.all(`/events?rule=${rule}`)).toEqual([]);
});
