// biome-ignore-all lint/suspicious/noTemplateCurlyInString: placeholders are what is tested
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newProject } from "../configuration/support.ts";
import { certificateFor } from "../support/certificate.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startGateway } from "../support/gateway.ts";
import { pointedAt } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { range } from "../support/samples.ts";
import { hookrail } from "./in-process.ts";

async function start(options = {}) {
  const gateway = await startGateway(options);
  const folder = temporaryFolder();
  function write(text: string | Buffer, name = "hookrail.yaml") {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }
  const run = (args: string[], env = {}) => hookrail(args, { ...pointedAt(gateway), ...env });
  async function ok(args: string[], env = {}) {
    const { code, stdout, stderr } = await run(args, env);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  return { gateway, folder, write, run, ok };
}

test("an export that is applied to another project behaves the same, and a second apply changes nothing", async () => {
  const { gateway, write, ok } = await start();
  const receiver = await startReceiver();
  const { key, cert } = certificateFor("client");
  const code =
    "function transform(r, env) {\r\n\treturn { body: `${env.SALT} ${r.body.id} ${'$${env:NOT} ${file:x}'} \u202e` };\n}\n";
  const shop = await gateway.source({
    name: "Café shop",
    type_key: "kind",
    split: { path: "items" },
    search_keys: ["id"],
  });
  const app = await gateway.source({ name: "Café shop", event_types: ["a.b"], envelope: false });
  await gateway.source({ name: "${NAME}", provider: "stripe", verification_secret: "whsec_hunter2" });
  await gateway.call("PUT", `/sources/${app.id}/event_types/a.b`, '{"example": {"id": 9007199254740993, "sum": 1.50}}');
  const billing = await gateway.destination(`${receiver.url}/T0KEN9hunter2`, {
    name: "Billing",
    headers: { "X-Key": "hunter2" },
  });
  await gateway.destination("https://a.example.test/v1/hooks", {
    name: "注文",
    tls: { cert, key },
    auth: { type: "oauth2", token_url: "https://a.example.test/token", client_id: "id", client_secret: "hunter2" },
  });
  await gateway.destination(undefined, {
    arn: "arn:aws:sqs:us-east-1:123456789012:orders",
    aws: { access_key_id: "AKIAEXAMPLE", secret_access_key: "hunter2" },
  });
  const { id } = await gateway.connect(shop, billing, {
    event_types: ["paid"],
    retry_policy: { schedule: [5, 60] },
    transformation: code,
    transformation_env: { SALT: "hunter2" },
    reply_source_id: app.id,
  });
  const rule = '{"body": {"id": {"$in": [9007199254740993, "7"]}, "sum": "10.50", "note": {"$neq": null}}}';
  await gateway.patch(`/connections/${id}`, `{"routing_rule": ${rule}}`);

  const yaml = await ok(["export"]);
  expect(yaml).not.toMatch(/hunter2|PRIVATE|\u202e/);
  expect(yaml).toContain("url: https://a.example.test/v1/hooks");
  expect((await gateway.all("/sources")).map((each) => each.key)).toEqual(["cafe-shop", "cafe-shop-2", "name"]);
  const env = {
    ...Object.fromEntries([...yaml.matchAll(/ \$\{env:(\w+)\}/g)].map(([, name]) => [name, "hunter2"])),
    SOURCE_NAME_VERIFICATION_SECRET: "whsec_hunter2",
    DESTINATION_BILLING_URL: billing.url,
    DESTINATION_DESTINATION_TLS_KEY: key,
  };
  const file = write(`${yaml}\n`);
  const { changes } = JSON.parse(await ok(["plan", file, "--json"], env));
  expect(new Set(changes.flatMap(({ fields }) => fields))).toEqual(new Set(["manager"]));

  const other = await newProject(gateway, "Production");
  const there = ["--project", other.id];
  expect(await ok(["plan", file, ...there], env)).not.toMatch(/hunter2|PRIVATE/);
  expect(await ok(["apply", file, ...there], env)).toContain("7 created.");
  expect(await ok(["apply", write(await ok(["export", "--json"]), "h.json"), ...there], env)).toBe("No changes.");
  expect(await ok(["export", ...there])).toBe(yaml);
  expect((await other.all("/connections"))[0].transformation).toBe(code);

  const item = (id: string) => `{"kind": "paid", "id": ${id}, "sum": 10.50, "note": 1}`;
  const batch = `{"items": [${item("9007199254740992")}, ${item("9007199254740993")}]}`;
  await gateway.patch(`/connections/${id}`, { transformation: null });
  const plain = write(await ok(["export"]));
  expect(await ok(["apply", plain, ...there], env)).toContain(
    "~ connection cafe-shop-billing (transformation, transformation_env)",
  );
  for (const source of [shop, (await other.all("/sources"))[0]]) await gateway.send(source, batch);
  await receiver.received(2);
  await gateway.settled();
  const got = receiver.requests.map(({ url, headers, text }) => [url, headers["x-key"], text]);
  expect(got).toEqual(range(2).map(() => ["/hook/T0KEN9hunter2", "hunter2", item("9007199254740993")]));
});

test("a file as people save it reads as the clean one, and its plan shows no secret", async () => {
  const { gateway, write, ok } = await start({ pageSizes: { applyTime: -1 } });
  write("\ufefffunction transform(r) {\r\n  return { body: `${r.body.id}` };\r\n}\r\n", "transform.js");
  const file = (timeout: string, secret: string) =>
    `\ufeff# Payments
x-defaults: &defaults
  timeout_seconds: ${timeout} # seconds
  rate_limit: "5"
sources:
  2024: { name: Shop, provider: GitHub, verification_secret: ${secret} }
${range(60)
  .map((n) => `  s${n}: { name: Other }`)
  .join("\n")}
destinations:
  billing.eu:
    <<: *defaults
    name: Billing
    url: https://billing.example.test/\${env:TOKEN}
connections:
  orders:
    source: 2024
    destination: billing.eu
    transformation: \${file:transform.js}
    routing_rule:
      headers: { x-team: "\${env:TOKEN}" }
      body: { id: 9007199254740993, sum: 10.50, zip: 01234, total: { $gt: 9007199254740993.10 } }
`.replaceAll("\n", "\r\n");
  const env = { TOKEN: "s3cret${env:OTHER}$&\r" };
  expect(await ok(["apply", write(file("'7'", "hunter2"))], env)).toContain("63 created.");
  const { text } = await gateway.call("GET", "/connections");
  expect(text).toContain(
    '"body":{"id":"9007199254740993","sum":"10.50","zip":"01234","total":{"$gt":9007199254740993.10}}',
  );
  expect(JSON.parse(text).connections[0]).toMatchObject({
    routing_rule: { headers: { "x-team": "s3cret${env:OTHER}$&" } },
    transformation: "function transform(r) {\n  return { body: `${r.body.id}` };\n}",
  });
  expect(await ok(["plan", write(file("7.0", "hunter2"))], env)).toBe("No changes.");
  expect((await ok(["plan", write(file("9", "hunter3"))], { TOKEN: "new" })).split("\n")).toEqual([
    "~ source 2024",
    "    verification_secret: (changed, not shown)",
    "~ destination billing.eu",
    "    url: from ${env:TOKEN}",
    "    timeout_seconds: 7 → 9",
    expect.stringContaining("backlog move to a new destination"),
    "~ connection orders",
    "    routing_rule: from ${env:TOKEN}",
    "3 to update.",
  ]);
});

test("a file with an error changes nothing, and the message gives the file, the line and the field", async () => {
  const { gateway, folder, write, run } = await start();
  const source = (rest: string) => `sources:\n  good: { name: Good }\n  a.b:\n    name: A\n    ${rest}\n`;
  const cases: [text: string | Buffer, message: string][] = [
    [source("provder: github"), ":5: sources.a.b.provder is not a known field"],
    [source("provider: github"), ":3: sources.a.b.verification_secret is required"],
    [source("search_keys:\n      - id\n      - 5"), ":7: sources.a.b.search_keys.1 must be text; put it in quotes"],
    [
      source("verification_secret: ${env:UNSET}"),
      ":5: sources.a.b.verification_secret needs ${env:UNSET}, which is not set",
    ],
    [
      source("verification_secret: ${env:BLANK}"),
      ":5: sources.a.b.verification_secret needs ${env:BLANK}, which is empty",
    ],
    [
      source("verification_secret: ${file:no}"),
      `:5: sources.a.b.verification_secret needs \${file:no}, but ${folder}/no cannot`,
    ],
    [
      source("verification_secret: ${SECRET}"),
      ":5: sources.a.b.verification_secret holds ${SECRET}; write ${env:NAME}",
    ],
    [source("verification_secret:"), ":5: sources.a.b.verification_secret has no value"],
    [source("name: B"), ":5: name is given twice"],
    [source("dedupe: { key: ${env:BLANK} }"), ":5: between { } or [ ], a placeholder needs quotes"],
    [source("<<: *missing"), ":5: *missing needs an earlier &missing"],
    [`x-a: &a\n  dedupe:\n    window: 0\n${source("<<: *a")}`, ":3: sources.a.b.dedupe.window must be at least 1"],
    ['{\n\t"sources": {\n\t\t"a": { "name": "A" },\n\t\t"b": {}\n\t}\n}', ":4: sources.b.name is required"],
    [source("provider:\u00a0github\n    type_key: a"), ":5: a no-break space"],
    ["```yaml\nsources: {}\n```\n", ":1: remove the ``` lines"],
    ["# Nothing\n", ":1: must hold sources"],
    [Buffer.from(`\ufeff${source("")}`, "utf16le"), " is not UTF-8 text"],
  ];
  for (const [text, message] of cases) {
    const file = write(text);
    const { code, stderr } = await run(["apply", file], { BLANK: " " });
    expect.soft(stderr).toContain(file + message);
    expect(code).not.toBe(0);
  }
  expect(await gateway.all("/sources")).toEqual([]);
});
