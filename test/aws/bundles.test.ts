import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../lib/topology.ts";
import { startReceiver } from "../support/receiver.ts";
import { HMAC_SOURCE, retries, signed } from "../support/samples.ts";
import { outcomes, startTargets, wireTargets } from "../targets/support/emulators.ts";
import { cdkSynth, deploy } from "./support/deploy.ts";

/** The text of a bundle's handler and of all that it imports up front. */
function loadedAtStart(folder: string, file = "handler.mjs", seen = new Set()) {
  if (seen.has(file)) return "";
  seen.add(file);
  const text = readFileSync(join(folder, file), "utf8");
  const imports = [...text.matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)];
  return text + imports.map(([, name]) => loadedAtStart(folder, name, seen)).join("");
}

test("delivers, transforms, schedules and alerts on what cdk synth produced, with only the template's environment", async () => {
  const synthesised = await cdkSynth({
    allowCidrs: "127.0.0.0/8",
    ownerEmail: "owner@example.com",
    mailFrom: "alerts@example.com",
  });
  const { api, stack, services, output, mailFolder } = await deploy(synthesised);

  const transformation = "function transform({ body }) { return { body: { id: body.id, size: body.data.length } } }";
  const { source, connection, receiver } = await api.wire({
    source: HMAC_SOURCE,
    connection: { transformation, ...retries(2, 3600) },
    respond: () => 503,
  });
  expect(source.url).toBe(`${stack.outputs.IngestUrl}/ingest/${source.token}`);
  // The other bundles leave out these two parts of a preset.
  expect((await api.all("/providers"))[0]).toMatchObject({ example_type: "AUTHORISATION", notes: { length: 2 } });

  // Large enough to go through S3.
  const body = `{"id":1152921506151679042,"data":"${randomBytes(30_000).toString("base64")}"}`;
  const transformed = '{"id":1152921506151679042,"size":40000}';
  const id = await api.send(source, body, { headers: signed(body) });
  await api.delivery(id, { status: "pending", attempts: 1 });
  const { preview } = await api.post(`/connections/${connection.id}/transformation_preview`, { event_id: id });
  expect(preview.body).toBe(transformed);

  const scheduled = [];
  const takeSchedules = () =>
    services.schedules.fireDue(Number.POSITIVE_INFINITY, async (each) => scheduled.push(each));
  await expect
    .poll(() => takeSchedules().then(() => scheduled))
    .toMatchObject([{ queueArn: stack.settings().queues.deliveries.arn }]);

  receiver.respond = () => 200;
  await api.post(`/events/${id}/retries`, { connection_id: connection.id });
  await api.delivery(id, { status: "succeeded" });
  expect(receiver.texts()).toEqual([transformed, transformed]);

  const issuer = await startReceiver((_request, response) => void response.end('{"access_token":"the-token"}'));
  const auth = { type: "oauth2", token_url: issuer.url, client_id: "id", client_secret: "secret" };
  const partner = await api.wire({ destination: { auth } });
  await api.send(partner.source);
  expect(await partner.receiver.received(1)).toMatchObject([{ headers: { authorization: "Bearer the-token" } }]);
  const [deliver, files] = [join(synthesised.assembly, stack.lambda("deliver").Metadata["aws:asset:path"]), new Set()];
  expect(loadedAtStart(deliver, "handler.mjs", files)).not.toContain("oauth4webapi");
  // Each file that is read at the start slows it.
  expect(files.size).toBeLessThanOrEqual(6);

  // The parsers are a file of their own, which ingest and the sandbox's thread must both find.
  const shop = await api.wire({
    source: { body_format: "auto" },
    connection: {
      routing_rule: { body: { "order.@id": "7" } },
      transformation: "const transform = ({ fields }) => ({ body: fields })",
    },
  });
  await api.send(shop.source, '<order id="7"/>', { headers: { "content-type": "text/xml" } });
  expect(await shop.receiver.received(1)).toMatchObject([{ text: '{"order":{"@id":"7"}}' }]);

  // The environment names the gateway's own SQS and S3 as the SDK's endpoints, which targets must not follow.
  const { all: targets } = await startTargets();
  await outcomes(api, await api.send(await wireTargets(api, targets)), targets, { status: "succeeded" });
  for (const { type, consume } of targets) expect(await consume(), type).toHaveLength(1);

  expect((await api.ingest(source, body)).status).toBe(401);
  await expect.poll(() => existsSync(mailFolder) && readdirSync(mailFolder).length).toBe(1);

  // Every line is JSON, none is an error, and the metrics carry the dimension that the alarms read.
  await expect.poll(() => output.join()).toContain("OverdueSeconds");
  expect(output.filter((line) => !line.startsWith("{") || line.includes('"level":"ERROR"'))).toEqual([]);
  const [{ Namespace, Dimensions }] = stack
    .all("CloudWatch::Alarm")
    .filter(({ MetricName }) => MetricName === "OverdueSeconds");
  expect(JSON.parse(output.find((line) => line.includes("OverdueSeconds")))).toMatchObject({
    _aws: { CloudWatchMetrics: [{ Namespace, Dimensions: [[Dimensions[0].Name]] }] },
    [Dimensions[0].Name]: Dimensions[0].Value,
  });
  expect(output.join()).not.toContain(source.token);
  expect(output.join()).not.toMatch(/EventsReceived|AttemptDuration/);
  expect(output.join()).toContain('"sampled":true');

  for (const name of ["ingest", "deliver"]) {
    const loaded = loadedAtStart(join(synthesised.assembly, stack.lambda(name).Metadata["aws:asset:path"]));
    const clients = ["DynamoDB", "SQS", "S3", "Scheduler", "SNS", "EventBridge", "Lambda", "Kinesis", "STS"];
    expect(
      clients.filter((client) => new RegExp(`serviceId:[^,]*"${client}"`).test(loaded)),
      name,
    ).toEqual(["DynamoDB", "SQS"]);
  }

  const hasSandbox = (name: string) => {
    const folder = join(synthesised.assembly, stack.lambda(name).Metadata["aws:asset:path"]);
    return readdirSync(folder).some((file) => readFileSync(join(folder, file), "utf8").includes("QTS_NewRuntime"));
  };
  expect(Object.keys(FUNCTIONS).filter(hasSandbox)).toEqual(["api", "jobs"]);
}, 240_000);
