/**
 * Made `v3-features.json.gz`, which holds what `v3.json.gz` is too old for: batches, tenants, the audit log, erasure,
 * managed configuration, AWS targets and logins. It was run on commit d108031, with `snapshot.ts` beside it:
 *
 *     cp test/format/make-v3-features.ts test/format/make.test.ts && npm test -- format/make
 *
 * No item is written by hand. Work is left unfinished by stalling the jobs function, or by failing one AWS call.
 */
import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { configurer } from "../configuration/support.ts";
import { rolledUp } from "../metrics/recount.ts";
import { certificateFor } from "../support/certificate.ts";
import { writesAuditEvent, writesEvent } from "../support/inspector.ts";
import { HMAC_SOURCE, retries, SECRET, signed } from "../support/samples.ts";
import { startApplication } from "../tenants/support.ts";
import { RECEIVER_URL, startSampleReceiver } from "./sample.ts";
import { snapshot, writeSample } from "./snapshot.ts";

test("a gateway is left with the records and the unfinished work of each later feature", async () => {
  const { resolveHost } = await startSampleReceiver(({ url }, response) =>
    url === "/throttled" ? response.writeHead(429, { "retry-after": "60" }).end() : url === "/dead" ? 500 : 200,
  );
  const pageSizes = { bulk: 1, split: 2 };
  const application = await startApplication({ resolveHost, pageSizes, expectFaults: true });
  const { gateway } = application;
  gateway.clock.freeze();

  const ids = { sources: {}, connections: {}, events: {}, jobs: {} };
  const urlOf = (name: string) => `${RECEIVER_URL}/${name}`;
  async function wire(name: string, { source = {}, destination = {}, connection = {} } = {}) {
    const from = source.id ? source : await gateway.source({ name, ...source });
    const to = await gateway.destination(destination.arn ? undefined : urlOf(name), { name, ...destination });
    ids.connections[name] = (await gateway.connect(from, to, { name, ...connection })).id;
    ids.sources[name] = from.id;
    return from;
  }
  function send(source, body: object) {
    gateway.clock.advance(1);
    return gateway.send(source, body);
  }
  async function failing(matches, step: () => Promise<unknown>) {
    gateway.interceptors.push((call, proceed) => (matches(call) ? Promise.reject(new Error("Cut off")) : proceed()));
    await step();
    gateway.interceptors.pop();
  }
  async function start(name: string, path: string, body?: object) {
    ids.jobs[name] = (await (body ? gateway.post(path, body) : gateway.delete(path))).job.id;
  }
  async function quarantined(name: string) {
    const source = await wire(name, { source: { ...HMAC_SOURCE, verification_secret: "a wrong secret" } });
    for (const body of ['{"n":1}', '{"n":2}']) {
      gateway.clock.advance(1);
      await gateway.ingest(source, body, { headers: signed(body) });
    }
    return gateway.patch(`/sources/${source.id}`, { verification_secret: SECRET });
  }
  const [succeeded, paused] = [{ status: "succeeded" }, { status: "paused" }];

  // Logins, an AWS target and a transform's secrets. One event is held for all of them.
  const aws = { access_key_id: "AKIAOFTHETESTSONLY00", secret_access_key: "a-secret-key" };
  const oauth2 = { token_url: urlOf("token"), client_id: "id", client_secret: "secret", scope: "write" };
  const shared = await gateway.source({ name: "logins" });
  for (const [name, destination] of Object.entries({
    bearer: { auth: { type: "bearer", token: "a-token" }, forward_path: true },
    basic: { auth: { type: "basic", username: "user", password: "password" } },
    oauth2: { auth: { type: "oauth2", ...oauth2 } },
    sigv4: { auth: { type: "aws_sigv4", service: "execute-api", region: "eu-west-1" }, aws },
    sqs: { arn: "arn:aws:sqs:eu-west-1:123456789012:orders", aws: { ...aws, endpoint: RECEIVER_URL } },
  })) {
    await wire(name, { source: shared, destination, connection: paused });
  }
  const transform = {
    transformation: "function transform(request, env) { return { body: { key: env.KEY } }; }",
    transformation_env: { KEY: "a-key" },
    routing_rule: { $or: [{ body: { n: { $gte: 1 } } }], $not: { query: { test: { $exist: true } } } },
  };
  await wire("transform", { source: shared, connection: { ...paused, ...transform } });
  await send(shared, { n: 1 });
  await gateway.destination("https://receiver.test/tls", {
    name: "tls",
    tls: { ca: certificateFor("authority").cert },
  });

  // Managed configuration. A prune has retired one connection, and keeps it for the event that it holds.
  const { apply, find } = configurer(gateway);
  const configuration = {
    sources: { shop: { name: "managed" } },
    destinations: { kept: { name: "kept", url: urlOf("kept") } },
    connections: { kept: { source: "shop", destination: "kept" } },
  };
  await apply({
    sources: configuration.sources,
    destinations: { ...configuration.destinations, retired: { name: "retired", url: urlOf("retired") } },
    connections: { ...configuration.connections, retired: { source: "shop", destination: "retired", ...paused } },
  });
  ids.connections.retired = (await find("connection", "retired")).id;
  await gateway.delivery(
    await send(await find("source", "shop"), { n: 1 }),
    succeeded,
    await find("connection", "kept"),
  );
  await apply(configuration, { prune: true });

  // Tenants, with the portal's settings and the catalogue.
  await gateway.patch("/portal_settings", {
    name: "Pay",
    colour: "#336699",
    frame_origins: ["https://app.example.com"],
  });
  await gateway.patch(`/sources/${application.source.id}/event_types/invoice.paid`, { description: "It is paid." });
  for (const id of ["acme", "leaving"]) {
    const portal = await application.tenant(id, { name: id, email: `${id}@example.com`, metadata: { plan: "pro" } });
    await portal.post("/endpoints", { url: urlOf(id), description: "Live", headers: { "X-Own": "1" } });
    ids.events[id] = await application.publish(id, { n: 1 }, { "idempotency-key": id });
    await gateway.delivery(ids.events[id], succeeded);
  }
  const portalToken = (await gateway.post("/tenants/acme/portal_sessions")).portal_session.token;

  // A rotated URL, the kept reply of an API call, and a signed token that has been spent.
  const rotated = await gateway.source({ name: "rotated" });
  await gateway.post(`/sources/${rotated.id}/token/rotation`, { grace_seconds: 3600 });
  ids.sources.keyed = (await gateway.post("/sources", { name: "keyed" }, { "idempotency-key": "once" })).source.id;
  const mailgun = await gateway.source({ name: "mailgun", provider: "mailgun", verification_secret: SECRET });
  const [timestamp, token] = [String(Math.floor(gateway.clock.now() / 1000)), "a".repeat(50)];
  const signature = {
    timestamp,
    token,
    signature: createHmac("sha256", SECRET).update(`${timestamp}${token}`).digest("hex"),
  };
  await send(mailgun, { signature, "event-data": { event: "delivered" } });

  // History for the jobs below.
  const searched = await wire("searched", { source: { search_keys: ["order"] } });
  ids.events.searched = await send(searched, { order: "o-1", customer: "c-1" });
  const erased = await wire("erased", { source: { dedupe: { window: 3600 } } });
  ids.events.erased = await send(erased, { person: "to be forgotten" });
  ids.events.erasedCopy = await send(erased, { person: "to be forgotten" });
  const cancelled = await wire("cancelled", { connection: paused });
  for (const n of [1, 2]) ids.events[`cancelled${n}`] = await send(cancelled, { n });
  const [released, discarded] = [await quarantined("released"), await quarantined("discarded")];
  await gateway.patch("/alert_webhook", { url: urlOf("alerts") });
  await expect.poll(gateway.stored.moving).toEqual([]);
  await expect.poll(gateway.stored.runningJobs).toEqual([]);
  await rolledUp(gateway);

  // From here on no job gets further than the call that starts it.
  gateway.interceptors.push(({ user }, proceed) => (user === "jobs" ? new Promise(() => {}) : proceed()));
  const batches = await wire("batch", { source: { split: { path: "items" } }, connection: { ordering: {} } });
  ids.events.batch = await send(batches, { items: [1, 2, 3, 4, 5].map((n) => ({ n })) });
  await send(batches, { n: 6 });
  await expect.poll(async () => (await gateway.stored.all()).some(({ kind }) => kind === "waiter")).toBe(true);
  await gateway.delivery(await send(await wire("dead", { connection: retries(1) }), { n: 1 }), { status: "dead" });
  const throttled = await wire("throttled", { destination: { max_concurrency: 1 } });
  await gateway.delivery(await send(throttled, { n: 1 }), { attempts: 1 });
  await expect.poll(gateway.stored.leased).toEqual([]);

  await gateway.patch(`/sources/${searched.id}`, { search_keys: ["order", "customer"] });
  await start("erase", `/events/${ids.events.erased}`);
  await start("eraseTenant", "/tenants/leaving");
  let written = 0;
  await failing(
    (call) => writesEvent(call) && ++written > 1,
    () => start("release", "/quarantined_webhooks/bulk_release", { source_id: released.source.id }),
  );
  await failing(
    ({ command }) => command === "DeleteObjects",
    () => start("discard", "/quarantined_webhooks/bulk_delete", { source_id: discarded.source.id }),
  );

  // Two audit events that are not in the log yet: one is an intent, and one is in its record's outbox.
  await failing(writesAuditEvent, () => start("cancel", "/events/bulk_cancel", { source_id: cancelled.id }));
  await failing(writesAuditEvent, () => gateway.patch(`/sources/${rotated.id}`, { name: "renamed" }));
  await gateway.patch("/event_log", { partitions: 32 });

  const stored = await snapshot(gateway, [
    ...["configuration", "portal_settings", "event_log", "audit_events?limit=100", "jobs", "events?key=o-1"],
    ...["tenants", "tenants/acme", "tenants/acme/endpoints", "tenants/acme/events", "tenants/acme/event_types"],
    "metrics?window=30d",
  ]);
  const tokens = { portal: portalToken, rotated: rotated.token, mailgun: mailgun.token };
  writeSample("v3-features.json.gz", { ...stored, ids, tokens, signature, configuration });
});
