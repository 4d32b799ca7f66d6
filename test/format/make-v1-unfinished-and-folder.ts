/**
 * Made `v1-unfinished.json.gz` and `v1-folder.tar.gz`. A sample must be written by the release that it stands for, so
 * this runs only there: check that release out (0.1.0 is commit ccd9b42), copy this folder's `.ts` files into it, and
 *
 *     cp test/format/make-v1-unfinished-and-folder.ts test/format/make.test.ts && npm test -- format/make
 *
 * No item is written by hand. Work is left unfinished by failing the AWS call that would take it further.
 */
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { mintLoginLink } from "../../functions/core/team/operator.ts";
import type { AwsCall } from "../support/aws-calls.ts";
import { client } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";
import { gitHubAccount } from "../support/github.ts";
import { startTeam, tokenOf } from "../support/people.ts";
import { startProcess } from "../support/process.ts";
import { HMAC_SOURCE, retries, SECRET, signed } from "../support/samples.ts";
import { RECEIVER_URL, startSampleReceiver } from "./sample.ts";
import { snapshot, writeSample } from "./snapshot.ts";
import {
  BOT_TOKEN,
  openUnfinishedWork,
  PROVIDER_TOKEN,
  respond,
  SIGNING_SECRET,
  summarise,
} from "./unfinished-work.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** Just too large for the table, however it is compressed. */
const large = (n: number) => JSON.stringify({ n, noise: randomBytes(8400).toString("base64") });

const save = (sample: object) => writeSample("v1-unfinished.json.gz", sample);

let sample: object;

test("a gateway is left with every kind of unfinished work", async () => {
  const statuses = new Map<string, number | "hang">();
  const { receiver, resolveHost } = await startSampleReceiver((request, response) => {
    if (request.url === "/bot") {
      return response.writeHead(200, { "content-type": "text/plain" }).end(`"n":1 for ${request.headers["x-token"]}`);
    }
    return statuses.get(request.url) ?? respond(request, response);
  });
  const team = await startTeam({ resolveHost, expectFaults: true, ownerEmail: "owner@example.com" });
  const { gateway, owner } = team;
  const { clock } = gateway;
  clock.freeze();

  const kind = (name: string) => `<${name}>`;
  const rules = new Set<(call: string) => unknown>();
  gateway.interceptors.push(async (call, proceed) => {
    // The sweeper runs only when asked, as the host.
    if (call.user === "jobs" && call.input.IndexName && !JSON.stringify(call.input).includes("metrics#")) return {};
    const text = `${call.user} ${call.command} ${kind(call.input.Item?.kind.S)} ${JSON.stringify(call.input)}`;
    for (const rule of rules) await rule(text);
    return proceed();
  });
  /** Fails each call whose user, command and input hold all of `parts`. `hit` resolves at the first. */
  function fail(...parts: string[]) {
    const { promise: hit, resolve } = Promise.withResolvers<void>();
    const rule = (text: string) => {
      if (!parts.every((part) => text.includes(part))) return;
      resolve();
      throw new Error("Cut off for the sample");
    };
    rules.add(rule);
    return { hit, end: () => rules.delete(rule) };
  }
  async function failing<T>(parts: string[], step: () => Promise<T>) {
    const { hit, end } = fail(...parts);
    const [result] = await Promise.all([step(), hit]);
    end();
    return result;
  }
  /** Has the first such call wait for `action`. */
  function before(parts: string[], action: () => unknown) {
    const rule = (text: string) => parts.every((part) => text.includes(part)) && rules.delete(rule) && action();
    rules.add(rule);
  }
  const stored = (fields: object) =>
    expect
      .poll(async () => (await gateway.items()).some((item) => expect.objectContaining(fields).asymmetricMatch(item)))
      .toBe(true);

  const ids = { sources: {}, destinations: {}, connections: {}, events: {}, jobs: {} };
  async function wire(name: string, { source = {}, destination = {}, connection = {} } = {}) {
    const from = source.id ? source : await gateway.source({ name, ...source });
    const fields = { name, signing_secret: SIGNING_SECRET, timeout_seconds: 30, ...destination };
    const to = await gateway.destination(`${RECEIVER_URL}/${name}`, fields);
    const made = await gateway.connect(from, to, { name, ...connection });
    [ids.sources[name], ids.destinations[name], ids.connections[name]] = [from.id, to.id, made.id];
    const send = async (n: number, until?: object, body = JSON.stringify({ n })) => {
      clock.advance(1);
      ids.events[name] = await gateway.send(from, body, { headers: signed(body) });
      if (until) await gateway.delivery(ids.events[name], until, made);
      return ids.events[name];
    };
    return { source: from, destination: to, connection: made, send };
  }
  const [succeeded, dead, held] = ["succeeded", "dead", "held"].map((status) => ({ status }));
  const paused = { status: "paused" };

  // A pruning that has deleted its page's deliveries, and not yet their events.
  await gateway.patch("/retention", { days: 7 });
  const old = await wire("old", { source: HMAC_SOURCE });
  const pruned = [await old.send(1, succeeded), await old.send(2, succeeded, large(2))];
  await gateway.ingest(old.source, { unsigned: true });
  await (await wire("old-held", { connection: paused })).send(1, held);
  await stored({ kind: "alert", owed: [] });
  clock.advance(MINUTE);
  await expect.poll(async () => (await gateway.items()).filter(({ kind }) => kind === "dirty")).toEqual([]);
  const pruning = fail("jobs BatchWriteItem", `"${pruned[0]}"`);
  clock.advance(7 * DAY + HOUR);
  await pruning.hit;
  fail("jobs PutItem", "job_000000000pruning");

  // People and keys.
  await team.signIn(gitHubAccount("owner", { name: "An owner" }));
  const viewer = await team.join("viewer", team.grant("viewer"));
  await team.join("admin", { role: "admin" });
  const removed = await team.join("removed", team.grant("editor"));
  await owner.delete(`/members/${removed.id}`);
  const invitation = tokenOf(await team.invite("pending@example.com"));
  await owner.delete(`/invitations/${(await team.invite("revoked@example.com")).id}`);
  const newKey = async (fields: object) => (await gateway.post("/api_keys", fields)).api_key;
  const viewerKey = await newKey({ name: "Viewer", project_id: team.project.id, role: "viewer" });
  const revokedKey = await newKey({ name: "Revoked" });
  await gateway.delete(`/api_keys/${revokedKey.id}`);
  await gateway.post("/projects", { name: "Second" });
  await gateway.delete(`/projects/${(await gateway.post("/projects", { name: "Deleted" })).project.id}`);
  await owner.post("/organisations", { name: "Second" });
  await owner.patch("/session", { organisation_id: team.organisation.id });
  await gateway.patch("/alert_webhook", { url: `${RECEIVER_URL}/alerts` });

  // A breaker's pause, after one failed probe.
  statuses.set("/breaker", 500);
  const breaker = await wire("breaker", { connection: retries(1) });
  const tripping = await breaker.send(1, dead);
  for (let attempts = 2; attempts <= 10; attempts++) {
    if (attempts === 10) clock.advance(HOUR);
    await gateway.post(`/events/${tripping}/retries`, { connection_id: breaker.connection.id });
    await gateway.delivery(tripping, { ...dead, attempts });
  }
  const probed = await breaker.send(2, held);
  await breaker.send(3, held);
  clock.advance(6 * MINUTE);
  await gateway.sweep();
  await gateway.delivery(probed, { ...held, attempts: 1 });

  // Settings and finished work.
  const rich = await wire("settings", {
    source: { ...HMAC_SOURCE, verification_previous_secret: "an earlier secret", dedupe: { window: 86_400, key: "n" } },
    destination: { headers: { "X-Team": "blue" }, rate_limit: 100, rate_limit_period: "minute" },
    connection: { routing_rule: { path: "/*", http_method: "POST", body: { n: "1" } }, ordering: { key: "n" } },
  });
  await rich.send(1, succeeded);
  await rich.send(1);
  await rich.send(2);
  await gateway.post(`/destinations/${rich.destination.id}/secret/rotation`);
  await gateway.post(`/sources/${rich.source.id}/test`);
  await gateway.ingest(rich.source, large(3), { headers: { authorization: "Bearer refused" }, rest: "/a?b=c" });
  await gateway.source({
    name: "preset",
    provider: "meta",
    verification_secret: SECRET,
    verification_handshake_token: "t",
  });
  await gateway.source({
    name: "pairs",
    verification_secret: SECRET,
    verification_header: "X-Signature",
    verification_algorithm: "sha512",
    verification_encoding: "base64",
    verification_header_format: "kv",
    verification_signature_key: "s",
    verification_timestamp_key: "t",
    verification_payload_template: "{timestamp}.{body}",
    verification_tolerance_seconds: 60,
  });
  await gateway.source({
    name: "timestamped",
    ...HMAC_SOURCE,
    verification_timestamp_header: "X-Time",
    verification_payload_template: "{timestamp}.{body}",
  });
  await (await wire("chat", { destination: { format: "slack" } })).send(1, succeeded);

  // A large event that waits for its retry, and whose transformed attempt is in the bucket.
  statuses.set("/waiting", 500);
  const transformation = 'function transform({ body }) { return { headers: { "x-t": "1" }, body: { was: body } }; }';
  const waiting = await wire("waiting", { connection: { ...retries(3, 7200), transformation } });
  await waiting.send(1, { attempts: 1 }, large(1));

  statuses.set("/dead", 500);
  await (await wire("dead", { connection: retries(1) })).send(1, dead);

  const cancelled = await wire("cancelled", { connection: paused });
  await cancelled.send(1, held);
  await gateway.setStatus(cancelled.connection, "disabled");
  await stored({ eventId: ids.events.cancelled, status: "cancelled" });

  const holding = await wire("held", { connection: paused });
  for (const n of [1, 2, 3]) await holding.send(n, held, n === 2 ? large(n) : undefined);

  const refetch = { url: `${RECEIVER_URL}/provider/{body.n}`, headers: { Authorization: PROVIDER_TOKEN } };
  const refetching = await wire("refetch", { source: HMAC_SOURCE, connection: { refetch } });
  ids.events.refetched = await refetching.send(1, succeeded);
  await gateway.setStatus(refetching.connection, "paused");
  await refetching.send(2, held);

  const botReplies = await wire("bot-replies", { connection: paused });
  const bot = {
    destination: { headers: { "X-Token": BOT_TOKEN } },
    connection: { reply_source_id: botReplies.source.id },
  };
  await (await wire("bot", bot)).send(1, succeeded);
  ids.events.botReply = (await gateway.all(`/events?source_id=${botReplies.source.id}`))[0].id;

  // Bulk jobs. A page that runs out of time leaves a cursor.
  const replay = async (name: string, { connection }) => {
    ids.jobs[name] = (await gateway.post("/events/bulk_replay", { connection_id: connection.id })).job.id;
  };
  const replayOne = async (name: string, route) => {
    before(["api PutItem", kind("delivery")], () => clock.advance(21_000));
    await failing(["api SendMessageBatch", "#job_"], () => replay(name, route));
  };
  const history = await wire("history");
  for (const n of [1, 2, 3]) await history.send(n, succeeded);
  await replay("done", history);
  await stored({ eventId: ids.events.history, run: 1, status: "succeeded" });
  const replaying = {};
  for (const name of ["replay", "replay-cancelled", "replay-failed"]) {
    replaying[name] = await wire(name, { source: history.source, connection: { ordering: {} } });
    await replayOne(name, replaying[name]);
    await stored({ connectionId: ids.connections[name], status: "succeeded" });
  }
  await gateway.delete(`/jobs/${ids.jobs["replay-cancelled"]}`);
  await gateway.setStatus(replaying["replay-failed"].connection, "disabled");
  fail("jobs PutItem", ids.jobs.replay);
  clock.advance(11_000);
  await gateway.sweep();
  await stored({ id: ids.jobs["replay-failed"], state: "failed" });

  statuses.set("/retry", 500);
  const retrying = await wire("retry", { connection: retries(1) });
  for (const n of [1, 2]) await retrying.send(n, dead);
  await failing(["api PutItem", kind("delivery")], async () => {
    const filter = { source_id: retrying.source.id, on_connection: retrying.connection.id, delivery_status: "dead" };
    ids.jobs.retry = (await gateway.post("/events/bulk_retry", filter)).job.id;
  });

  // A fan-out that runs out of time after its first page.
  const app = await gateway.source({ name: "app", event_types: ["a.paid", "a.voided"] });
  const subscriber = (name: string, fields: object) => wire(name, { source: app, connection: fields });
  await subscriber("fan-out-skipped", { tenant: "acme", event_types: ["a.voided"] });
  await subscriber("fan-out-reached", { tenant: "acme", event_types: ["a.*"] });
  await subscriber("fan-out-unreached", { tenant: "acme", ordering: {} });
  await subscriber("published", {});
  const publish = (n: number, tenant?: string) =>
    gateway.call(
      "POST",
      `/sources/${app.id}/events`,
      { type: "a.paid", tenant, data: { n } },
      { "idempotency-key": `key-${n}` },
    );
  const fullPage = async (call: AwsCall, proceed) => {
    if (call.command !== "Query" || !JSON.stringify(call.input).includes("subscribers#")) return proceed();
    const { Items } = await proceed();
    clock.advance(16_000);
    // Pointers that lead to no connection are passed over, and fill the page without swelling the sample.
    return { Items: [...Array(98).fill({ ...Items[0], sk: { S: "con_" } }), ...Items] };
  };
  gateway.interceptors.push(fullPage);
  ids.events.fanOut = (await failing(["api SendMessageBatch", "#intake"], () => publish(1, "acme"))).body.event.id;
  gateway.interceptors.pop();
  await gateway.delivery(ids.events.fanOut, succeeded);

  // From here on the clock all but stands still, and metrics stay marked.
  clock.advance(MINUTE);
  await expect.poll(async () => (await gateway.items()).filter(({ kind }) => kind === "dirty")).toEqual([]);
  fail("jobs Query", "metrics#");

  // Intakes, cut off at each step. Their senders got a 503.
  const deduped = await wire("intake", { source: { dedupe: { window: 86_400 } } });
  const refused = (parts: string[], { source }, n: number) =>
    failing(["ingest ", ...parts], async () => expect((await gateway.ingest(source, { n })).status).toBe(503));
  await refused(["PutItem", kind("claim")], deduped, 1);
  await refused(["PutItem", kind("delivery")], deduped, 2);
  await deduped.send(3, succeeded);
  await refused(["UpdateItem", "duplicateOf"], deduped, 3);
  await refused(["PutItem", kind("event")], deduped, 4);
  await failing(["api PutItem", kind("claim")], () => publish(2));
  const [firstDone, secondBegun] = [Promise.withResolvers(), Promise.withResolvers()];
  let second: Promise<unknown>;
  before(["api PutItem", kind("intake")], () => {
    before(["api PutItem", kind("intake")], () => {
      secondBegun.resolve();
      return firstDone.promise;
    });
    second = publish(3);
    return secondBegun.promise;
  });
  ids.events.published = (await publish(3)).body.event.id;
  await gateway.delivery(ids.events.published, succeeded);
  await failing(["api DeleteItem"], () => Promise.all([second, firstDone.resolve()]));

  // A delivery whose event never landed, one whose message was lost, and one that met a fault of ours.
  await refused(["PutItem", kind("event")], await wire("orphan"), 1);
  const pending = await wire("pending");
  await failing(["ingest SendMessageBatch"], () => pending.send(1));
  const errored = await wire("errored");
  await failing(["deliver PutItem", '"delivering"'], () => errored.send(1, { status: "errored" }));

  const paced = await wire("paced", { destination: { rate_limit: 1, rate_limit_period: "second" } });
  await paced.send(1, succeeded);
  for (const n of [2, 3]) await paced.send(n, { status: "pending" });
  await stored({ eventId: ids.events.paced, parkedIn: `pace:${paced.destination.id}` });

  const listened = await gateway.source({ name: "listener" });
  ids.connections.listener = (await gateway.post("/listeners", { source_id: listened.id, name: "Laptop" })).listener.id;
  for (const n of [1, 2]) await stored({ eventId: await gateway.send(listened, { n }), parkedIn: expect.any(String) });
  await gateway.post(`/listeners/${ids.connections.listener}/claims`);

  // Alerts: in an outbox, owed after a failure, and not yet taken.
  statuses.set("/unhealthy", 500);
  const unhealthy = await wire("unhealthy", { connection: retries(1) });
  for (const n of [1, 2, 3, 4]) await unhealthy.send(n, dead);
  await failing(["deliver PutItem", kind("alert")], () => unhealthy.send(5, dead));
  statuses.set("/alerts", 500);
  const owed = (await gateway.post("/alert_webhook/test")).alert.id;
  await stored({ id: owed, owed: [{ attempts: 1 }] });
  fail("alerts PutItem", owed);
  await failing(["api SendMessageBatch"], () => gateway.post("/alert_webhook/test"));

  // Changes whose consequences are still to come.
  const backlog = async (name: string) => {
    const route = await wire(name, { connection: paused });
    for (const n of [1, 2]) await route.send(n, held);
    await stored({ eventId: ids.events[name], parkedIn: expect.any(String) });
    return route;
  };
  const remove = (kind: string, { id }) => gateway.call("DELETE", `/${kind}/${id}`);
  const [outbox, wake] = [await backlog("resumed-outbox"), await backlog("resumed-job")];
  await failing(["api PutItem", kind("job")], () => gateway.setStatus(outbox.connection, "active"));
  await failing(["api SendMessageBatch"], () => gateway.setStatus(wake.connection, "active"));
  const gone = await backlog("deleted-connection");
  await failing(["jobs Query", `lanes#${gone.connection.id}`], () => remove("connections", gone.connection));
  const [noSource, noDestination] = [await backlog("deleted-source"), await backlog("deleted-destination")];
  const stuck = [fail("api PutItem", kind("connection")), fail("api SendMessageBatch")];
  await remove("destinations", noDestination.destination);
  stuck.push(fail("api PutItem", kind("job")));
  await remove("sources", noSource.source);
  for (const { end } of stuck) end();

  // Requests that are still open: an ordered delivery, which has made its destination slow, and an alert.
  statuses.set("/leased", "hang").set("/alerts", "hang");
  const leased = await wire("leased", { connection: { ordering: {} } });
  await leased.send(1, { status: "delivering" });
  for (const n of [2, 3]) await stored({ eventId: await leased.send(n), parkedIn: expect.any(String) });
  await stored({ id: leased.destination.id, slowUntil: expect.any(Number) });
  await stored({ id: (await gateway.post("/alert_webhook/test")).alert.id, leaseUntil: expect.any(Number) });
  // And a lane in the middle of its turn.
  const running = await backlog("resumed-lane");
  statuses.set("/resumed-lane", "hang");
  await gateway.setStatus(running.connection, "active");
  await expect.poll(() => receiver.requests.map(({ url }) => url)).toContain("/resumed-lane");
  for (const user of ["deliver ", "jobs ", "alerts "]) fail(user);

  const loginLink = await mintLoginLink(gateway.host.runtime);
  const saved = await snapshot(gateway, [
    ...["members", "invitations", "api_keys", "projects", "organisation", "retention", "alert_webhook"],
    "metrics?window=30d",
    `destinations/${rich.destination.id}/secret`,
    ...Object.values(ids.jobs).map((id) => `jobs/${id}`),
  ]);
  const cookieOf = ({ cookies }) => [...cookies].map((pair) => pair.join("=")).join("; ");
  sample = {
    ...saved,
    ids: { ...ids, pruned },
    credentials: {
      cookies: { owner: cookieOf(owner), viewer: cookieOf(viewer), removed: cookieOf(removed) },
      keys: { viewer: viewerKey.key, revoked: revokedKey.key },
      invitation,
      loginLink,
    },
  };
  save(sample);
});

test("the same release finishes that work, which shows what any later one must send", async () => {
  const { gateway, finish, later, delivered } = await openUnfinishedWork();
  await finish();
  await expect.poll(later(async () => (await gateway.items()).filter(({ due }) => due))).toEqual([]);
  const { destinations: _latencies, ...metrics } = (await gateway.get("/metrics?window=30d")).metrics;
  const statuses = Object.fromEntries((await gateway.all("/events")).map(({ id, status }) => [id, status]));
  save({ ...sample, finished: { sent: summarise(delivered()), statuses, metrics } });
});

test("a process is killed with large bodies and a waiting schedule in its data folder", async () => {
  const dataDir = temporaryFolder();
  const running = await startProcess(dataDir);
  const api = client(() => running.url);
  const { source, connection, receiver } = await api.wire({
    source: HMAC_SOURCE,
    connection: retries(2, 3600),
    respond: () => 500,
  });
  const bodies = [large(1), large(2), large(3)];
  for (const body of bodies.slice(0, 2)) {
    await api.delivery(await api.send(source, body, { headers: signed(body) }), { attempts: 1 });
  }
  await api.ingest(source, bodies[2]);
  await running.kill();
  const webhookIds = receiver.requests.map(({ headers }) => headers["webhook-id"]);
  const expected = { savedAt: Date.now(), connection: { id: connection.id }, bodies, webhookIds };
  writeFileSync(join(dataDir, "expected.json"), JSON.stringify(expected));
  execFileSync("tar", ["-czf", here("v1-folder.tar.gz"), "--owner=0", "--group=0", "-C", dataDir, "."]);
});
