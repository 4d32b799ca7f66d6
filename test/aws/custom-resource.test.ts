import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CfnOutput } from "aws-cdk-lib";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Queue } from "aws-cdk-lib/aws-sqs";
import Stripe from "stripe";
import { expect, onTestFinished, test } from "vitest";
import { startServices } from "../../lib/local/services.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startReceiver } from "../support/receiver.ts";
import { range } from "../support/samples.ts";
import { startCloudFormation, synthesise } from "./support/cloudformation.ts";
import { deploy } from "./support/deploy.ts";

const SECRETS = { "stripe-secret": "whsec_fromStripe0123456789", billing: '{"token":"billing-token-0123456789"}' };
const SUCCESS = { Status: "SUCCESS", PhysicalResourceId: "hookrail" };

test("creates, updates, rolls back and deletes a stack's records under its own policy, and cancels no delivery", async () => {
  const receiver = await startReceiver();
  const first = synthesise((hookrail, stack) => {
    const verification_secret = Secret.fromSecretNameV2(stack, "Stripe", "stripe-secret");
    const token = { secret: Secret.fromSecretNameV2(stack, "Billing", "billing"), jsonField: "token" };
    const stripe = hookrail.addSource("stripe", { provider: "stripe", verification_secret, dedupe: { window: 300 } });
    const billing = hookrail.addDestination("billing", { url: receiver.url, auth: { type: "bearer", token } });
    const orders = hookrail.addDestination("orders", { target: new Queue(stack, "Orders") });
    // No event of this type is sent, since the queue exists only in the template.
    hookrail.connect(stripe, orders, { event_types: ["order.*"] });
    hookrail.connect(stripe, billing, {
      status: "paused",
      ordering: {},
      routing_rule: { body: { total: { $gt: 10 }, Ref: { $exist: false } } },
      transformation: 'const transform = ({ body }) => ({ body: { line: "é\\n" + body.id } })',
    });
    new CfnOutput(stack, "StripeUrl", { value: stripe.url });
  });
  const second = synthesise((hookrail) => {
    hookrail.addDestination("billing", { url: receiver.url, timeout_seconds: 5 });
    hookrail.addSource("shop");
  }, first.assembly);

  // Nobody has signed in or made a key yet.
  let [cloud, one, two] = [];
  const { api } = await deploy(first, undefined, async (services) => {
    for (const [name, value] of Object.entries(SECRETS)) services.secrets.set(name, value);
    cloud = await startCloudFormation(services);
    one = await cloud.load(first);
    expect(await one.create()).toMatchObject(SUCCESS);
  });
  const records = async () => {
    const all = await Promise.all(["/sources", "/destinations", "/connections"].map((path) => api.all(path)));
    return Object.fromEntries(all.flat().map((record) => [record.key, record]));
  };
  const keysOf = (all) =>
    Object.values(all)
      .map(({ key, retiring }) => (retiring ? `(${key})` : key))
      .sort();
  const created = await records();
  expect(created).toMatchObject({
    stripe: { name: "stripe", dedupe: { window: 300 }, manager: expect.stringMatching(/^stack:Hookrail\//) },
    orders: { type: "sqs", arn: "arn:aws:sqs:us-east-1:000000000000:Orders" },
    "stripe-billing": { status: "paused", ordering: {} },
  });
  expect(cloud.responses.texts().join()).not.toContain(created.stripe.token);
  expect((await api.all("/audit_events")).find(({ action }) => action === "source.create")).toMatchObject({
    actor: { type: "stack", name: "Stack Hookrail" },
    resource_id: created.stripe.id,
  });
  expect(await one.url("stripe")).toMatchObject({ ...SUCCESS, NoEcho: true, Data: { Url: created.stripe.url } });

  const payload = '{"id":"evt_1","type":"invoice.paid","total":11}';
  const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRETS["stripe-secret"] });
  const signed = { headers: { "stripe-signature": signature } };
  const id = await api.send(created.stripe, payload, signed);
  await api.delivery(id, { status: "held" });

  // What the app no longer declares is retired, and a credential that it took out is gone.
  two = await cloud.load(second);
  const updated = await two.updateFrom(one);
  expect(updated).toMatchObject(SUCCESS);
  expect(updated.Reason).toContain("Kept connections.stripe-billing. It has unfinished deliveries");
  const after = await records();
  expect(keysOf(after)).toEqual(["(orders)", "(stripe)", "(stripe-billing)", "(stripe-orders)", "billing", "shop"]);
  expect(after.billing).toMatchObject({ id: created.billing.id, auth: null, timeout_seconds: 5 });
  expect((await api.ingest(created.stripe, payload, signed)).status).toBe(404);

  // A rollback brings back the same records, with the same URL.
  cloud.status = "UPDATE_ROLLBACK_IN_PROGRESS";
  const rolledBack = await one.updateFrom(two);
  expect(rolledBack).toMatchObject({ ...SUCCESS, Reason: expect.stringMatching(/^Kept sources.shop/) });
  const { shop, ...restored } = await records();
  const undated = (all) => Object.values(all).map((record) => ({ ...record, updated_at: undefined }));
  expect([undated(restored), shop.retiring]).toEqual([undated(created), true]);

  // A deleted stack's records wait for a stack that adopts its data, except the one that an earlier request retired.
  cloud.status = "DELETE_IN_PROGRESS";
  expect(await one.delete()).toMatchObject(SUCCESS);
  expect(keysOf(await records())).toEqual(["(billing)", "(orders)", "(stripe)", "(stripe-billing)", "(stripe-orders)"]);

  // Once an update has succeeded its Delete is final, but still spares what a delivery needs.
  cloud.status = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS";
  expect(await one.delete()).toMatchObject(SUCCESS);
  expect(keysOf(await records())).toEqual(["(billing)", "(stripe)", "(stripe-billing)"]);
  await api.setStatus(created["stripe-billing"], "active");
  await api.delivery(id, { status: "succeeded" });
  expect(receiver.requests).toMatchObject([
    { text: '{"line":"é\\nevt_1"}', headers: { authorization: "Bearer billing-token-0123456789" } },
  ]);

  // A key that a file manages is refused, and the Delete after that failed Create touches nothing.
  const file = { configuration: { sources: { shop: { name: "shop" } } }, manager: "shop.yaml" };
  expect((await api.call("PUT", "/configuration", file)).status).toBe(200);
  const refused = await two.create();
  expect(refused).toMatchObject({
    Status: "FAILED",
    Reason: expect.stringMatching(/^sources.shop is managed by "shop/),
  });
  expect(await two.delete({ PhysicalResourceId: refused.PhysicalResourceId })).toMatchObject({ Status: "SUCCESS" });
  expect(keysOf(await records())).toEqual(["(billing)", "(stripe)", "(stripe-billing)", "shop"]);

  expect(cloud.denied).toEqual([]);
  const told = JSON.stringify([first.template, cloud.output, cloud.responses.texts()]);
  expect(told).not.toMatch(/fromStripe|billing-token/);
  expect(cloud.output.join()).not.toMatch(new RegExp(`${created.stripe.token}|Signature|"ERROR"`));
}, 180_000);

test("a rollback gives back what was adopted, and a target with a backlog keeps its grant", async () => {
  const first = synthesise((hookrail, stack) => {
    const orders = hookrail.addDestination("orders", { target: new Queue(stack, "Orders") });
    hookrail.connect(hookrail.addSource("shop"), orders, { status: "paused" });
  });
  const version = (declare) => synthesise(declare, first.assembly);
  let [cloud, one] = [];
  const { api } = await deploy(first, undefined, async (services) => {
    cloud = await startCloudFormation(services);
    one = await cloud.load(first);
    expect(await one.create()).toMatchObject(SUCCESS);
  });
  const sourceAt = async (key) => (await api.all("/sources")).find((each) => each.key === key);
  await api.delivery(await api.send(await sourceAt("shop")), { status: "held" });
  const live = await api.source({ key: "live" });
  const addSources = (hookrail) => ["shop", "live", "new"].map((key) => hookrail.addSource(key));

  const ungranted = await cloud.load(version(addSources));
  expect(await ungranted.updateFrom(one)).toMatchObject({
    Status: "FAILED",
    Reason: expect.stringMatching(/^destinations.orders may still have deliveries.*grantTarget/),
  });
  expect(await api.all("/connections")).toMatchObject([{ retiring: false }]);

  const granted = await cloud.load(
    version((hookrail, stack) => addSources(hookrail) && hookrail.grantTarget(new Queue(stack, "Orders"))),
  );
  expect(await granted.updateFrom(one)).toMatchObject(SUCCESS);
  expect((await sourceAt("live")).manager).toMatch(/^stack:/);

  cloud.status = "UPDATE_ROLLBACK_IN_PROGRESS";
  expect(await one.updateFrom(granted)).toMatchObject(SUCCESS);
  expect(await sourceAt("live")).toMatchObject({ id: live.id, manager: null, retiring: false });
  expect((await sourceAt("new")).retiring).toBe(true);
  expect((await api.ingest(live)).status).toBe(200);

  // A rollback cannot be refused, so what may still deliver to the target is held until the grant is back.
  const [orders] = await api.all("/destinations");
  const byHand = await api.connect(live, orders);
  const pauses = async () => (await api.all("/connections")).map((each) => each.paused_reason);
  expect(await ungranted.updateFrom(one)).toMatchObject(SUCCESS);
  expect(await pauses()).toEqual(["manual", "breaker"]);

  // Nor can a Delete, during which the grant is still listed.
  const again = await cloud.load(first);
  expect(await again.updateFrom(ungranted)).toMatchObject(SUCCESS);
  await api.setStatus(byHand, "active");
  cloud.status = "DELETE_IN_PROGRESS";
  expect(await again.delete()).toMatchObject(SUCCESS);
  expect(await pauses()).toEqual(["manual", "breaker"]);
  expect(cloud.denied).toEqual([]);
}, 180_000);

test("answers CloudFormation with the cause whatever goes wrong, and fails no rollback and no Delete", async () => {
  const services = await startServices(temporaryFolder());
  onTestFinished(services.stop);
  const cloud = await startCloudFormation(services);
  const synthesised = synthesise((hookrail, stack) => {
    const secret = Secret.fromSecretNameV2(stack, "Hook", "hook");
    const source = hookrail.addSource("app", { event_types: ["paid"] });
    for (const n of range(50)) hookrail.addDestination(`${"long-".repeat(18)}${n}`, { url: secret });
    hookrail.connect(source, hookrail.addDestination("acme", { url: "http://127.0.0.1:9/" }), { tenant: "acme" });
  });
  const stack = await cloud.load(synthesised);
  const failed = (reason: RegExp) => ({ Status: "FAILED", Reason: expect.stringMatching(reason) });

  // The first try at the response is refused.
  cloud.responses.respond = () => (cloud.responses.requests.length === 1 ? 503 : 200);
  expect(await stack.create()).toMatchObject(
    failed(/^destinations\.long-\S+\.url refers to the secret hook, which cannot/),
  );
  const [, { method, url, headers }] = cloud.responses.requests;
  expect([method, headers["content-type"]]).toEqual(["PUT", undefined]);
  expect(url).toMatch(/arn%3Aaws.*%7C.*\?Signature=pre%2Bsigned%3D$/);

  services.secrets.set("hook", '{"url": "hidden-value"}');
  expect(await stack.create()).toMatchObject(failed(/is a JSON object; name one of its fields/));
  services.secrets.set("hook", "hidden-value");
  expect(await stack.updateFrom(stack)).toMatchObject({ ...SUCCESS, ...failed(/\.url must be a whole URL.*…$/) });
  expect(Math.max(...cloud.responses.requests.map(({ body }) => body.length))).toBeLessThanOrEqual(4096);
  cloud.status = "UPDATE_ROLLBACK_IN_PROGRESS";
  expect(await stack.updateFrom(stack)).toMatchObject({ ...SUCCESS, Reason: expect.stringContaining("as they were") });

  cloud.status = "UPDATE_IN_PROGRESS";
  services.secrets.set("hook", "http://127.0.0.1:9/hidden-value\n");
  expect(await stack.create()).toMatchObject(SUCCESS);
  const { properties } = stack;
  const Declaration = properties.Declaration.replace('"tenant":"acme"', '"tenant":"other"');
  expect(await stack.updateFrom(stack, { ...properties, Declaration })).toMatchObject(
    failed(/^connections\.app-acme\.tenant would cancel/),
  );

  // It keeps 20 seconds for the response. Once it has answered, the work that it gave up makes no more calls.
  const hurried = await cloud.load(synthesised, { Timeout: 22 });
  const { promise: released, resolve: release } = Promise.withResolvers();
  cloud.before = () => released;
  expect(await hurried.create()).toMatchObject(failed(/ran out of time/));
  const late = [];
  cloud.before = async (action) => void late.push(action);
  release();

  const folder = join(synthesised.assembly, stack.lambda.Metadata["aws:asset:path"]);
  const work = readdirSync(folder).find((file) => file.startsWith("work-"));
  writeFileSync(join(folder, work), `throw new Error("Broken bundle");${readFileSync(join(folder, work))}`);
  const broken = await cloud.load(synthesised);
  expect(await broken.create()).toMatchObject(failed(/^Broken bundle$/));
  expect(await broken.delete()).toMatchObject(SUCCESS);

  expect([late, cloud.denied]).toEqual([[], []]);
  expect([...cloud.output, ...cloud.responses.texts()].join()).not.toContain("hidden-value");
}, 120_000);
