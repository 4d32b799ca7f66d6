import { expect, test } from "vitest";
import { DAY, HOUR } from "../../functions/core/platform/clock.ts";
import { openSample } from "../format/sample.ts";
import { startReceiver } from "../support/receiver.ts";
import { range } from "../support/samples.ts";
import { outcome, startApplication } from "./support.ts";

const encoded = (id: string) => `~${Buffer.from(id).toString("base64url")}`;

test("tenants are made, changed, searched and paged, whatever their ids hold", async () => {
  const { gateway, source } = await startApplication();
  const made = await gateway.call("PUT", "/tenants/acme", {
    name: "Acme",
    email: " Ops@Acme.test ",
    metadata: { seats: 7 },
  });
  expect(made.body.tenant).toMatchObject({ email: "ops@acme.test", metadata: { seats: "7" }, health: "idle" });
  const sentBack = await gateway.call("PUT", "/tenants/acme", made.body);
  expect([sentBack.body, sentBack.headers.get("etag")]).toEqual([made.body, made.headers.get("etag")]);
  const ifMatch = { "if-match": made.headers.get("etag") };
  expect((await gateway.call("PUT", "/tenants/acme", { email: null }, ifMatch)).body.tenant).toMatchObject({
    name: "Acme",
    email: null,
  });
  expect(outcome(await gateway.call("PUT", "/tenants/acme", { name: "Late" }, ifMatch))).toBe("412 stale");

  const odd = ["a/b?c#d%e", "~tilde", "..", "Zürich AG", "語".repeat(200)];
  for (const id of odd) {
    const { tenant } = await gateway.patch(`/tenants/${encoded(id)}`, {});
    expect((await gateway.get(`/tenants/${encodeURIComponent(tenant.path_id)}`)).tenant.id).toBe(id);
    const { token, url } = (await gateway.post(`/tenants/${encoded(id)}/portal_sessions`)).portal_session;
    expect(Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1)))).toEqual({ token, tenant: id });
    await gateway.as({ authorization: `Bearer ${token}` }).get(`/tenants/${encoded(id)}/endpoints`);
  }
  for (const [path, status] of [
    ["~***", 404],
    [encoded("a\nb"), 422],
    ["x".repeat(201), 422],
  ]) {
    expect((await gateway.call("PUT", `/tenants/${path}`, {})).status, path).toBe(status);
  }

  await gateway.connect(source, await gateway.destination("https://beta.test/"), { tenant: "Beta", status: "paused" });
  const ids = async (query: string) => (await gateway.all(`/tenants${query}`)).map(({ id }) => id);
  const all = ["..", "a/b?c#d%e", "acme", "Beta", "Zürich AG", "~tilde", odd[4]];
  expect(await ids("")).toEqual(all);
  expect([await ids("?q=z%C3%9Cr"), await ids("?health=paused"), await ids("?health=failing")]).toEqual([
    ["Zürich AG"],
    ["Beta"],
    [],
  ]);
  const first = await gateway.get("/tenants?limit=4");
  const second = await gateway.get(`/tenants?limit=4&cursor=${first.next_cursor}`);
  expect([[...first.tenants, ...second.tenants].map(({ id }) => id), second.next_cursor]).toEqual([all, null]);
});

test("a token says what it is, is stored only as a digest, and tells its expiry from its end", async () => {
  const { gateway, tenant, portal } = await startApplication();
  const own = await tenant("acme", { name: "Acme", metadata: { plan: "about to churn" } });
  const weekly = await portal("acme", { read_only: true, expires_in: 604_800 });
  const read = await weekly.call("GET", "");
  expect(read.body).toMatchObject({ tenant: { name: "Acme" }, portal_session: { read_only: true } });
  expect(Date.parse(read.body.portal_session.expires_at) - gateway.clock.now()).toBeGreaterThan(7 * DAY - HOUR);
  expect(read.text).not.toContain("churn");
  expect((await gateway.call("POST", "/tenants/acme/portal_sessions", { expires_in: 604_801 })).status).toBe(422);

  const mint = () => gateway.post("/tenants/acme/portal_sessions", {}, { "idempotency-key": "k" });
  const [{ token, url, ...terms }, repeat] = [(await mint()).portal_session, (await mint()).portal_session];
  expect(repeat).toEqual(terms);
  expect(await gateway.stored.text()).not.toContain(token.split(".")[2]);

  // The same tenant's id in another project, by header and by a rewritten token.
  const { project } = await gateway.post("/projects", { name: "Other" });
  const elsewhere = { "x-hookrail-project": project.id };
  await gateway.call("PUT", "/tenants/acme", {}, elsewhere);
  expect(outcome(await own.call("GET", "", undefined, elsewhere))).toBe("404 not_found");
  const rewritten = gateway.as({ authorization: `Bearer hrp_${project.id.slice(4)}${token.slice(20)}` });
  expect(outcome(await rewritten.call("GET", "/tenants/acme"))).toBe("401 unauthorized");

  gateway.clock.advance(HOUR);
  expect([outcome(await own.call("GET", "")), outcome(await weekly.call("GET", ""))]).toEqual([
    "401 session_expired",
    "200",
  ]);
  await gateway.delete("/tenants/acme/portal_sessions");
  expect(outcome(await weekly.call("GET", ""))).toBe("401 unauthorized");
  await (await portal("acme")).get("");
});

test("the tenants, endpoints and events that release 0.1.0 stored are found", async () => {
  const { gateway } = await openSample("v1-unfinished.json.gz");
  const connections = await gateway.all("/connections?tenant=acme");
  const { endpoints } = await gateway.get("/tenants/acme/endpoints");
  expect(endpoints.map(({ id, managed_by }) => [id, managed_by])).toEqual(
    connections.map(({ id }) => [id, "operator"]),
  );
  expect(await gateway.all("/tenants")).toMatchObject([{ id: "acme", endpoints: 3 }]);
  const events = await gateway.all("/tenants/acme/events", "events");
  expect(events.length).toBeGreaterThan(0);
  expect(events.map(({ id }) => id)).toEqual(
    (await gateway.all("/events")).filter(({ tenant }) => tenant === "acme").map(({ id }) => id),
  );
});

test("a quiet tenant's metrics and a busy one's count only its own events", async () => {
  const { gateway, source, subscriber, publish } = await startApplication({ pageSizes: { tenantRecount: 3 } });
  const respond = ({ text }) => (text.includes("bad") ? 500 : 200);
  const [quiet, busy] = [await subscriber("quiet", { respond }), await subscriber("busy", { respond })];
  // A bot's replies have the tenant's id too, but are not the tenant's events.
  const bot = await startReceiver((_request, reply) => void reply.setHeader("content-type", "text/plain").end("Hi"));
  const [replies, toBot] = [await gateway.source(), await gateway.destination(bot.url)];
  const answering = await gateway.connect(source, toBot, { tenant: "busy", reply_source_id: replies.id });
  const sent = [["quiet", "bad"], ["quiet", "good"], ["busy", "bad"], ...range(4).map(() => ["busy", "good"])];
  for (const [tenant, data] of sent) await gateway.delivery(await publish(tenant, data), { attempts: 1 });
  await publish(undefined);
  for (const { id } of await gateway.all(`/events?tenant=busy&source_id=${source.id}`)) {
    await gateway.delivery(id, { status: "succeeded" }, answering);
  }
  expect(await gateway.all(`/events?tenant=busy&source_id=${replies.id}`)).toHaveLength(5);
  await gateway.delete(`/connections/${answering.id}`);
  await gateway.sweep();

  for (const [own, delivered] of [
    [quiet, 1],
    [busy, 4],
  ]) {
    const { metrics } = await own.get("/metrics?window=7d");
    const counts = { delivered, failed: 1, pending: 0 };
    expect(metrics).toMatchObject({ ...counts, events_received: delivered + 1, truncated: false });
    expect(metrics.endpoints).toMatchObject([{ endpoint_id: own.endpoint.id, ...counts }]);
    expect(metrics.series.reduce((sum, point) => sum + point.delivered, 0)).toBe(delivered);
  }
});

test("a project cannot be deleted while it holds a tenant's details", async () => {
  const { gateway } = await startApplication();
  const { id } = (await gateway.post("/projects", { name: "Second" })).project;
  const inProject = { "x-hookrail-project": id };
  await gateway.call("PUT", "/tenants/acme", { email: "ops@acme.example" }, inProject);
  expect((await gateway.call("DELETE", `/projects/${id}`)).body.error.message).toContain("tenants. Erase them first");
  expect((await gateway.call("DELETE", "/tenants/acme", undefined, inProject)).status).toBe(202);
  await gateway.settled();
  expect((await gateway.call("DELETE", `/projects/${id}`)).status).toBe(204);
});
