import { expect, test } from "vitest";
import { ENTRIES } from "../../functions/api/configuration/schema.ts";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { inParallel, retries } from "../support/samples.ts";
import { configurer, lines, newProject, wired } from "./support.ts";

const URL_A = "https://a.example.test/hooks";
const URL_B = "https://b.example.test/hooks";

test("an omitted setting returns to its default, and an omitted secret or status is kept", async () => {
  const gateway = await startGateway();
  const { apply, changes, problems, find } = configurer(gateway);
  const full = (secret: string) =>
    wired(URL_A, {
      source: {
        provider: "github",
        verification_secret: "first",
        verification_previous_secret: secret,
        dedupe: { window: 5 },
      },
      destination: {
        headers: { "X-Key": secret },
        auth: { type: "bearer", token: "t0ken" },
        timeout_seconds: 3,
        rate_limit: 5,
      },
      connection: {
        status: "paused",
        ordering: {},
        transformation: "function transform(request) { return request; }",
        transformation_env: { KEY: secret },
        refetch: { url: "https://api.example.test/{body.id}", headers: { "X-Key": "fixed" } },
      },
    });
  const created = ["create source shop", "create destination billing", "create connection orders"];
  const planned = await apply(full("hunter2"), { dry_run: true });
  expect(lines(planned.changes)).toEqual(created);
  expect(JSON.stringify(planned)).not.toMatch(/hunter2|t0ken|first|fixed|hooks|function/);
  expect(await gateway.all("/sources")).toEqual([]);
  expect(await changes(full("hunter2"))).toEqual(created);
  expect(await changes(full("hunter2"))).toEqual([]);
  expect(await changes(full("hunter3"))).toEqual([
    "update source shop verification_previous_secret",
    "update destination billing headers",
    "update connection orders transformation_env",
  ]);

  const logged = (await gateway.all("/audit_events")).map(({ action }) => action);
  for (const kind of ["source", "destination", "connection"]) {
    expect(logged.filter((action) => action.startsWith(kind))).toEqual([`${kind}.update`, `${kind}.create`]);
  }

  // The planner sees only what the presenters show, so each setting must be among that.
  for (const [kind, key] of Object.entries({ source: "shop", destination: "billing", connection: "orders" })) {
    const shown = await find(kind, key);
    const unseen = Object.keys(ENTRIES[kind].shape).filter((name) =>
      ["", "_set", "_id"].every((end) => !(name + end in shown)),
    );
    expect(unseen).toEqual({ source: ["catalogue"], destination: ["signing_secret"], connection: [] }[kind]);
  }

  const { transformation, refetch } = full("").connections.orders as never;
  const bare = { source: { provider: "github" }, connection: { transformation, refetch: { url: refetch.url } } };
  expect(await problems(wired(URL_A, { ...bare, destination: { rate_limit_period: "minute" } }))).toHaveProperty([
    "destinations.billing.rate_limit_period",
  ]);
  expect(await changes(wired(URL_A, bare))).toEqual([
    "update source shop dedupe",
    "update destination billing timeout_seconds rate_limit rate_limit_period",
    "update connection orders ordering",
  ]);
  expect(await find("source", "shop")).toMatchObject({
    verification_secret_set: true,
    dedupe: null,
    manager: "configuration",
  });
  expect(await find("destination", "billing")).toMatchObject({ timeout_seconds: 10, auth: { type: "bearer" } });
  expect(await changes(wired(URL_A, { source: bare.source, destination: { auth: null } }))).toEqual([
    "update destination billing auth",
    "update connection orders transformation transformation_env refetch",
  ]);
  expect(await find("connection", "orders")).toMatchObject({ status: "paused" });
});

test("a document with any error changes nothing, and changes that are valid only together are made", async () => {
  const gateway = await startGateway();
  const { changes, problems, find } = configurer(gateway);
  const bad = {
    sources: {
      good: { name: "Good" },
      // These two send their secret once they have the URL.
      asana: { name: "Asana", provider: "asana" },
      notion: { name: "Notion", provider: "notion" },
      open: { name: "Open", verification_header: "X-Signature" },
      waiting: { name: "Waiting", provider: "stripe" },
      masked: { name: "Masked", provider: "stripe", verification_secret: "[redacted]" },
      app: { name: "App", event_types: ["a"], catalogue: { b: { description: "Unlisted" } } },
    },
    destinations: { good: { name: "Good", url: URL_A }, typo: { name: "Typo", url: URL_A, timeout: 5 } },
    connections: {
      untyped: { source: "good", destination: "good", event_types: ["a"] },
      lost: { source: "nowhere", destination: "good" },
    },
  };
  expect(Object.keys(await problems(bad)).sort()).toEqual([
    "connections.lost.source",
    "connections.untyped.event_types",
    "destinations.typo.timeout",
    "sources.app.catalogue.b",
    "sources.masked.verification_secret",
    "sources.open.verification_secret",
    "sources.waiting.verification_secret",
  ]);
  const twice = wired(URL_A);
  Object.assign(twice.connections, { again: twice.connections.orders });
  expect(Object.values(await problems(twice))).toEqual([expect.stringContaining("already connected")]);
  expect(Object.keys(await problems({ sources: { "a b": {} }, source: {} }))).toEqual(["sources.a b", "source"]);
  expect([...(await gateway.all("/sources")), ...(await gateway.all("/destinations"))]).toEqual([]);

  const typed = (type: string) =>
    wired(URL_A, { source: { event_types: [type] }, connection: { event_types: [type] } });
  await changes(typed("a"));
  expect(await changes(typed("b"))).toEqual(["update source shop event_types", "update connection orders event_types"]);
  const { sources, destinations } = typed("c");
  expect(await problems({ sources, destinations })).toHaveProperty(["sources.shop.event_types"]);
  expect(await changes({ sources, destinations }, { prune: true })).toEqual([
    "update source shop event_types",
    "delete connection orders",
  ]);

  // The first is valid only because of the second, and a pair is free only once its connection has moved.
  const bots = (to: object) => ({
    sources: { ...sources, replies: { name: "Replies" } },
    destinations: { ...destinations, chat: { name: "Chat", url: URL_B } },
    connections: {
      answer: { source: "replies", destination: "chat", tenant: "acme" },
      ask: { source: "shop", destination: "billing", tenant: "acme", reply_source: "replies" },
      ...to,
    },
  });
  await changes(bots({}));
  const { ask } = bots({}).connections;
  const moved = bots({ copy: { source: "shop", destination: "billing" }, ask: { ...ask, destination: "chat" } });
  expect(await changes(moved)).toEqual(["update connection ask destination", "create connection copy"]);
  expect((await find("connection", "ask")).reply_source_id).toBe((await find("source", "replies")).id);
  const swapped = bots({ copy: { source: "shop", destination: "chat" } });
  expect(Object.keys(await problems(swapped)).sort()).toEqual([
    "connections.ask.destination",
    "connections.copy.destination",
  ]);
});

test("a new url moves every connection with its backlog, and only the credentials that are given", async () => {
  const gateway = await startGateway();
  const { changes, problems, find } = configurer(gateway);
  const [old, next] = [await startReceiver(), await startReceiver()];
  const destination = { headers: { "X-Key": "old" }, auth: { type: "bearer", token: "old" } };
  await changes(wired(old.url, { destination, connection: { status: "paused" } }));
  const [source, before] = [await find("source", "shop"), await find("destination", "billing")];
  const byHand = await gateway.connect(await gateway.source(), before, { retry_policy: { give_up_on: [400] } });
  const secret = await gateway.get(`/destinations/${before.id}/secret`);
  for (const n of [1, 2]) await gateway.send(source, { n });

  expect(await problems(wired(next.url, { destination: { headers: { "X-Key": "[redacted]" } } }))).toHaveProperty([
    "destinations.billing.headers.X-Key",
  ]);
  const aws = { access_key_id: "AKIAEXAMPLE", secret_access_key: "secret" };
  const queue = wired(undefined, { destination: { arn: "arn:aws:sqs:us-east-1:123456789012:orders", aws } });
  expect((await problems(queue))["destinations.billing"]).toContain(byHand.id);

  const document = wired(next.url, { destination: { headers: { "X-New": "new" } }, connection: { status: "active" } });
  expect(await changes(document)).toEqual([
    "update destination billing url auth headers",
    "update connection orders status",
  ]);
  const [after, ...others] = await gateway.all("/destinations");
  expect([after.key, others]).toEqual(["billing", []]);
  expect((await gateway.all("/connections")).map((each) => each.destination_id)).toEqual([after.id, after.id]);
  expect(await gateway.get(`/destinations/${after.id}/secret`)).not.toEqual(secret);
  const [{ headers }] = await next.received(2);
  expect([next.texts(), old.texts()]).toEqual([['{"n":1}', '{"n":2}'], []]);
  expect([headers["x-new"], headers["x-key"], headers.authorization]).toEqual(["new", undefined, undefined]);
  expect(await changes(document)).toEqual([]);
});

test("a key is unique for its kind, also when calls race, and a manager's records are its own", async () => {
  const gateway = await startGateway();
  const { apply, changes, problems, find } = configurer(gateway);
  const plain = await inParallel(3, () => gateway.source());
  const replies = await Promise.all([
    ...plain.map(({ id }) => gateway.call("PATCH", `/sources/${id}`, { key: "one" })),
    ...plain.map(() => gateway.call("POST", "/sources", { name: "New", key: "one" })),
  ]);
  expect(replies.filter(({ status }) => status !== 422)).toHaveLength(1);
  await gateway.destination(URL_A, { key: "one" });
  await gateway.patch(`/sources/${(await find("source", "one")).id}`, { key: "two" });
  await gateway.delete(`/sources/${(await gateway.source({ key: "one" })).id}`);
  await gateway.source({ key: "one" });

  const other = await newProject(gateway, "Raced");
  await inParallel(4, () => configurer(other).apply(wired(URL_A)));
  for (const list of ["/sources", "/destinations", "/connections"]) expect(await other.all(list)).toHaveLength(1);

  await changes(wired(URL_A), { manager: "first" });
  const renamed = wired(URL_A, { source: { name: "Store" } });
  expect(await changes(wired(URL_A), { manager: "second" })).toEqual([]);
  expect((await problems(renamed, { manager: "second" }))["sources.shop"]).toContain('"first"');
  expect(await changes({}, { manager: "second", prune: true })).toEqual([]);
  expect(await changes({}, { manager: "first" })).toEqual([]);
  expect(await changes({ sources: renamed.sources }, { manager: "second", take_over: true })).toEqual([
    "update source shop name manager",
  ]);
  const { id } = await find("connection", "orders");
  const { orders } = wired(URL_A).connections;
  expect(await changes({ connections: { sales: orders } }, { manager: "first" })).toEqual([
    "update connection sales key",
  ]);
  expect((await gateway.patch(`/connections/${id}`, { key: null })).connection).toMatchObject({
    key: null,
    manager: null,
  });
  expect(await apply({}, { manager: "first", prune: true })).toMatchObject({
    changes: [],
    kept: [{ key: "billing", reason: expect.stringContaining(id) }],
  });
});

test("an export has no secret, tenant's endpoint or listener, and changes nothing, also during the breaker's pause", async () => {
  const gateway = await startGateway();
  const { changes, find } = configurer(gateway);
  const { url } = await startReceiver(() => 500);
  const document = wired(`${url}?token=hunter2`, {
    source: { event_types: ["a"] },
    connection: { ...retries(1), status: "active" },
  });
  await changes(document);
  const source = await find("source", "shop");
  const byHand = await gateway.source({ provider: "github", verification_secret: "hunter2" });
  await gateway.call("PUT", "/tenants/acme", {});
  await gateway.post("/tenants/acme/endpoints", { url: URL_B });
  await gateway.post("/listeners", { source_id: byHand.id, name: "Laptop" });

  const publish = async () => (await gateway.post(`/sources/${source.id}/events`, { type: "a", data: 1 })).event.id;
  await inParallel(9, publish);
  await gateway.settled();
  gateway.clock.advance(3_600_000);
  await gateway.delivery(await publish(), { status: "dead" });
  await expect.poll(() => find("connection", "orders")).toMatchObject({ paused_reason: "breaker" });

  const exported = await gateway.get("/configuration");
  expect(exported).toEqual({
    configuration: {
      sources: {
        shop: { name: "Shop", event_types: ["a"] },
        [byHand.id]: { name: "Source", provider: "github", verification_secret: "[redacted]" },
      },
      destinations: { billing: { name: "Billing", url: "[redacted]" } },
      connections: { orders: { source: "shop", destination: "billing", ...retries(1) } },
    },
    unkeyed: [byHand.id],
  });
  expect((await gateway.call("PUT", "/configuration", { ...exported, prune: true })).body).toEqual({
    changes: [],
    kept: [],
    complete: true,
  });
  expect(await changes(document, { prune: true })).toEqual([]);
  expect(await find("connection", "orders")).toMatchObject({ paused_reason: "breaker" });

  await gateway.destination("https://eo4f9x2kq7m1zt8.m.example.net/", { key: "token" });
  await gateway.destination("https://api2.eu-west-1.example.net/", { key: "plain" });
  expect((await gateway.get("/configuration")).configuration.destinations).toMatchObject({
    token: { url: "[redacted]" },
    plain: { url: "https://api2.eu-west-1.example.net/" },
  });
});
