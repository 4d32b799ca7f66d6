import { CfnOutput, CfnParameter, SecretValue } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { AwsSolutionsChecks } from "cdk-nag";
import { expect, test } from "vitest";
import { Hookrail } from "../../lib/index.ts";
import { permits } from "../targets/support/iam.ts";
import { deployed } from "./support/deployed.ts";
import { ACCOUNT, GITHUB_SECRET, newStack } from "./support/template.ts";

test("the manual's five lines feed a queue from Stripe, after all that they need and within cdk-nag's rules", () => {
  const stack = newStack();

  const hookrail = new Hookrail(stack, "Hookrail");
  const secret = Secret.fromSecretNameV2(stack, "StripeSecret", "stripe/webhook");
  const stripe = hookrail.addSource("stripe", { provider: "stripe", verification_secret: secret });
  const payments = hookrail.addDestination("payments", { target: new Queue(stack, "Payments") });
  hookrail.connect(stripe, payments, { event_types: ["invoice.*"] });

  const template = deployed(Template.fromStack(stack).toJSON());
  const [records, ...others] = [...template.all("HookrailConfiguration"), ...template.all("HookrailIngestUrl")];
  const arn = `arn:aws:sqs:us-east-1:${ACCOUNT}:Payments`;
  expect(others).toEqual([]);
  expect(JSON.parse(records.Declaration)).toEqual({
    document: {
      sources: { stripe: { name: "stripe", provider: "stripe", verification_secret: "(secret)" } },
      destinations: { payments: { name: "payments", arn } },
      connections: { "stripe-payments": { source: "stripe", destination: "payments", event_types: ["invoice.*"] } },
    },
    secrets: [{ path: ["sources", "stripe", "verification_secret"], secretId: "stripe/webhook" }],
  });
  const list = template.named("SecretsManager::Secret", "TargetsList");
  expect(JSON.parse(list.SecretString).targets).toEqual([{ arn }]);

  const needed = ["Lambda::Function", "DynamoDB::Table", "SecretsManager::Secret", "IAM::Policy", "ApiGatewayV2::Stage"]
    .flatMap(template.all)
    .filter(({ name }) => /^(Functions|Storage|Targets|Gateway|Configuration)/.test(name));
  const lambda = template.named("Lambda::Function", "Configurationconfigure");
  expect([...records.DependsOn, ...lambda.DependsOn]).toEqual(expect.arrayContaining(needed.map(({ id }) => id)));

  expect(Number(records.ServiceTimeout)).toBeGreaterThan(lambda.Timeout);
  const { Statement } = template.named("IAM::Policy", "ConfigurationconfigureRoleDefaultPolicy").PolicyDocument;
  const mayRead = (name: string) =>
    permits(Statement, {
      action: "secretsmanager:GetSecretValue",
      resource: `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:${name}-AbC123`,
    });
  expect(["stripe/webhook", list.Name, "stripe/webhook-2", "other"].map(mayRead)).toEqual([true, true, false, false]);
  expect(JSON.stringify(Statement)).not.toContain("sts:");
  expect(new AwsSolutionsChecks().validateScope(hookrail).violations).toEqual([]);
});

test("takes tokens, joins the VPC, and reads only the URLs that the app uses, one at a time", () => {
  const stack = newStack();
  const hookrail = new Hookrail(stack, "Hookrail", { vpc: new Vpc(stack, "Vpc"), cloudFront: false });
  const archive = hookrail.addDestination("archive", { target: new Bucket(stack, "Archive"), prefix: "/hooks/" });
  hookrail.addDestination("slow", {
    url: `${hookrail.appUrl}/slow`,
    timeout_seconds: new CfnParameter(stack, "Seconds", { type: "Number" }).valueAsNumber,
    signing_secret: { secret: new Secret(stack, "Signing"), versionId: "v".repeat(32) },
  });
  const sources = ["a", "b", "c"].map((key) => hookrail.addSource(key));
  hookrail.connect(sources[0], archive, { key: "keep", routing_rule: { body: { deleted: { $eq: null } } } });
  new CfnOutput(stack, "Urls", { value: [sources[0].url, sources[0].url, sources[2].url].join() });

  const json = JSON.stringify(Template.fromStack(stack).toJSON()).replace('{"Ref":"Seconds"}', '"7"');
  const template = deployed(JSON.parse(json));
  const { document, secrets } = JSON.parse(template.all("HookrailConfiguration")[0].Declaration);
  expect(document.destinations).toMatchObject({
    archive: { arn: "arn:aws:s3:::Archive/hooks" },
    slow: { url: "https://a1b2c3d4e5.execute-api.test/slow", timeout_seconds: 7 },
  });
  expect(document.connections.keep.routing_rule).toEqual({ body: { deleted: { $eq: null } } });
  expect(secrets).toMatchObject([{ secretId: expect.stringMatching(/:Signing-AbC123$/), versionId: "v".repeat(32) }]);
  const readers = template.all("HookrailIngestUrl");
  expect(readers).toMatchObject([{ SourceKey: "a" }, { SourceKey: "c", DependsOn: [readers[0].id] }]);
  // Its response goes out through the NAT gateway, so that route must outlive it.
  const { VpcConfig, DependsOn } = template.named("Lambda::Function", "Configurationconfigure");
  expect(VpcConfig).toEqual(template.lambda("api").VpcConfig);
  expect(DependsOn.join()).toContain("PrivateSubnet1DefaultRoute");
});

test("refuses plain secrets and other mistakes at synthesis, by key and field", () => {
  const stack = newStack({}, { env: { account: ACCOUNT, region: "eu-west-1" } });
  const hookrail = new Hookrail(stack, "Hookrail");
  expect(hookrail.node.tryFindChild("Configuration")).toBeUndefined();
  const [secret, queue] = [Secret.fromSecretNameV2(stack, "Secret", "secret"), new Queue(stack, "Queue")];
  const url = "https://example.com/hooks";
  const [source, taken, free] = [
    hookrail.addSource("taken"),
    hookrail.addDestination("taken", { url }),
    hookrail.addDestination("free", { url, headers: { "X-Routing-Key": "a", "X-Api-Key": secret } }),
  ];
  hookrail.connect(source, taken);
  const plain = "is a secret, and would stand in the template";
  const abroad = Secret.fromSecretCompleteArn(stack, "Abroad", GITHUB_SECRET);

  const sources = [
    [{ provider: "stripe", verification_secret: "hunter2" }, `.verification_secret ${plain}`],
    [{ verification_secret: secret.secretValue.unsafeUnwrap() }, `.verification_secret ${plain}`],
    [{ verification_secret: SecretValue.unsafePlainText("hunter2") }, ".verification_secret cannot be a SecretValue"],
    [{ verification_secret: undefined }, ".verification_secret is undefined"],
    [{ verification_secret: { secret, field: "a" } }, ".verification_secret.field is not one of"],
    [
      { provider: "stripe", verification_secret: abroad },
      ".verification_secret must be a secret in the stack's region",
    ],
    [{ provider: "stripe" }, ".verification_secret is required"],
    [{ provider: "strype", verification_secret: secret }, ".provider is not a known provider"],
    [{ verificationHeader: "X" }, ".verificationHeader is not a known field"],
    [{ name: secret }, ".name is shown to the project's members"],
  ];
  const destinations = [
    [{ url, auth: { type: "bearer", token: "hunter2" } }, `.auth.token ${plain}`],
    [{ url, auth: { type: "basic", username: "hunter2", password: "" } }, `.auth.username ${plain}`],
    [{ url, headers: { "X-API-KEY": "hunter2" } }, `.headers.X-API-KEY ${plain}`],
    [{ url, tls: { key: "hunter2" } }, `.tls.key ${plain}`],
    [{ url, aws: { access_key_id: "id", secret_access_key: "hunter2" } }, `.aws.secret_access_key ${plain}`],
    [{ url: "https://ada:hunter2@example.com" }, `.url ${plain}`],
    [{ url: "https://hooks.slack.com/services/T0/B0/hunter2" }, `.url ${plain}`],
    [{ url: "example.com" }, ".url must be a whole URL"],
    [{ url, timeout_seconds: 31 }, ".timeout_seconds must be at most 30"],
    [{}, " needs either a url or a target"],
    [queue, " takes its resource as { target"],
    [{ url, target: queue }, ".url cannot be given together with a target"],
    [{ url, prefix: "a" }, ".prefix needs a bucket"],
    [{ target: queue, auth: { type: "bearer", token: secret } }, ".auth does not apply to a destination of type sqs"],
  ];
  const connections = [
    [{ transformation_env: { KEY: "hunter2" } }, `.transformation_env.KEY ${plain}`],
    [{ status: "Disabled" }, ".status cannot be disabled here"],
    [{ retry_policy: { strategy: "linear" } }, ".retry_policy.interval is required"],
    [{ routing_rule: { body: { a: { $gt: 1 } } }, event_types: [] }, ".event_types must not be empty"],
    [{ routing_rule: { path: "orders" } }, ".routing_rule.path must start with /"],
  ];
  const cases = [
    ...sources.map(([props, words]) => [() => hookrail.addSource("k", props), `sources.k${words}`]),
    ...destinations.map(([props, words]) => [() => hookrail.addDestination("k", props), `destinations.k${words}`]),
    ...connections.map(([props, words]) => [() => hookrail.connect(source, free, props), `taken-free${words}`]),
    [() => hookrail.addSource("taken"), "sources.taken is declared twice"],
    [() => hookrail.addSource("no spaces"), 'key "no spaces" must be'],
    [() => hookrail.connect(source, taken, { key: "again" }), "same source and destination as connections.taken-taken"],
    [() => hookrail.connect(taken, source), "takes a source and then a destination"],
  ];
  expect(() => hookrail.addSource("handshake", { provider: "notion" })).not.toThrow();
  for (const [declare, words] of cases) {
    expect.soft(declare).toThrow(words);
    expect.soft(declare).not.toThrow("hunter2");
  }

  hookrail.addDestination("unwrapped", { url: `${url}?k=${secret.secretValue.unsafeUnwrap()}` });
  expect(() => Template.fromStack(stack)).toThrow("holds an unwrapped SecretValue");
});
