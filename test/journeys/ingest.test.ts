import Stripe from "stripe";
import { expect, test } from "vitest";
import { signedRequest } from "../../functions/core/providers/sample.ts";
import { createHandler } from "../../functions/ingest/handler.ts";
import { lambdaContext } from "../../lib/local/invoke.ts";
import { startGateway } from "../support/gateway.ts";
import { writesEvent } from "../support/inspector.ts";
import { HMAC_SOURCE, inParallel, SECRET, signed } from "../support/samples.ts";

const STRIPE_STYLE = {
  verification_secret: "whsec_stripe",
  verification_header: "Stripe-Signature",
  verification_header_format: "kv",
  verification_timestamp_key: "t",
  verification_payload_template: "{timestamp}.{body}",
  verification_tolerance_seconds: 300,
};

function stripeHeaders(payload: string, time: number, secret = "whsec_stripe") {
  const timestamp = Math.floor(time / 1000);
  return { "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp }) };
}

test("a token that is unknown, altered, deleted or an application's is a 404", async () => {
  const gateway = await startGateway();
  const [source, deleted] = [await gateway.source(), await gateway.source()];
  await gateway.delete(`/sources/${deleted.id}`);
  const altered = source.token.slice(0, -1) + (source.token.endsWith("0") ? "1" : "0");
  const application = await gateway.source({ event_types: ["a"] });
  for (const token of ["nope", "", "a".repeat(64), "a".repeat(3000), altered, deleted.token, application.token]) {
    expect((await gateway.ingest({ token })).status).toBe(404);
  }
  expect(await gateway.all("/events")).toEqual([]);
});

test("requests signed by the stripe package verify, and stale or future ones are quarantined with the reason", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: STRIPE_STYLE });
  const now = gateway.clock.now();
  const post = async (headers: object) => (await gateway.ingest(source, '{"id":"evt_1"}', { headers })).status;

  expect(await post(stripeHeaders('{"id":"evt_1"}', now))).toBe(200);
  expect(await post(stripeHeaders('{"id":"evt_1"}', now - 400_000))).toBe(401);
  expect(await post(stripeHeaders('{"id":"evt_1"}', now + 400_000))).toBe(401);
  expect(await post(stripeHeaders('{"id":"evt_2"}', now))).toBe(401);
  expect(await post({})).toBe(401);

  const reasons = (await gateway.all("/quarantined_webhooks")).map(({ reason }) => reason).reverse();
  expect(reasons).toEqual([/tolerance/, /tolerance/, /does not match/, /missing/].map((r) => expect.stringMatching(r)));
  await receiver.received(1);
  expect(await gateway.all("/events")).toHaveLength(1);
});

test("the previous secret verifies until it is cleared, and each change applies to the very next request", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(HMAC_SOURCE);
  const post = async (secret: string) => (await gateway.ingest(source, "{}", { headers: signed("{}", secret) })).status;

  await gateway.patch(`/sources/${source.id}`, { verification_secret: "new\n", verification_previous_secret: SECRET });
  expect([await post("new"), await post(SECRET), await post("other")]).toEqual([200, 200, 401]);
  await gateway.patch(`/sources/${source.id}`, { verification_previous_secret: null });
  expect([await post("new"), await post(SECRET)]).toEqual([200, 401]);
  await gateway.patch(`/sources/${source.id}`, { verification_secret: null });
  expect(await post("other")).toBe(200);
});

test("credentials are redacted before storage, in events and in quarantine", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(HMAC_SOURCE);
  const credentials = {
    authorization: "Bearer abc",
    "proxy-authorization": "Basic abc",
    cookie: "a=1; b=2",
    "x-leak": `token ${SECRET}`,
    "x-original-url": source.url,
  };
  await gateway.send(source, "{}", { headers: { ...credentials, ...signed("{}") } });
  await gateway.ingest(source, "{}", { headers: credentials });

  const redacted = Object.fromEntries(Object.keys(credentials).map((name) => [name, "[redacted]"]));
  expect(await gateway.all("/events")).toMatchObject([{ headers: redacted }]);
  expect(await gateway.all("/quarantined_webhooks")).toMatchObject([{ headers: redacted }]);
});

test("a release checks with today's secret as of the arrival, and makes one event however often it is asked", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ source: STRIPE_STYLE });
  await gateway.ingest(source, '{"n":1}', { headers: stripeHeaders('{"n":1}', gateway.clock.now(), "whsec_right") });
  const [{ id }] = await gateway.all("/quarantined_webhooks?q=N");
  expect((await gateway.get(`/quarantined_webhooks/${id}`)).quarantined_webhook.body).toBe('{"n":1}');
  const release = () => gateway.call("POST", `/quarantined_webhooks/${id}/release`);
  expect(await release()).toMatchObject({ status: 422, text: expect.stringContaining("does not match") });

  gateway.clock.advance(3_600_000);
  await gateway.patch(`/sources/${source.id}`, { verification_secret: "whsec_right" });
  const replies = await inParallel(8, release);
  const released = new Set(replies.filter(({ status }) => status !== 404).map(({ body }) => body.event.id));
  expect(released.size).toBe(1);

  await gateway.delivery([...released][0], { status: "succeeded" });
  expect(receiver.texts()).toEqual(['{"n":1}']);
  expect(await gateway.all("/events")).toHaveLength(1);
  expect(await gateway.all("/quarantined_webhooks")).toEqual([]);
});

test("a signature in a redacted header can still be checked on release", async () => {
  const gateway = await startGateway();
  const source = await gateway.source({ ...HMAC_SOURCE, verification_header: "Authorization" });
  await gateway.ingest(source, "{}", { headers: { authorization: signed("{}", "right")["x-hub-signature-256"] } });
  await gateway.patch(`/sources/${source.id}`, { verification_secret: "right" });
  const [{ id }] = await gateway.all("/quarantined_webhooks");
  expect((await gateway.post(`/quarantined_webhooks/${id}/release`)).event.headers.authorization).toBe("[redacted]");
});

test("quarantine keeps 600 requests a minute for a source, and still refuses the rest", async () => {
  const gateway = await startGateway();
  const source = await gateway.source(HMAC_SOURCE);
  // The clock stands still, so the minute cannot end on a slow machine.
  gateway.clock.freeze();
  const replies = await inParallel(610, () => gateway.ingest(source));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([401]));
  expect(await gateway.all("/quarantined_webhooks")).toHaveLength(600);
  expect(await gateway.stored.alerts()).toHaveLength(1);
});

test("a body that API Gateway damaged can never be released, and one that it may have damaged waits for a person", async () => {
  const gateway = await startGateway();
  const { source } = await gateway.wire();
  const event = {
    rawPath: `/ingest/${source.token}`,
    rawQueryString: "",
    headers: { "content-type": "text/plain", "content-length": "4" },
    requestContext: { http: { method: "POST" } },
    body: "caf\ufffd",
    isBase64Encoded: false,
  };
  expect((await createHandler(gateway.host.runtime)(event, lambdaContext("ingest"))).statusCode).toBe(422);

  const [{ id, reason }] = await gateway.all("/quarantined_webhooks");
  expect(reason).toContain("Content-Length");
  expect((await gateway.call("POST", `/quarantined_webhooks/${id}/release`)).status).toBe(422);

  // The length fits, as it would if three bytes of an emoji had been replaced.
  const { runtime } = gateway.host;
  const onAws = createHandler({ ...runtime, settings: { ...runtime.settings, isLocal: false } });
  async function statusOnAws({ token }, more = {}) {
    const headers = { ...event.headers, "content-length": "6", ...more };
    return (await onAws({ ...event, rawPath: `/ingest/${token}`, headers }, lambdaContext("ingest"))).statusCode;
  }
  expect(await statusOnAws(source)).toBe(422);
  expect(await gateway.all("/events")).toEqual([]);
  const [held] = await gateway.all("/quarantined_webhooks");
  expect(held.reason).toContain("U+FFFD");
  await gateway.post(`/quarantined_webhooks/${held.id}/release`);

  expect(await statusOnAws(await gateway.source(HMAC_SOURCE), signed(event.body))).toBe(200);
  const secret = `whsec_${"A".repeat(32)}`;
  for (const [provider, status] of Object.entries({ okta: 200, standard_webhooks: 200, svix: 200, token: 422 })) {
    const preset = await gateway.source({ provider, verification_secret: secret });
    const sent = signedRequest({ provider, secret, url: preset.url, body: event.body, now: gateway.clock.now() });
    expect(await statusOnAws(preset, sent.headers), provider).toBe(status);
  }
  await gateway.send(source, event.body);
});

test("a write that stalls for so long that pruning may have taken its body is not acknowledged", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { source } = await gateway.wire();
  gateway.interceptors.push((call, proceed) => {
    if (writesEvent(call)) gateway.clock.advance(31 * 86_400_000);
    return proceed();
  });
  expect((await gateway.ingest(source)).status).toBe(503);
});

test("a wrong token reads nothing of a source but the source, and a change applies to the very next request", async () => {
  const gateway = await startGateway();
  const { source, connection, receiver } = await gateway.wire();
  const commands = [];
  gateway.interceptors.push(({ user, command }, proceed) => {
    if (user === "ingest" && command !== "GetSecretValue") commands.push(command);
    return proceed();
  });
  expect((await gateway.ingest({ token: `${source.token.slice(0, 32)}${"0".repeat(32)}` })).status).toBe(404);
  expect(new Set(commands)).toEqual(new Set(["BatchGetItem"]));

  for (const version of ["a", "b", "c"]) {
    await gateway.patch(`/connections/${connection.id}`, { routing_rule: { body: { version } } });
    for (const sent of ["a", "b", "c"]) await gateway.send(source, { version: sent, under: version });
  }
  await gateway.settled();
  const delivered = receiver.texts().map((text) => Object.values(JSON.parse(text)).join(""));
  expect(delivered.sort()).toEqual(["aa", "bb", "cc"]);
  await gateway.delete(`/sources/${source.id}`);
  expect((await gateway.ingest(source)).status).toBe(404);
});

test("a destination that leads back to its own source does not loop for ever", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  await gateway.connect(source, await gateway.destination(source.url));
  await gateway.send(source);
  await gateway.settled();
  expect(await gateway.all("/events?status=undelivered")).toHaveLength(1);
  const [last, ...earlier] = await gateway.all("/events");
  expect((await gateway.event(last.id)).skipped[0].reason).toContain("loop");
  expect(earlier).toHaveLength(5);
});
