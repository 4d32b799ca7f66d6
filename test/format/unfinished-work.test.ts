/** A format 1 gateway that stopped with every kind of work unfinished. The script that made it shows each piece. */
import { hash } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { browser } from "../support/people.ts";
import { signed } from "../support/samples.ts";
import { expectAsSaved } from "./sample.ts";
import { BOT_TOKEN, openUnfinishedWork, SIGNING_SECRET, summarise } from "./unfinished-work.ts";

/** The events that each path is still owed, by their `n`. No other path may get anything. */
const IN_ORDER = {
  "/held": [1, 2, 3],
  "/resumed-outbox": [1, 2],
  "/resumed-job": [1, 2],
  "/resumed-lane": [1, 2],
  "/leased": [1, 2, 3],
  "/listener": [1, 2],
  "/replay": [2, 3],
};
const IN_ANY_ORDER = {
  "/pending": [1],
  "/errored": [1],
  "/waiting": [1],
  "/dead": [1],
  "/retry": [1, 2],
  "/paced": [2, 3],
  "/breaker": [2, 3],
  "/intake": [1, 2],
  "/published": [2],
  "/fan-out-unreached": [1],
  "/old-held": [1],
  "/refetch": [2],
  "/bot-replies": [1],
};

test("format 1 with unfinished work reads as it did, for each person and key", async () => {
  const { saved, gateway } = await openUnfinishedWork();
  await expectAsSaved(gateway, saved);

  const { cookies, keys, invitation, loginLink } = saved.credentials;
  const as = {
    owner: gateway.as({ cookie: cookies.owner }),
    viewer: gateway.as({ cookie: cookies.viewer }),
    removed: gateway.as({ cookie: cookies.removed }),
    viewerKey: gateway.as({ authorization: `Bearer ${keys.viewer}` }),
    revokedKey: gateway.as({ authorization: `Bearer ${keys.revoked}` }),
  };
  const may = async (path: string) => {
    const replies = await Promise.all(Object.values(as).map((client) => client.call("GET", path)));
    return Object.keys(as).filter((_, index) => replies[index].status === 200);
  };
  expect(await may("/sources")).toEqual(["owner", "viewer", "viewerKey"]);
  expect(await may("/api_keys")).toEqual(["owner"]);
  expect((await as.owner.get("/session")).session.organisations).toHaveLength(2);
  expect((await browser(gateway).redeem(loginLink)).status).toBe(201);
  expect((await gateway.post("/invitations/lookup", { token: invitation })).invitation.status).toBe("pending");

  const botReply = `/events/${saved.ids.events.botReply}`;
  expect((await as.owner.call("GET", botReply)).text).toContain(BOT_TOKEN);
  // Release 0.1.0 did not record whether a reply may repeat a refetched body, so viewers get none of it.
  expect((await as.viewer.call("GET", botReply)).text).not.toContain(BOT_TOKEN);
  expect(String((await as.viewer.download(`${botReply}/body`)).bytes)).toBe("[redacted]");
});

test("each piece of that work finishes, with the bytes and the webhook-id that its own release sends", async () => {
  const { saved, gateway, receiver, finish, later, delivered } = await openUnfinishedWork();
  const { sources, destinations, connections, events, jobs, pruned } = saved.ids;
  await finish();

  const alerts = async () => summarise(receiver.requests)["/alerts"]?.map(({ body }) => JSON.parse(body).type);
  await expect
    .poll(later(async () => (await alerts())?.sort()))
    .toEqual(["connection.recovered", "connection.unhealthy", "test", "test", "test"]);
  const statuses = async () => Object.fromEntries((await gateway.all("/events")).map(({ id, status }) => [id, status]));
  await expect.poll(later(statuses)).toEqual(saved.finished.statuses);
  for (const id of pruned) expect((await gateway.call("GET", `/events/${id}`)).status).toBe(404);
  const { to: _now, ...counts } = saved.finished.metrics;
  await expect.poll(later(async () => (await gateway.get("/metrics?window=30d")).metrics)).toMatchObject(counts);

  const sent = summarise(delivered());
  expect(Object.keys(sent).sort()).toEqual(Object.keys({ ...IN_ORDER, ...IN_ANY_ORDER }).sort());
  for (const [path, requests] of Object.entries(sent)) {
    const numbers = requests.map(({ body }) => Number(/"n":(\d)/.exec(body)[1]));
    expect(path in IN_ORDER ? numbers : numbers.sort(), path).toEqual(IN_ORDER[path] ?? IN_ANY_ORDER[path]);
    expect(new Set(requests), path).toEqual(new Set(saved.finished.sent[path]));
  }
  for (const { url, headers, body } of delivered().filter(({ url }) => url !== "/listener")) {
    const at = new Date(headers["webhook-timestamp"] * 1000);
    expect(headers["webhook-signature"], url).toBe(new Webhook(SIGNING_SECRET).sign(headers["webhook-id"], at, body));
  }

  expect((await gateway.get(`/jobs/${jobs.replay}`)).job).toMatchObject({ state: "done", enqueued: 3 });
  expect((await gateway.get(`/jobs/${jobs.retry}`)).job).toMatchObject({ state: "done", enqueued: 2 });
  expect((await gateway.get(`/connections/${connections.breaker}`)).connection.status).toBe("active");
  expect((await gateway.attempts(events.waiting)).map(({ status }) => status)).toEqual(["failed", "succeeded"]);
  for (const name of ["deleted-connection", "deleted-source", "deleted-destination"]) {
    await gateway.delivery(events[name], { status: "cancelled" });
    expect((await gateway.call("GET", `/connections/${connections[name]}`)).status).toBe(404);
  }
  const pair = [{ id: sources["deleted-connection"] }, { id: destinations["deleted-connection"] }];
  expect(await gateway.connect(...pair)).toMatchObject({ status: "active" });

  // Marking a duplicate has updated a part of an old event, whose body must still be read as it was packed.
  for (const [path, digest] of Object.entries(saved.digests)) {
    const isKept = Object.keys(saved.finished.statuses).some((id) => path.includes(id));
    if (isKept) expect(hash("sha256", (await gateway.download(path)).bytes), path).toBe(digest);
  }

  // Dedupe and idempotency still remember, both what was settled then and what was settled now.
  for (const [name, n] of [
    ["settings", 1],
    ["intake", 1],
  ]) {
    const [{ source }, body] = [await gateway.get(`/sources/${sources[name]}`), JSON.stringify({ n })];
    const copy = await gateway.send(source, body, { headers: signed(body) });
    expect((await gateway.event(copy)).duplicate, name).toBe(true);
  }
  const call = [{ type: "a.paid", data: { n: 3 } }, { "idempotency-key": "key-3" }];
  expect((await gateway.post(`/sources/${sources.published}/events`, ...call)).event.id).toBe(events.published);
});
