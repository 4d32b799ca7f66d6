/** Fills a project through the API with something of everything that a screen shows. */
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { MINUTE } from "../../../../functions/core/platform/clock.ts";
import { LOOPBACK, listen } from "../../../../lib/local/listen.ts";
import { inParallel, range, SECRET } from "../../../support/samples.ts";
import { API_HEADERS } from "../../rig/api.ts";
import type { Deployment } from "../../rig/deployment.ts";
import { githubWebhook, PAYLOADS } from "../../rig/webhooks.ts";

/** How many of each there are at the usual size. */
const USUAL = {
  sources: 20,
  connections: 30,
  events: 40,
  refused: 20,
  tenants: 20,
  endpoints: 2,
  types: 40,
  items: 50,
  keys: 10,
  bodyKb: 25,
  largeBodyKb: 350,
};

export type Counts = typeof USUAL;
export type Filled = Awaited<ReturnType<typeof fillProject>>;

const TENANT = "customer-0";
const NO_RETRY = { strategy: "linear", interval: 1, max_attempts: 1 };

export function countsAt(scale: number) {
  return Object.fromEntries(Object.entries(USUAL).map(([name, usual]) => [name, Math.ceil(usual * scale)])) as Counts;
}

/** Answers 200, except on `/broken`, where it answers as a crashed web framework does. */
export async function startReceiver() {
  const errorPage = `<html><body><pre>${"at handle (/srv/app/router.js:281:22)\n".repeat(60)}</pre></body></html>`;
  const server = createServer(async (request, response) => {
    await buffer(request);
    if (request.url === "/broken") response.writeHead(500).end(errorPage);
    else response.end('{"received":true}');
  });
  const { port, stop } = await listen(server);
  return { url: `http://${LOOPBACK}:${port}`, [Symbol.asyncDispose]: stop };
}

export async function fillProject(deployment: Deployment, receiverUrl: string, counts: Counts) {
  let projectId: string | undefined;
  async function api(method: string, path: string, body?: object) {
    const headers = { ...API_HEADERS, ...(projectId && { "x-hookrail-project": projectId }) };
    const response = await fetch(`${deployment.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const create = async (kind: string, fields: object) => (await api("POST", `/${kind}s`, fields))[kind];
  const connect = (source, destination, fields = {}) =>
    create("connection", { source_id: source.id, destination_id: destination.id, retry_policy: NO_RETRY, ...fields });
  async function send({ url }, { body, headers }) {
    const response = await fetch(url, { method: "POST", body, headers });
    await response.bytes();
    return response.headers.get("x-hookrail-event-id");
  }
  const typed = (type: string, body: string) => ({ body, headers: { "content-type": type } });

  projectId = (await create("project", { name: `With ${counts.connections} connections` })).id;
  await inParallel(counts.keys, (n) => create("api_key", { name: `Script ${n}` }));
  await inParallel(counts.keys, (n) => create("invitation", { email: `${n}.${projectId}@example.com`, role: "admin" }));

  const verified = { provider: "github", verification_secret: SECRET };
  const sources = await inParallel(counts.sources, (n) => create("source", { name: `Repository ${n}`, ...verified }));
  const destinations = await inParallel(counts.connections, (n) =>
    create("destination", { name: `Service ${n}`, url: `${receiverUrl}/${n % 10 === 1 ? "broken" : n}` }),
  );
  const connections = await inParallel(counts.sources, (n) => connect(sources[n], destinations[n]));
  const fanned = await create("source", { name: "Announcements" });
  await inParallel(counts.connections, (n) => connect(fanned, destinations[n]));
  const plain = await create("source", { name: "Warehouse", body_format: "auto" });
  const splitting = await create("source", { name: "Mail", split: {} });

  const types = range(counts.types).map((n) => `object_${n >> 2}.${["created", "updated", "paid", "deleted"][n % 4]}`);
  const application = await create("source", { name: "Application", event_types: types });
  await inParallel(counts.types, (n) =>
    api("PUT", `/sources/${application.id}/event_types/${types[n]}`, {
      description: `Sent when ${types[n]} happens in an account.`,
      example: order(n),
    }),
  );
  await inParallel(counts.tenants, async (n) => {
    await api("PUT", `/tenants/customer-${n}`, { name: `Customer ${n}`, email: `ops${n}@example.com` });
    if (n > 0) await api("POST", `/tenants/customer-${n}/endpoints`, { url: `${receiverUrl}/customer-${n}` });
  });
  const endpoints = await inParallel(counts.endpoints, async (n) => {
    const fields = { url: `${receiverUrl}/own-${n}`, event_types: n === 0 ? null : [types[0]] };
    return (await api("POST", `/tenants/${TENANT}/endpoints`, fields)).endpoint;
  });

  const publish = async (type: string) =>
    (await api("POST", `/sources/${application.id}/events`, { type, tenant: TENANT, data: order(0) })).event.id;
  const orders = (kb: number) => range(Math.ceil((kb * 1000) / JSON.stringify(order(1)).length)).map(order);
  const sent = {
    batch: await send(splitting, typed("application/json", JSON.stringify(range(counts.items).map(line)))),
    json: await send(plain, typed("application/json", payloadsOf(counts.bodyKb))),
    large: await send(plain, typed("application/json", payloadsOf(counts.largeBodyKb))),
    xml: await send(plain, typed("text/xml", `<orders>${xmlOf({ order: orders(counts.bodyKb / 2) })}</orders>`)),
    fanned: await send(fanned, githubWebhook(0)),
    published: await publish(types[0]),
  };
  await inParallel(Math.ceil(counts.events / 4), (n) => publish(types[1 + (n % (types.length - 1))]));
  const events = await inParallel(counts.events, (n) => send(sources[n % sources.length], githubWebhook(n)));
  await inParallel(counts.refused, (n) => send(sources[0], { ...githubWebhook(n), body: "{}" }));
  await deployment.settled();
  while (await deployment.hasUncountedSlices()) {
    deployment.clock.advance(2 * MINUTE);
    await deployment.run("rollup");
  }

  return {
    projectId,
    source: sources[0].id,
    application: application.id,
    destination: destinations[0].id,
    connection: connections[0].id,
    tenant: TENANT,
    endpoint: endpoints[0].id,
    event: { ...sent, usual: events[0] },
    refused: (await api("GET", "/quarantined_webhooks?limit=1")).quarantined_webhooks[0].id,
    portalUrl: (await api("POST", `/tenants/${TENANT}/portal_sessions`, {})).portal_session.url,
  };
}

function line(n: number) {
  return { sku: `SKU-${(n * 7919).toString(36)}`, quantity: 1 + (n % 5), cents: 199 + 37 * n, gift: n % 9 === 0 };
}

function order(n: number) {
  return { id: `ord_${n}`, currency: "eur", customer: { email: `buyer${n}@example.com` }, lines: range(8).map(line) };
}

/** A JSON object of about this size, made of GitHub's payloads. */
function payloadsOf(kb: number) {
  const parts: Buffer[] = [];
  let room = kb * 1000;
  for (const { body } of range(3).flatMap(() => PAYLOADS)) {
    if (body.length > room) continue;
    parts.push(body);
    room -= body.length;
  }
  return `{"payloads":[${parts.join()}]}`;
}

function xmlOf(value: unknown): string {
  if (typeof value !== "object") return String(value);
  const members = Object.entries(value).flatMap(([name, each]) => [each].flat().map((item) => [name, item]));
  return members.map(([name, item]) => `<${name}>${xmlOf(item)}</${name}>`).join("");
}
