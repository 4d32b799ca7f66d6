/** One webhook from the sender to the destination, with each thing that can happen to it on the way. */
import { strict as assert } from "node:assert";
import { HMAC_SOURCE, range, signed } from "../../../support/samples.ts";
import { FORMATS, order, orderLine, TRANSFORM } from "../inputs.ts";
import { deliveries, type Scenario } from "../stage.ts";

const KEYS = { access_key_id: "AKIAOFTHEBENCHMARK00", secret_access_key: "not-a-real-secret-key" };

const arnOf = (service: string, resource: string) => `arn:aws:${service}:us-east-1:000000000000:${resource}`;

const TARGETS = {
  SQS: arnOf("sqs", "orders"),
  SNS: arnOf("sns", "orders"),
  EventBridge: arnOf("events", "event-bus/orders"),
  Lambda: arnOf("lambda", "function:orders"),
  Kinesis: arnOf("kinesis", "stream/orders"),
  S3: "arn:aws:s3:::orders",
};

/** The settings of each way that is timed. */
function waysTo(url: string, replySourceId: string) {
  const logins = {
    bearer: { token: "a-token" },
    basic: { username: "hookrail", password: "a-password" },
    oauth2: { token_url: `${url}/token`, client_id: "hookrail", client_secret: "a-secret" },
    aws_sigv4: { service: "execute-api", region: "us-east-1" },
  };
  return [
    ["plain", {}],
    ["with dedupe", { source: { dedupe: { window: 3600, key: "X-Request-Id" } } }],
    ["with search keys", { source: { search_keys: ["id", "X-Request-Id"] } }],
    ["with a rule", { connection: { routing_rule: { body: { "lines.*.sku": { $regex: "^last$" } } } } }],
    ["in order", { connection: { ordering: { key: "id" } } }],
    ["under a rate limit", { destination: { rate_limit: 100, rate_limit_period: "second" } }],
    ["under max_concurrency", { destination: { max_concurrency: 5 } }],
    ["with a transform", { connection: { transformation: TRANSFORM } }],
    ["with a refetch", { connection: { refetch: { url: `${url}/objects/{body.id}` } } }],
    ["to a bot that replies", { destination: { url: `${url}/bot` }, connection: { reply_source_id: replySourceId } }],
    ...["slack", "discord", "campfire", "basecamp"].map((format) => [`to ${format}`, { destination: { format } }]),
    ...Object.entries(logins).map(([type, login]) => [
      `with ${type} auth`,
      { destination: { auth: { type, ...login }, aws: type === "aws_sigv4" ? KEYS : undefined } },
    ]),
    ...Object.entries(TARGETS).map(([name, arn]) => [
      `to ${name}`,
      { destination: { arn, aws: { ...KEYS, endpoint: url } } },
    ]),
  ];
}

export const delivery: Scenario = {
  via: "API",
  name: "delivery",
  sizes: [1, 10, 100],
  unit: "KB",
  async run({ call, timeCall, timeDelivered, wire, ingest, receiver, deployment }, size) {
    const { body, headers } = order(1000 * size);
    receiver.object = body;
    const replies = (await call("POST /sources", { name: "Replies" })).source;
    for (const [name, settings] of waysTo(receiver.url, replies.id)) {
      const { source, destination } = await wire({ ...settings, source: { ...HMAC_SOURCE, ...settings.source } });
      const send = (id: string) =>
        ingest(source, { body, headers: { ...headers, ...signed(body), "x-request-id": id } });
      // The first events fill the cache of configuration.
      for (const id of ["a", "b"]) await send(id).then(deployment.settled);
      const id = await timeDelivered(`A webhook ${name}`, { ...deliveries(1), bytes: body.length }, () => send("c"));
      assert.equal((await call("GET /events/{id}", { id })).event.status, "delivered", name);
      if (destination.type === "sqs")
        await timeCall("GET /destinations/{id}/access", { id: destination.id }, { reads: 1, sends: 1 });
    }
  },
};

export const bodies: Scenario = {
  via: "API",
  name: "bodies",
  sizes: [10, 400, 4000],
  unit: "KB",
  async run({ timeCall, timeDelivered, wire, ingest }, size) {
    const bytes = 1000 * size;
    const stored = { reads: 1, bytes };
    for (const [name, format] of Object.entries(FORMATS)) {
      const routing_rule = { body: { [format.path]: "last" } };
      const { source, connection } = await wire({ source: { body_format: "auto" }, connection: { routing_rule } });
      const webhook = order(bytes, format);
      const id = await timeDelivered(`A rule on ${name}`, { ...deliveries(1), bytes }, () => ingest(source, webhook));
      await timeCall(`GET /events/{id}/view, ${name}`, { id }, stored);
      await timeCall(`GET /events, by q in ${name}`, { event_id: id, q: "no such text" }, stored);
      if (format !== FORMATS.JSON) continue;

      await timeCall("GET /events/{id}, with a large body", { id }, stored);
      await timeCall("GET /events/{id}/body", { id }, stored);
      for (const [list, record] of Object.entries({ connections: connection, sources: source })) {
        await timeCall(
          `POST /${list}/{id}/transformation_preview`,
          { id: record.id, event_id: id, code: TRANSFORM },
          stored,
        );
      }
    }
  },
};

export const batches: Scenario = {
  via: "API",
  name: "batches",
  sizes: [5, 50, 500],
  unit: "items",
  async run({ timeDelivered, wire, ingest }, size) {
    const body = JSON.stringify(range(size).map(orderLine));
    const whole = await wire({ source: { type_key: "*.sku" } });
    await timeDelivered("A batch, as one event", { ...deliveries(1), bytes: body.length }, () =>
      ingest(whole.source, { body }),
    );
    const split = await wire({ source: { split: {} } });
    await timeDelivered("A batch, split", deliveries(size), () => ingest(split.source, { body }));
  },
};

export const listeners: Scenario = {
  via: "API",
  name: "listeners",
  sizes: [5, 20, 200],
  unit: "waiting events",
  async run({ call, timeCall, ingest }, size) {
    const { source } = await call("POST /sources", { name: "Shop" });
    const { id } = (await timeCall("POST /listeners", { source_id: source.id, name: "laptop" }, { writes: 2 }))
      .listener;
    await timeCall("POST /listeners/{id}/claims, of nothing", { id }, { reads: 1 });
    for (const _ of range(size)) await ingest(source, order(2000));

    const changeOne = { reads: 1, writes: 1 };
    const { ticket } = (await timeCall("POST /listeners/{id}/claims", { id }, changeOne)).claim;
    await timeCall("POST /listeners/{id}/renewals", { id, ticket }, changeOne);
    await timeCall("POST /listeners/{id}/releases", { id, ticket }, changeOne);
    const { claim } = await call("POST /listeners/{id}/claims", { id });
    const result = { id, ticket: claim.ticket, duration_ms: 1, response_status: 200 };
    assert.ok((await timeCall("POST /listeners/{id}/results", result, changeOne)).accepted);
  },
};
