import { expect } from "vitest";
import { signedRequest } from "../../../functions/core/providers/sample.ts";
import type { Gateway } from "../../support/gateway.ts";
import { startReceiver } from "../../support/receiver.ts";
import { githubPayloads, inParallel, range, retries, SECRET, seeded, signed } from "../../support/samples.ts";

const HOUR = 3_600_000;
const STRIPE_SECRET = "whsec_c3RyaXBlIHNlY3JldCBmb3IgdGVzdHM";

const SUMMARY = `function transform(request) {
  const { action, repository } = request.body;
  // Only what the search index needs.
  return { body: { action, repository: repository.full_name } };
}`;

/** A project with some hours of traffic behind it, and a little of every kind of trouble. */
export async function fillProject(gateway: Gateway) {
  const healthy = await startReceiver((_request, response) => void response.end('{"received":true}'));
  const failing = await startReceiver((_request, response) => {
    response.writeHead(503).end('{"error":"unavailable","detail":"The build queue is not accepting jobs."}');
  });
  const to = (name: string, { url } = healthy, fields = {}) => gateway.destination(url, { name, ...fields });

  const dedupe = { window: 3600, key: "X-GitHub-Delivery" };
  const github = await gateway.source({ name: "GitHub", provider: "github", verification_secret: SECRET, dedupe });
  const stripe = await gateway.source({ name: "Stripe", provider: "stripe", verification_secret: STRIPE_SECRET });
  const shop = await gateway.source({ name: "Storefront", event_types: ["order.paid", "order.shipped"] });
  await gateway.source({ name: "Shopify", provider: "shopify" });

  const billing = await to("Billing worker", healthy, { rate_limit: 50, headers: { Authorization: "Bearer abc" } });
  await gateway.connect(github, await to("Audit log"));
  const builds = await gateway.connect(github, await to("Build service", failing), {
    event_types: ["pull_request.*", "push"],
    retry_policy: { strategy: "exponential", interval: 1, max_attempts: 3 },
  });
  const index = await gateway.connect(github, await to("Search index"), {
    routing_rule: { headers: { "X-GitHub-Event": "issues" }, body: { "repository.private": "false" } },
    transformation: SUMMARY,
  });
  await gateway.connect(stripe, billing, { ordering: { key: "data.object.id" }, ...retries(10, 600) });
  await gateway.connect(stripe, await to("Payments channel", healthy, { format: "slack" }), { status: "paused" });
  await gateway.connect(shop, await to("Warehouse"), { tenant: "cus_1042", event_types: ["order.*"] });
  await gateway.post("/listeners", { source_id: shop.id, name: "Laptop" });

  const payloads = githubPayloads();
  const fromGitHub = ({ name, body }, id: string = crypto.randomUUID(), secret = SECRET) => {
    const headers = { "user-agent": "GitHub-Hookshot/7e1d3a2", "x-github-event": name, "x-github-delivery": id };
    return gateway.ingest(github, body, { headers: { ...headers, ...signed(body, secret) } });
  };
  const fromStripe = () => {
    const sample = { provider: "stripe", secret: STRIPE_SECRET, url: stripe.url, now: gateway.clock.now() };
    const { body, headers } = signedRequest(sample);
    return gateway.send(stripe, body, { headers });
  };
  const named = (wanted: string) => payloads.filter(({ name }) => name === wanted);

  const random = seeded(6);
  const quiet = payloads.filter(({ name }) => name !== "pull_request" && name !== "push");
  for (const hour of range(8)) {
    const sent = await inParallel(3 + Math.floor(random() * 4) + hour, () =>
      fromGitHub(quiet[Math.floor(random() * quiet.length)]),
    );
    for (const { id } of sent) await expect.poll(async () => (await gateway.event(id)).status).toBe("delivered");
    gateway.clock.advance(HOUR);
  }

  await fromGitHub(named("push")[0], undefined, "an old secret");
  const failed = (await fromGitHub(named("pull_request")[0])).id;
  await fromGitHub(named("push")[0]);
  await fromStripe();
  await fromGitHub(named("issues")[0], "one");
  const duplicate = (await fromGitHub(named("issues")[0], "one")).id;
  await gateway.post(`/sources/${shop.id}/events`, { type: "order.paid", tenant: "cus_1042", data: { id: 7731 } });
  await fromGitHub(named("release")[0]);
  await gateway.delivery(failed, { status: "dead" }, builds);
  await expect
    .poll(async () => (await gateway.get(`/connections/${builds.id}`)).connection.unhealthy_since)
    .not.toBeNull();
  await expect.poll(async () => (await gateway.get("/metrics")).metrics.failed).toBe(2);

  const [refused] = await gateway.all("/quarantined_webhooks");
  return { github, shop, billing, builds, index, failed, duplicate, refused, healthy };
}
