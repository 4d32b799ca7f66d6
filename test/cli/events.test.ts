import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { EventFilters } from "../../functions/api/events/schema.ts";
import { Follower } from "../../lib/cli/events/follower.ts";
import { Client } from "../../lib/client/index.ts";
import { API_KEY } from "../support/client.ts";
import { startGateway } from "../support/gateway.ts";
import { writesEvent } from "../support/inspector.ts";
import { reservePort } from "../support/port.ts";
import { pointedAt, runCommand } from "../support/process.ts";
import { hookrail } from "./in-process.ts";

const linesOf = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const idsIn = (text: string) => text.match(/evt_\w+/g) ?? [];

const ONCE = { retry_policy: { strategy: "linear", interval: 1, max_attempts: 1 } };

test("list and get take the API's filters, show a long search, and keep events' text from the terminal", async () => {
  // With no time, a search gets through one event a call.
  const gateway = await startGateway({ pageSizes: { searchTime: 0 } });
  const events = (...args: string[]) => hookrail(["events", ...args], pointedAt(gateway));
  const { source } = await gateway.wire({
    source: { name: "Shop", type_key: "type" },
    destination: { name: "Billing" },
    connection: ONCE,
    respond: () => 500,
  });
  const hostile = await gateway.send(source, '{"type":"paid\u202e","id":9007199254740993,\n"note":"\u009b2J"}');
  const plain = await gateway.send(source, '{"type":"sent","id":9007199254740992}');
  const other = await gateway.send(await gateway.source(), "\u001b[2Jhello");
  const { webhook_id } = await gateway.delivery(hostile, { status: "dead" });

  const all = await events("list");
  expect(idsIn(all.stdout)).toEqual([other, plain, hostile]);
  expect(idsIn((await events("list", "--source", "SHOP", "--limit", "1")).stdout)).toEqual([plain]);
  const rule = '{"body": {"id": {"$gt": 9007199254740992}}}';
  const found = await events("list", "--rule", rule);
  expect([idsIn(found.stdout), found.stderr]).toEqual([[hostile], expect.stringContaining("searched back to")]);
  const json = await events("list", "--rule", rule, "--json");
  expect([linesOf(json.stdout), json.stderr]).toMatchObject([[{ id: hostile, status: "failed" }], ""]);
  expect(await events("list", "-q", "absent")).toMatchObject({ code: 0, stdout: "" });

  const shown = await events("get", ` ${hostile.toLowerCase()} `);
  expect(shown.stdout).toMatch(/dead +Billing.*#1 .* 500 .*9007199254740993.*\\u009b2J/s);
  const raw = await events("get", other);
  expect(all.stdout + shown.stdout + raw.stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(linesOf((await events("get", "--webhook-id", webhook_id, "--json")).stdout)).toMatchObject([
    { id: hostile, deliveries: [{ status: "dead" }], attempts: [{ response_status: 500 }] },
  ]);

  for (const [args, code, message] of [
    [["get"], 2, "Give an event's id"],
    [["get", "--type", "absent"], 1, "No event matches"],
    [["list", "--limit", "0"], 2, "--limit"],
    [["list", "--sorce", "a"], 2, "Did you mean --source"],
    [["list", "--type", "a", "--type", "b"], 2, "only once"],
    [["list", "--from", "01/02/2027"], 1, "write the year first"],
    [["list", "--tenant", ""], 1, "must not be blank"],
  ]) {
    expect(await events(...args), args.join(" ")).toMatchObject({ code, stderr: expect.stringContaining(message) });
  }
  for (const name of Object.keys(EventFilters.shape)) {
    const { stderr } = await events("export", `--${name.replaceAll("_", "-")}`);
    expect(stderr, name).toContain("argument missing");
  }
});

test("export and get --body give the exact bytes", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  const bodies = [
    '\ufeff{"id": 9007199254740993,\r\n"a": 1.0}',
    "\u001b[2J\u2028",
    "",
    gzipSync("{}"),
    "x".repeat(200_000),
  ];
  const ids = [];
  for (const body of bodies) ids.push(await gateway.send(source, body));
  await gateway.send(await gateway.source());

  const run = (...args: string[]) => runCommand(["events", ...args], pointedAt(gateway)).exited;
  const [exported, single] = await Promise.all([run("export", "--source", source.id), run("get", ids[0], "--body")]);
  expect(exported).toMatchObject({ code: 0, stderr: expect.stringContaining("Exported 5 events.") });
  expect(exported.stdout).not.toMatch(/[^\P{Cc}\n]|\u2028/u);
  const lines = linesOf(exported.stdout).reverse();
  expect(lines.map(({ id }) => id)).toEqual(ids);
  const hex = ({ body, body_base64 }) =>
    Buffer.from(body ?? body_base64, body_base64 ? "base64" : "utf8").toString("hex");
  expect(lines.map(hex)).toEqual(bodies.map((body) => Buffer.from(body).toString("hex")));
  expect(single).toEqual({ code: 0, stdout: bodies[0], stderr: "" });
});

test("export reads an event by its id only if its page had no room for it, and an unreadable body fails no page", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { source } = await gateway.wire();
  // Each of these characters takes seven in a reply, so the stored sizes fit a page and the bodies do not.
  const bodies = ["small", "\u0001".repeat(500_000), "\u0002".repeat(500_000), randomBytes(9000)];
  const ids = [];
  for (const body of bodies) ids.unshift(await gateway.send(source, body));
  for (const id of ids) await gateway.delivery(id, { status: "succeeded" });
  const events = await Promise.all(ids.map(gateway.event));

  gateway.logs.length = 0;
  expect(linesOf((await runCommand(["events", "export"], pointedAt(gateway)).exited).stdout)).toEqual(events);
  expect(gateway.logs.filter(({ route }) => route === "/api/v1/events/:id")).toHaveLength(1);

  const { bucket } = gateway.host.runtime;
  const objects = (await bucket.list("")).items;
  const detailed = async () => (await gateway.get("/events?include=details")).events.map((each) => "details" in each);
  for (const name of objects) await bucket.store(name, randomBytes(9000));
  expect(await detailed()).toEqual([false, true, false, true]);
  await bucket.removeAll(objects);
  expect(await detailed()).toEqual([false, true, false, true]);
});

test("retry and replay need a filter or --all, and follow their job to its end", async () => {
  const gateway = await startGateway({ pageSizes: { bulk: 2 } });
  const events = (...args: string[]) => hookrail(["events", ...args], pointedAt(gateway));
  const { source, receiver } = await gateway.wire({ connection: { name: "Billing", ...ONCE }, respond: () => 500 });
  const ids = [];
  for (const n of [1, 2, 3]) ids.push(await gateway.send(source, { n }));
  for (const id of ids) await gateway.delivery(id, { status: "dead" });
  receiver.respond = () => 200;

  for (const args of [
    ["retry"],
    ["replay", "--connection", "billing"],
    ["replay", "--all"],
    ["retry", "--all", "-q", "n"],
  ]) {
    expect((await events(...args)).code, args.join(" ")).toBe(2);
  }
  for (const blank of [[""], ["--tenant", ""], ["--rule", "{}"]])
    expect((await events("retry", ...blank)).code).toBe(1);
  expect((await events("retry", "--all", "--dry-run")).stdout).toBe("Would queue 3 deliveries.");
  expect(await gateway.all("/jobs")).toEqual([]);

  expect(await events("retry", "--all")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^job_\w+ done: 3 deliveries queued$/),
    stderr: expect.stringContaining("running: 2 deliveries queued"),
  });
  for (const id of ids) await gateway.delivery(id, { status: "succeeded" });

  const [{ id: billing }] = await gateway.all("/connections?name=billing");
  await gateway.patch(`/connections/${billing}`, { key: "shop-billing" });
  const byKey = await events("replay", ids[1], "--connection", "shop-billing", "--dry-run");
  expect(byKey.stdout + byKey.stderr).toContain("Would queue 1 delivery.");
  const replayed = await events("replay", ids[1], "--connection", "billing", "--json");
  expect(linesOf(replayed.stdout)).toMatchObject([{ type: "replay", state: "done", enqueued: 1 }]);
  expect((await receiver.received(7)).at(-1).text).toBe('{"n":2}');
});

test("tail prints each new event once, across a restart of the gateway", async () => {
  const gateway = await startGateway({ port: await reservePort() });
  const source = await gateway.source();
  await gateway.send(source);
  gateway.clock.advance(10);
  const tail = runCommand(["events", "tail", "--source", source.id], pointedAt(gateway));
  await expect.poll(() => tail.output.stderr).toContain("Waiting for events");
  const ids = [await gateway.send(source)];
  await expect.poll(() => idsIn(tail.output.stdout)).toEqual(ids);

  await gateway.restart(() => expect.poll(() => tail.output.stderr).toContain("Trying again"));
  ids.push(await gateway.send(source), await gateway.send(source));
  await expect.poll(() => idsIn(tail.output.stdout)).toEqual(ids);
  const { code, stdout, stderr } = await tail.kill("SIGINT");
  expect([code, idsIn(stdout), stderr]).toEqual([0, ids, expect.stringContaining("The gateway is back.")]);
});

test("tail finds an event that was stored late, and one that comes to match long after it arrived", async () => {
  const gateway = await startGateway();
  const { source, connection } = await gateway.wire({ connection: { status: "paused", ...ONCE }, respond: () => 500 });
  const client = new Client({ url: gateway.url, apiKey: API_KEY });
  async function follow(filters) {
    const follower = new Follower(client, filters, new AbortController().signal);
    await follower.begin();
    return async () => (await follower.poll(() => {})).map(({ id }) => id);
  }
  const bare = await gateway.source();
  const [late, failed] = [await follow({ source_id: bare.id }), await follow({ status: "failed" })];
  const held = await gateway.send(source);

  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  gateway.interceptors.push(async (call, proceed) => {
    if (writesEvent(call)) {
      reached.resolve();
      await released.promise;
    }
    return proceed();
  });
  const slow = gateway.send(bare);
  await reached.promise;
  gateway.clock.advance(10_000);
  expect([await late(), await failed()]).toEqual([[], []]);
  released.resolve();
  const seen = [];
  const id = await slow;
  for (let polls = 0; polls < 12; polls++) {
    gateway.clock.advance(20_000);
    seen.push(...(await late()), ...(await failed()));
  }
  expect(seen).toEqual([id]);

  await gateway.setStatus(connection, "active");
  await gateway.delivery(held, { status: "dead" });
  expect([await failed(), await failed()]).toEqual([[held], []]);
});
