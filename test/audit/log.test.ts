import { expect, test } from "vitest";
import { DAY, HOUR, isoTime, MINUTE } from "../../functions/core/platform/clock.ts";
import { mintApiKey, mintLoginLink } from "../../functions/core/team/operator.ts";
import { startGateway } from "../support/gateway.ts";
import { notesKeyUse } from "../support/inspector.ts";
import { startTeam } from "../support/people.ts";
import { inParallel, retries } from "../support/samples.ts";
import { outcome, startApplication } from "../tenants/support.ts";
import { followLog, summary } from "./support.ts";

const withKey = (gateway, { key }) => gateway.as({ authorization: `Bearer ${key}` });

test("the log names who did what, also once they are gone, and can be filtered and paged for a year", async () => {
  const { gateway, owner, join, grant, project } = await startTeam();
  const editor = await join("dana", grant("editor"));
  const { name } = (await editor.session()).user;
  const { api_key } = await gateway.post("/api_keys", { name: "Deploy script" });
  gateway.clock.advance(2 * DAY);
  const today = isoTime(gateway.clock.now());
  const source = await editor.source({ name: "A private name" });
  await withKey(gateway, api_key).patch(`/sources/${source.id}`, { provider: "github", verification_secret: "hush" });
  await gateway.delete(`/members/${editor.id}`);
  await gateway.delete(`/api_keys/${api_key.id}`);

  const inProject = { id: expect.stringMatching(/^aud_/), resource_id: source.id, project_id: project.id };
  expect(await gateway.all(`/audit_events?resource_id=${source.id}`)).toEqual([
    {
      ...inProject,
      actor: { type: "api_key", id: api_key.id, name: "Deploy script" },
      action: "source.update",
      fields: ["provider", "verification_secret"],
      occurred_at: expect.stringMatching(/Z$/),
    },
    expect.objectContaining({ ...inProject, actor: { type: "user", id: editor.id, name }, action: "source.create" }),
  ]);
  const all = await gateway.all("/audit_events");
  expect(JSON.stringify(all)).not.toMatch(new RegExp(`private name|hush|github|example.com|${source.token}`));

  const found = async (query: string) => (await gateway.all(`/audit_events?${query}`)).map(({ action }) => action);
  for (const [query, actions] of Object.entries({
    "action=%20Source.*": ["source.update", "source.create"],
    "action=revoke": ["api_key.revoke"],
    "action=member.delete": ["member.delete"],
    "actor=DEPLOY": ["source.update"],
    "actor=operator": ["login_link.create", "api_key.create"],
    [`actor=${editor.id}&from=${today}`]: ["source.create"],
    [`actor=${editor.id}&action=create&to=${isoTime(Date.parse(today) - 1)}`]: ["session.create", "member.create"],
    [`project_id=${project.id}`]: ["source.update", "source.create"],
  })) {
    expect(await found(query), query).toEqual(actions);
  }
  for (const query of ["actor=", "project_id=x", "from=1/2/2027", "from=2027-02-01&to=2027-01-01", "action=a%20b"]) {
    expect(outcome(await gateway.call("GET", `/audit_events?${query}`)), query).toBe("422 validation_failed");
  }
  const { next_cursor } = await gateway.get("/audit_events?limit=2");
  expect((await gateway.get(`/audit_events?limit=2&cursor=${next_cursor}`)).audit_events).toEqual(all.slice(2, 4));

  const { organisation } = await owner.post("/organisations", { name: "Other" });
  const elsewhere = await owner.call("GET", "/audit_events", undefined, { "x-hookrail-organisation": organisation.id });
  expect(elsewhere.body.audit_events).toEqual([]);

  gateway.clock.advance(365 * DAY);
  expect(await found("action=create")).toEqual(["organisation.create", "source.create"]);
});

test("refusals and replies that are sent back log nothing, and of racing calls only the winner is logged", async () => {
  const gateway = await startGateway();
  const wired = await gateway.wire({
    source: { provider: "github", verification_secret: "hush", dedupe: { window: 60 } },
    destination: { headers: { "x-key": "value" }, rate_limit: 5 },
    connection: { transformation: "function transform(request) { return request; }", ordering: {}, ...retries(3) },
  });
  const { project } = await gateway.post("/projects", { name: "Spare" });
  const id = await gateway.send(await gateway.source());
  const news = await followLog(gateway);

  for (const path of ["source", "destination", "connection"].map((kind) => `/${kind}s/${wired[kind].id}`)) {
    await gateway.patch(path, await gateway.get(path));
    expect((await gateway.call("PATCH", path, { name: "Stale" }, { "if-match": '"old"' })).status).toBe(412);
  }
  for (const path of ["/portal_settings", "/retention", "/organisation"])
    await gateway.patch(path, await gateway.get(path));
  for (const [method, path, body] of [
    ["POST", "/connections", { source_id: wired.source.id, destination_id: wired.destination.id }],
    ["POST", `/events/${id}/retries`, { connection_id: wired.connection.id }],
    ["POST", "/events/junk/retries", { connection_id: "junk" }],
    ["POST", "/events/bulk_replay", { connection_id: "junk" }],
    ["POST", "/alert_webhook/test"],
    ["DELETE", `/projects/${(await gateway.all("/projects"))[0].id}`],
    ["GET", "/destinations/junk/secret"],
  ]) {
    expect([404, 422], path).toContain((await gateway.call(method, path, body)).status);
  }
  await gateway.settled();
  expect(await news()).toEqual([]);

  await inParallel(4, () => gateway.call("DELETE", `/sources/${wired.source.id}`));
  await inParallel(4, () => gateway.call("DELETE", `/projects/${project.id}`));
  await expect.poll(gateway.stored.runningJobs).toEqual([]);
  gateway.clock.advance(MINUTE);
  await gateway.sweep();
  await gateway.settled();
  expect((await news()).map(summary)).toEqual(["source.delete", "connection.delete", "project.delete"]);
});

test("connections that a job deletes after their source are logged under whoever deleted that", async () => {
  const gateway = await startGateway({ pageSizes: { disconnect: 1 } });
  const source = await gateway.source();
  const connections = await inParallel(3, async () =>
    gateway.connect(source, await gateway.destination("http://127.0.0.1:9/")),
  );
  await gateway.delete(`/sources/${source.id}`);
  await gateway.settled();
  const events = await gateway.all("/audit_events?action=connection.delete&actor=api_key");
  expect(events.map(({ resource_id }) => resource_id).sort()).toEqual(connections.map(({ id }) => id).sort());
});

test("tenants, the breaker, a 410 and the operator are actors too", async () => {
  const { gateway, subscriber, publish } = await startApplication();
  const { endpoint, receiver, path, patch } = await subscriber("acme", { respond: () => 410 });
  await gateway.patch(`/connections/${endpoint.id}`, retries(1));
  const news = await followLog(gateway);
  const reason = async () => (await gateway.get(`/connections/${endpoint.id}`)).connection.paused_reason;

  await publish("acme");
  await expect.poll(reason).toBe("gone");
  receiver.respond = () => 500;
  await patch(path, { status: "active" });
  await inParallel(9, () => publish("acme"));
  await gateway.settled();
  gateway.clock.advance(HOUR);
  await gateway.delivery(await publish("acme"), { status: "dead" });
  await gateway.delivery(await publish("acme"), { status: "held" });
  receiver.respond = () => 200;
  await expect
    .poll(async () => {
      if ((await gateway.stored.leased()).length === 0) gateway.clock.advance(6 * MINUTE);
      return reason();
    })
    .toBe(null);
  await gateway.settled();
  await mintApiKey(gateway.host.runtime);
  await mintLoginLink(gateway.host.runtime);

  expect((await news()).map(({ actor, action }) => `${actor.type} ${actor.id} ${action}`)).toEqual([
    "system gone connection.pause",
    "tenant acme connection.resume",
    "system breaker connection.pause",
    "system breaker connection.resume",
    "operator operator api_key.create",
    "operator operator login_link.create",
  ]);
});

test("a key works until it expires, and its last use is noted without a write for each call", async () => {
  const gateway = await startGateway();
  const year = new Date(gateway.clock.now()).getUTCFullYear() + 1;
  const create = (expires_at) => gateway.call("POST", "/api_keys", { name: "CI", expires_at });
  for (const [typed, read] of [
    [` 3 March ${year} `, `${year}-03-03T23:59:59.999Z`],
    [`${year}/3/3 9:30 +02:00`, `${year}-03-03T07:30:00.000Z`],
    [null, null],
  ]) {
    expect((await create(typed)).body.api_key).toMatchObject({ expires_at: read, last_used_at: null });
  }
  for (const [typed, problem] of [
    ["2020-01-01", "must be in the future"],
    [`3/4/${year}`, "write the year first"],
    ["", "is not a date"],
  ]) {
    expect((await create(typed)).body.error.fields.expires_at).toContain(problem);
  }

  const { api_key } = (await create(isoTime(gateway.clock.now() + HOUR))).body;
  const script = withKey(gateway, api_key);
  const listed = async () => (await gateway.all("/api_keys")).find(({ id }) => id === api_key.id);
  let writes = 0;
  gateway.interceptors.push((call, proceed) => {
    if (notesKeyUse(call) && JSON.stringify(call.input.Key).includes(api_key.id)) writes++;
    return proceed();
  });
  for (const expected of [1, 2]) {
    const before = gateway.clock.now();
    for (const path of ["/sources", "/destinations", "/projects"]) await script.get(path);
    expect(writes).toBe(expected);
    expect(Date.parse((await listed()).last_used_at)).toBeGreaterThanOrEqual(before);
    gateway.clock.advance(10 * MINUTE);
  }
  await script.post("/invitations", { email: "a@example.com" });

  gateway.clock.advance(HOUR);
  const { last_used_at } = await listed();
  expect(await script.call("GET", "/sources")).toMatchObject({
    status: 401,
    body: { error: { message: `The API key expired at ${api_key.expires_at}. Create a new one.` } },
  });
  expect(await listed()).toMatchObject({ last_used_at });
  expect(await gateway.all("/invitations")).toMatchObject([{ status: "revoked" }]);
  await gateway.delete(`/api_keys/${api_key.id}`);
  expect(await listed()).toBeUndefined();
});
