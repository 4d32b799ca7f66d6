/** What a call reads must follow from what it returns, not from how much is stored. */
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { getApiKey } from "../../functions/core/team/api-key-store.ts";
import { Organisation } from "../../functions/core/team/organisation-store.ts";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { IS_FULL_SIZE, retries } from "../support/samples.ts";

/** Counts what the API reads during `call`. `rounds` are the calls to AWS that it made one after another. */
async function metered(gateway, call) {
  const cost = { items: 0, objects: 0, rounds: 0 };
  const meter = async ({ user, command }, proceed) => {
    if (user !== "api") return proceed();
    const round = cost.rounds + 1;
    const output = await proceed();
    cost.rounds = Math.max(cost.rounds, round);
    cost.items += (output.Items ?? Object.values(output.Responses ?? {}).flat()).length;
    if (command === "GetObject") cost.objects++;
    return output;
  };
  gateway.interceptors.push(meter);
  const reply = await call();
  gateway.interceptors.pop();
  return { ...cost, reply };
}

/** Too random to stay in the table, and escaped so heavily in JSON that about ten fill a page. */
const bulky = (_request, response) => void response.writeHead(500).end(randomBytes(99_000).map((byte) => byte % 32));

async function pagesOfAttempts(gateway, path: string) {
  const pages = [];
  let cursor = "";
  do {
    const { reply, ...cost } = await metered(gateway, () => gateway.get(`${path}cursor=${cursor}`));
    pages.push({ ...cost, attempts: reply.attempts });
    cursor = reply.next_cursor;
  } while (cursor);
  return pages;
}

test("a page of attempts loads what it returns, for one connection or for many", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  const [large, small] = [await startReceiver(bulky), await startReceiver(() => 500)];
  const connect = async ({ url }) => gateway.connect(source, await gateway.destination(url), retries(1));
  const [deep, brief] = [await connect(large), await connect(small)];
  const [depth, others] = IS_FULL_SIZE ? [50, 20] : [20, 10];
  for (let count = 0; count < others; count++) await connect(large);
  const id = await gateway.send(source);
  await expect.poll(async () => (await gateway.event(id)).status).toBe("failed");
  for (let attempts = 2; attempts <= depth; attempts++) {
    for (const connection of attempts % 10 === 0 ? [deep, brief] : [deep]) {
      await gateway.post(`/events/${id}/retries`, { connection_id: connection.id });
      await gateway.delivery(id, { status: "dead" }, connection);
    }
  }

  const pages = await pagesOfAttempts(gateway, `/events/${id}/attempts?`);
  const all = pages.flatMap(({ attempts }) => attempts);
  const total = depth + (1 + depth / 10) + others;
  expect(new Set(all.map((each) => each.connection_id + each.attempt_number)).size).toBe(total);
  expect(all).toHaveLength(total);
  const times = all.map(({ attempted_at }) => attempted_at);
  expect(times).toEqual(times.toSorted());

  const ofOne = await pagesOfAttempts(gateway, `/events/${id}/attempts?connection_id=${deep.id}&`);
  expect(ofOne.flatMap(({ attempts }) => attempts)).toEqual(all.filter((each) => each.connection_id === deep.id));
  expect(ofOne.length).toBeGreaterThanOrEqual(depth / 10);
  for (const { attempts, objects } of [...pages, ...ofOne]) expect(objects).toBeLessThanOrEqual(attempts.length + 8);
  for (const { items } of ofOne) expect(items).toBeLessThanOrEqual(32 + 4);

  const refused = await gateway.call("GET", `/events/${id}/attempts?cursor=7`);
  expect([refused.status, refused.text]).toEqual([422, expect.stringContaining("next_cursor")]);
});

test("a short page of a list reads a few records, and a filter still looks through them all", async () => {
  const gateway = await startGateway();
  const ids = [];
  for (let count = 0; count < 40; count++) {
    const name = `Number ${count}`;
    const [source, destination] = [
      await gateway.source({ name }),
      await gateway.destination("http://127.0.0.1:9/", { name }),
    ];
    ids.push((await gateway.connect(source, destination, { name })).id);
  }
  for (const [list, query, most] of [
    ["sources", "", 8],
    ["destinations", "", 8],
    ["connections", "", 14],
    ["connections", `&ids=${ids}`, 14],
  ]) {
    const { items, reply } = await metered(gateway, () => gateway.get(`/${list}?limit=1${query}`));
    expect(reply[list]).toMatchObject([{ name: "Number 0" }]);
    expect(items, list).toBeLessThanOrEqual(most);
    const next = await gateway.get(`/${list}?limit=1${query}&cursor=${reply.next_cursor}`);
    expect(next[list]).toMatchObject([{ name: "Number 1" }]);
    const last = await gateway.get(`/${list}?limit=1${query}&name=Number 39`);
    expect(last).toMatchObject({ [list]: [{ name: "Number 39" }], next_cursor: null });
  }
});

test("a key and its project take one round trip, and a change to either applies to the next request", async () => {
  const gateway = await startGateway();
  const newProject = async (name: string) => (await gateway.post("/projects", { name })).project.id;
  const [first, second] = [await newProject("First"), await newProject("Second")];
  const { api_key } = await gateway.post("/api_keys", { name: "Limited", project_id: first, role: "editor" });
  const limited = gateway.as({ authorization: `Bearer ${api_key.key}` });
  const named = { "x-hookrail-project": first };
  await gateway.post("/sources", { name: "In the first" }, named);
  await limited.get("/sources");

  // The body is refused after authorisation, and before anything else is read.
  for (const caller of [gateway, limited]) {
    for (const headers of [{}, named]) {
      const { rounds, reply } = await metered(gateway, () => caller.call("POST", "/sources", {}, headers));
      expect([reply.status, rounds]).toEqual([422, 1]);
    }
  }

  // No route changes a limit, so the stored key is edited.
  const organisation = await Organisation.first(gateway.host.runtime);
  const limitTo = async (limit) => organisation.table.put({ ...(await getApiKey(organisation, api_key.id)), limit });
  await limitTo({ projectId: first, role: "viewer" });
  expect((await limited.call("POST", "/sources", { name: "Refused" })).status).toBe(403);
  await limitTo({ projectId: second, role: "viewer" });
  expect((await limited.get("/sources")).sources).toEqual([]);
  expect((await limited.call("GET", "/sources", undefined, named)).status).toBe(404);

  await gateway.delete(`/projects/${second}`);
  expect((await limited.call("GET", "/sources")).status).toBe(403);
  expect((await gateway.call("GET", "/sources", undefined, { "x-hookrail-project": second })).status).toBe(404);
  await gateway.delete(`/api_keys/${api_key.id}`);
  expect((await limited.call("GET", "/sources")).status).toBe(401);
});
