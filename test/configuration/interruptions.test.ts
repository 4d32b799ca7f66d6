import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import {
  deletesConnection,
  raisesVersion,
  writesConnection,
  writesDelivery,
  writesEvent,
} from "../support/inspector.ts";
import { holding } from "../support/interceptors.ts";
import { startReceiver } from "../support/receiver.ts";
import { range, retries } from "../support/samples.ts";
import { configurer, lines, newProject, wired } from "./support.ts";

const PRUNE = { prune: true };

/** Many applies run at once, and none may stop for lack of time. */
const UNHURRIED = { applyTime: 600_000, searchTime: 600_000 };

test("an apply that dies at any write is finished by the next, with no record twice", async () => {
  const gateway = await startGateway({ expectFaults: true, pageSizes: UNHURRIED });
  const before = wired("https://old.example.test/", { connection: { status: "paused" } });
  Object.assign(before.sources, { gone: { name: "Gone" } });
  Object.assign(before.connections, { gone: { source: "gone", destination: "billing" } });
  const after = wired("https://new.example.test/");
  Object.assign(after.sources, { app: { name: "App", event_types: ["a"], catalogue: { a: { example: 1 } } } });
  Object.assign(after.connections, { app: { source: "app", destination: "billing" } });

  /** By project: how many more of its writes succeed. */
  const budgets = new Map<string, number>();
  gateway.interceptors.push((call, proceed) => {
    const [project] = (call.input.Item ?? call.input.Key)?.pk.S.split("#") ?? [];
    if (call.user !== "api" || !budgets.has(project)) return proceed();
    if (budgets.get(project) <= 0) throw new Error("Killed");
    if (!raisesVersion(call)) budgets.set(project, budgets.get(project) - 1);
    return proceed();
  });

  async function run(writes: number) {
    const project = await newProject(gateway, `After ${writes}`);
    const { apply, put, changes, find } = configurer(project);
    await apply(before);
    const held = await project.send(await find("source", "shop"));
    budgets.set(project.id, writes);
    await put(after, PRUNE);
    const made = writes - budgets.get(project.id);
    budgets.delete(project.id);

    await apply(after, PRUNE);
    expect(await changes(after, PRUNE), `after ${writes} writes`).toEqual([]);
    const keys = async (list: string) => (await project.all(list)).map(({ key }) => key).sort();
    expect(await Promise.all(["/sources", "/destinations", "/connections"].map(keys))).toEqual([
      ["app", "shop"],
      ["billing"],
      ["app", "orders"],
    ]);
    const { id } = await find("destination", "billing");
    expect((await project.all("/connections")).map((each) => each.destination_id)).toEqual([id, id]);
    await project.delivery(held, { status: "held" });
    return made;
  }
  const total = await run(1000);
  expect(total).toBeGreaterThan(20);
  await Promise.all(
    range(total).flatMap((writes) => (process.env.FAULT_POINTS === "all" || writes % 7 === 3 ? run(writes) : [])),
  );
});

test("a call that runs out of time says so, and its repeats do the rest", async () => {
  const gateway = await startGateway({ pageSizes: { applyTime: -1 } });
  const { apply } = configurer(gateway);
  const sources = Object.fromEntries(range(54).map((n) => [`s${n}`, { name: `${n}` }]));
  const [first, second] = [await apply({ sources }), await apply({ sources })];
  expect([first, second].map(({ changes, complete }) => [changes.length, complete])).toEqual([
    [50, false],
    [4, true],
  ]);
});

test("prune keeps a connection until its deliveries have finished, and a document can bring it back", async () => {
  const gateway = await startGateway();
  const { apply, changes, problems, find } = configurer(gateway);
  const receiver = await startReceiver();
  const document = wired(receiver.url, { connection: { status: "paused" } });
  await apply(document);
  const [source, connection] = [await find("source", "shop"), await find("connection", "orders")];
  const id = await gateway.send(source);

  for (const dry_run of [true, false]) {
    const { changes, kept } = await apply({}, { ...PRUNE, dry_run });
    expect([changes, kept.map(({ key }) => key).sort()]).toEqual([[], ["billing", "orders", "shop"]]);
    expect((await find("connection", "orders")).retiring).toBe(!dry_run);
  }
  expect((await gateway.ingest(source)).status).toBe(404);
  const byHand = await gateway.wire();
  for (const [method, path, body, field] of [
    ["POST", "/connections", { source_id: source.id, destination_id: byHand.destination.id }, "source_id"],
    ["PATCH", `/connections/${byHand.connection.id}`, { destination_id: connection.destination_id }, "destination_id"],
  ]) {
    expect((await gateway.call(method, path, body)).body.error.fields[field]).toMatch(/^is retiring/);
  }
  expect(await changes(document)).toEqual([
    "update source shop retiring",
    "update destination billing retiring",
    "update connection orders retiring",
  ]);

  const elsewhere = wired(receiver.url, { connection: { source: "other" } });
  Object.assign(elsewhere.sources, { other: { name: "Other" } });
  expect(await problems(elsewhere)).toHaveProperty(["connections.orders.source"]);
  expect(await changes(elsewhere, PRUNE)).toEqual(["create source other", "create connection orders"]);
  expect((await gateway.event(await gateway.send(source))).deliveries).toEqual([]);
  await gateway.setStatus(connection, "active");
  await gateway.delivery(id, { status: "succeeded" });
  expect((await changes({}, PRUNE)).sort()).toEqual([
    "delete connection orders",
    "delete connection orders",
    "delete destination billing",
    "delete source other",
    "delete source shop",
  ]);
});

test("an event that arrives during a prune is delivered, or else not acknowledged", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { apply, find } = configurer(gateway);
  const receiver = await startReceiver();

  /** Starts a webhook that has read its connections, and whose event is not stored until `release`. */
  async function stalled(source) {
    const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
    gateway.interceptors.push(async (call, proceed) => {
      if (!writesEvent(call)) return proceed();
      reached.resolve(0);
      await released.promise;
      return proceed();
    });
    const reply = gateway.ingest(source);
    await reached.promise;
    return { reply, release: () => released.resolve(0) };
  }

  await apply(wired(receiver.url, { connection: { status: "paused" } }));
  const source = await find("source", "shop");
  // However slow this machine is, the webhook is stored in time.
  gateway.clock.freeze();
  const quick = await stalled(source);
  gateway.interceptors.push(async (call, proceed) => {
    const output = await proceed();
    if (!writesConnection(call)) return output;
    quick.release();
    await quick.reply;
    return output;
  });
  expect((await apply({}, PRUNE)).changes).toEqual([]);
  gateway.interceptors.length = 0;
  gateway.clock.thaw();
  const { status, id } = await quick.reply;
  expect(status).toBe(200);
  await apply(wired(receiver.url, { connection: { status: "active" } }));
  await gateway.delivery(id, { status: "succeeded" });

  const slow = await stalled(source);
  expect(lines((await apply({}, PRUNE)).changes)).toContain("delete connection orders");
  slow.release();
  expect((await slow.reply).status).toBe(503);
});

test("a retry between a prune's count and its delete keeps the connection, and is delivered", async () => {
  const gateway = await startGateway();
  const { apply, find } = configurer(gateway);
  const receiver = await startReceiver(() => 500);
  await apply(wired(receiver.url, { connection: retries(1) }));
  const connection_id = (await find("connection", "orders")).id;
  const id = await gateway.send(await find("source", "shop"));
  await gateway.delivery(id, { status: "dead" });

  const [pruned, retried] = [Promise.withResolvers(), Promise.withResolvers()];
  receiver.respond = () => pruned.promise.then(() => 200);
  gateway.interceptors.push(async (call, proceed) => {
    if (deletesConnection(call)) retried.resolve(await gateway.post(`/events/${id}/retries`, { connection_id }));
    return proceed();
  });
  expect((await apply({}, PRUNE)).changes).toEqual([]);
  await retried.promise;
  expect(await gateway.all("/audit_events?action=connection.update")).toMatchObject([{ fields: ["retiring"] }]);
  pruned.resolve(0);
  await gateway.delivery(id, { status: "succeeded" });
});

test("a retry that stalls until a prune has deleted its connection is refused, and the delivery stays dead", async () => {
  const gateway = await startGateway();
  const { apply, find } = configurer(gateway);
  await apply(wired((await startReceiver(() => 500)).url, { connection: retries(1) }));
  const connection_id = (await find("connection", "orders")).id;
  const id = await gateway.send(await find("source", "shop"));
  await gateway.delivery(id, { status: "dead" });

  const write = holding((call) => call.user === "api" && writesDelivery(call));
  gateway.interceptors.push(write.interceptor);
  const retry = gateway.call("POST", `/events/${id}/retries`, { connection_id });
  await write.reached;
  expect((await apply({}, PRUNE)).changes).toHaveLength(3);
  write.release();
  expect((await retry).status).toBe(422);
  await gateway.delivery(id, { status: "dead" });
});

test("a batch that was acknowledged before a prune is delivered to its last item", async () => {
  const gateway = await startGateway({ pageSizes: { split: 1 } });
  const { apply, find } = configurer(gateway);
  const receiver = await startReceiver();
  await apply(wired(receiver.url, { source: { split: {}, body_format: "auto" } }));
  const released = Promise.withResolvers();
  gateway.interceptors.push(async (call, proceed) => {
    if (call.user === "jobs") await released.promise;
    return proceed();
  });
  await gateway.send(await find("source", "shop"), [{ n: 1 }, { n: 2 }]);
  await receiver.received(1);
  expect((await apply({}, PRUNE)).changes).toEqual([]);
  released.resolve(0);
  await receiver.received(2);
});
