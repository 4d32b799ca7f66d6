/** Format 3 with the records and the unfinished work of each later feature. `make-v3-features.ts` shows each piece. */

import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { configurer } from "../configuration/support.ts";
import { holding } from "../support/interceptors.ts";
import { LOOPBACK } from "../tenants/support.ts";
import { expectAsSaved, openSample, startSampleReceiver } from "./sample.ts";

/** Plays an OAuth server and SQS too. */
function respond({ url, text }, response) {
  const json = (body: object) =>
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (url === "/token") return json({ access_token: "granted", token_type: "Bearer" });
  return url === "/" ? json({ MessageId: "1", MD5OfMessageBody: hash("md5", JSON.parse(text).MessageBody) }) : 200;
}

test("batches, tenants, the audit log, erasures, managed records and logins open whole, and their work finishes", async () => {
  const { interceptor, release } = holding(({ user }) => user === "deliver" || user === "jobs");
  const { receiver, resolveHost } = await startSampleReceiver(respond);
  const options = { ...LOOPBACK, resolveHost, interceptors: [interceptor] };
  const { saved, gateway } = await openSample("v3-features.json.gz", options);
  const { ids, tokens, signature } = saved;
  await expectAsSaved(gateway, saved);

  const portal = gateway.as({ authorization: `Bearer ${tokens.portal}` });
  expect((await portal.get("/tenants/acme/events")).events).toMatchObject([{ id: ids.events.acme }]);
  const repeat = await gateway.post("/sources", { name: "keyed" }, { "idempotency-key": "once" });
  expect(repeat.source.id).toBe(ids.sources.keyed);
  await gateway.send({ token: tokens.rotated });
  const withSpentToken = (event: string) =>
    gateway.ingest({ token: tokens.mailgun }, { signature, "event-data": { event } });
  expect([(await withSpentToken("delivered")).status, (await withSpentToken("forged")).status]).toEqual([200, 406]);

  gateway.clock.advance(130_000);
  release();
  for (const name of ["bearer", "basic", "oauth2", "sigv4", "sqs", "transform", "retired"]) {
    await gateway.setStatus({ id: ids.connections[name] }, "active");
  }
  async function workLeft() {
    const leases = await gateway.stored.leased();
    if (leases.every(({ leaseUntil }) => leaseUntil < gateway.clock.now())) gateway.clock.advance(4000);
    await gateway.sweep();
    return [...(await gateway.stored.work()), ...(await gateway.stored.runningJobs())].map(
      ({ pk, sk }) => `${pk} ${sk}`,
    );
  }
  await expect.poll(workLeft).toEqual([]);

  const sent = Object.groupBy(receiver.requests, ({ url }) => url);
  const bodies = Object.entries(sent).map(([url, requests]) => [url, requests.map(({ text }) => text)]);
  const numbered = (...numbers: number[]) => numbers.map((n) => JSON.stringify({ n }));
  expect(Object.fromEntries(bodies)).toEqual({
    ...Object.fromEntries(
      ["bearer", "basic", "oauth2", "sigv4", "retired", "throttled"].map((name) => [`/${name}`, numbered(1)]),
    ),
    "/": [expect.stringContaining(`"MessageBody":${JSON.stringify(numbered(1)[0])}`)],
    "/token": [expect.stringContaining("scope=write")],
    "/transform": ['{"key":"a-key"}'],
    "/batch": numbered(3, 4, 5, 6),
    "/released": numbered(2),
    "/alerts": expect.arrayContaining([expect.stringContaining("delivery.dead")]),
  });
  expect(
    ["/bearer", "/basic", "/token", "/oauth2", "/sigv4", "/"].map((url) => sent[url][0].headers.authorization),
  ).toEqual([
    "Bearer a-token",
    `Basic ${btoa("user:password")}`,
    `Basic ${btoa("id:secret")}`,
    "Bearer granted",
    expect.stringMatching(/AKIAOFTHETESTSONLY00\/\d+\/eu-west-1\/execute-api/),
    expect.stringMatching(/AKIAOFTHETESTSONLY00\/\d+\/eu-west-1\/sqs/),
  ]);

  for (const [name, enqueued] of Object.entries({ erase: 2, eraseTenant: 1, release: 2, discard: 2, cancel: 2 })) {
    expect((await gateway.get(`/jobs/${ids.jobs[name]}`)).job, name).toMatchObject({ state: "done", enqueued });
  }
  const { erased, erasedCopy, leaving, searched } = ids.events;
  expect(await gateway.stored.tracesOf(erased, erasedCopy, leaving)).toEqual([]);
  expect(await gateway.all("/tenants")).toMatchObject([{ id: "acme" }]);
  expect(await gateway.all("/quarantined_webhooks")).toMatchObject([
    { reason: expect.stringContaining("another body") },
  ]);
  expect(await gateway.all("/events?key=c-1")).toMatchObject([{ id: searched }]);

  const logged = await gateway.all("/audit_events");
  expect(logged.filter(({ action }) => action === "event.bulk_cancel")).toHaveLength(1);
  expect(logged.filter(({ action, fields }) => action === "source.update" && fields.includes("name"))).toHaveLength(1);
  const changes = await configurer(gateway).changes(saved.configuration, { prune: true, dry_run: true });
  expect(changes).toEqual(["delete connection retired", "delete destination retired"]);
});
