/**
 * Made `v2.json.gz` and, with that name changed, `v3.json.gz`. It is the model for the next format's sample. It runs
 * only in the release that the sample stands for:
 *
 *     cp test/format/make-v2-and-v3.ts test/format/make.test.ts && npm test -- format/make
 *
 * No item is written by hand. Work is left unfinished by failing the AWS call that would take it further.
 */

import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { rolledUp } from "../metrics/recount.ts";
import { writesIdentity } from "../support/inspector.ts";
import { startTeam } from "../support/people.ts";
import { githubPayloads, HMAC_SOURCE, retries, signed } from "../support/samples.ts";
import { RECEIVER_URL, startSampleReceiver } from "./sample.ts";
import { snapshot, writeSample } from "./snapshot.ts";

/** Just too large for the table, however it is compressed. */
const large = () => JSON.stringify({ noise: randomBytes(8400).toString("base64") });

test("a gateway is left with finished and unfinished work", async () => {
  const { receiver, resolveHost } = await startSampleReceiver(({ url }, response) => {
    if (url === "/bot") return response.writeHead(200, { "content-type": "text/plain" }).end("Hello");
    return { "/leased": "never", "/retry": 500, "/dead": 500 }[url] ?? 200;
  });
  const { gateway, owner, invite } = await startTeam({ resolveHost, expectFaults: true });
  gateway.clock.freeze();

  async function wire(name: string, { source = {}, connection = {} } = {}) {
    const from = await gateway.source({ name, ...source });
    const to = await gateway.destination(`${RECEIVER_URL}/${name}`, { name, timeout_seconds: 30 });
    await gateway.connect(from, to, { name, ...connection });
    return from;
  }
  async function send(source, body: string, until?: object) {
    gateway.clock.advance(1);
    const id = await gateway.send(source, body, { headers: signed(body) });
    if (until) await gateway.delivery(id, until);
  }
  async function failing(matches, step: () => Promise<unknown>) {
    gateway.clock.advance(1);
    gateway.interceptors.push((call, proceed) => (matches(call) ? Promise.reject(new Error("Cut off")) : proceed()));
    await step();
    gateway.interceptors.pop();
  }
  const succeeded = { status: "succeeded" };
  const dedupe = { window: 86_400 };

  // Finished work. GitHub's payloads go through the dictionary.
  await invite("pending@example.com");
  await gateway.post("/api_keys", { name: "Key" });
  await gateway.patch("/alert_webhook", { url: `${RECEIVER_URL}/alerts` });
  const orders = await wire("Orders", { source: { ...HMAC_SOURCE, dedupe } });
  const push = githubPayloads().find(({ name }) => name === "push").body;
  for (const body of ['{"id":1}', push, large()]) await send(orders, body, succeeded);
  await send(orders, '{"id":1}');
  await gateway.ingest(orders, push);
  await send(await wire("dead", { connection: retries(1) }), "{}", { status: "dead" });
  await send(await wire("skipped", { connection: { routing_rule: { http_method: "PUT" } } }), "{}");
  const room = await gateway.source({ name: "room" });
  await send(await wire("bot", { connection: { reply_source_id: room.id } }), "{}", succeeded);
  const app = await wire("published", { source: { event_types: ["paid"] } });
  const publish = (key: string) =>
    gateway.call("POST", `/sources/${app.id}/events`, { type: "paid", data: key }, { "idempotency-key": key });
  await publish("first");
  await gateway.settled();

  // Work that waits in a lane or in the due index.
  const waiting = ['{"order":1}', '{"order":2}', '{"order":1152921506151679042}'];
  const paused = await wire("Waiting", { connection: { status: "paused", ordering: {} } });
  for (const body of waiting) await send(paused, body);
  await expect.poll(gateway.stored.parked).toHaveLength(waiting.length);
  await send(await wire("retry", { connection: retries(3, 30) }), large(), { attempts: 1 });
  await expect.poll(gateway.stored.leased).toEqual([]);
  await rolledUp(gateway);

  // Work that only its slice's mark leads back to. Of the four that took no key, two are copies.
  const lost = await wire("lost");
  await failing(
    ({ user, service }) => user === "ingest" && service === "sqs",
    () => send(lost, "{}"),
  );
  for (const body of ['{"id":1}', '{"id":2}']) {
    await failing(writesIdentity, () => gateway.ingest(orders, body, { headers: signed(body) }));
  }
  for (const key of ["first", "second"]) await failing(writesIdentity, () => publish(key));
  await send(await wire("leased"), "{}", { status: "delivering" });
  await expect.poll(() => receiver.requests.map(({ url }) => url)).toContain("/leased");
  gateway.interceptors.push(({ user }, proceed) => (user === "jobs" ? new Promise(() => {}) : proceed()));

  const paths = ["members", "invitations", "api_keys", "projects", "retention", "alert_webhook", "metrics?window=30d"];
  const stored = await snapshot(gateway, paths);
  const { user } = await owner.session();
  writeSample("v2.json.gz", {
    ...stored,
    cookie: [...owner.cookies].map((pair) => pair.join("=")).join("; "),
    session: { user },
    waiting,
    /** The `webhook-id` of each request that has failed or is still open, by its path. */
    repeats: Object.fromEntries(
      receiver.requests.flatMap(({ url, headers }) =>
        ["/retry", "/leased"].includes(url) ? [[url, headers["webhook-id"]]] : [],
      ),
    ),
  });
});
