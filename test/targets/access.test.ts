/** Who may reach what. No name resolves here, so nothing can leave for AWS. */
import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { KinesisClient } from "@aws-sdk/client-kinesis";
import { LambdaClient } from "@aws-sdk/client-lambda";
import { S3Client } from "@aws-sdk/client-s3";
import { SNSClient } from "@aws-sdk/client-sns";
import { SQSClient } from "@aws-sdk/client-sqs";
import { AssumeRoleCommand, STSClient } from "@aws-sdk/client-sts";
import { expect, onTestFinished, test, vi } from "vitest";
import { holdBacklogs } from "../../functions/api/stack/lost-grants.ts";
import { Project } from "../../functions/core/project.ts";
import { Api } from "../../lib/cli/api.ts";
import { awsTargets } from "../../lib/cli/checks/targets.ts";
import { API_KEY } from "../support/client.ts";
import { startGateway } from "../support/gateway.ts";
import { startTeam } from "../support/people.ts";
import { startReceiver } from "../support/receiver.ts";
import { retries } from "../support/samples.ts";
import {
  answer,
  arnOf,
  ERRORS,
  KEYS,
  outcomes,
  startEventBridge,
  startFauxqs,
  startLambda,
  startTargets,
  wireTargets,
} from "./support/emulators.ts";
import { callsOf, permits } from "./support/iam.ts";

const QUEUE = arnOf("sqs", "orders");
const [ROLE, GRANTED_ROLE] = ["webhooks", "granted"].map((name) => `arn:aws:iam::000000000000:role/${name}`);
const TOKEN = "a-session-token-that-stays-unseen";

async function refusal(api, method: string, path: string, body: object) {
  const { status, body: reply, text } = await api.call(method, path, body);
  expect(status, `${JSON.stringify(body)}: ${text}`).toBe(422);
  return reply.error.message;
}

test("a wrong ARN, login or setting is refused by name, and keys are write-only", async () => {
  const team = await startTeam();
  const { gateway } = team;
  const aws = { ...KEYS, endpoint: "http://127.0.0.1:9/emulator" };
  const cases = [
    [{ arn: "orders" }, "arn must be a whole ARN"],
    [{ arn: arnOf("dynamodb", "table/orders") }, "arn is an ARN of dynamodb"],
    [{ arn: arnOf("events", "rule/orders") }, "arn must name an EventBridge bus"],
    [{ arn: arnOf("sns", "news:8a21d249") }, "arn must name an SNS topic"],
    [{ arn: arnOf("sqs", "*") }, "arn must name an SQS queue"],
    [{ arn: "arn:aws:sqs:example.com/:000000000000:orders" }, "arn must name an SQS queue"],
    [{ arn: "arn:aws:sqs:cn-north-1:000000000000:orders" }, "arn must start with arn:aws-cn:"],
    [{ arn: "arn:aws:s3:::alias-s3alias" }, "arn must name an S3 bucket"],
    ...["a/../b", "a*b", "a//b", "$a"].map((folder) => [
      { arn: `arn:aws:s3:::archive/${folder}` },
      "arn must have a prefix",
    ]),
    [{ url: "https://example.com" }, "arn cannot be given together with url"],
    [{ arn: undefined, aws: null, url: QUEUE }, "url is an AWS resource; give it as arn"],
    [{ arn: undefined, url: "https://example.com" }, "aws applies to an HTTP destination only"],
    [{ headers: { a: "b" } }, "headers does not apply to a destination of type sqs"],
    [{ format: "slack" }, "format does not apply"],
    [{ forward_path: true }, "forward_path does not apply"],
    [{ auth: { type: "bearer", token: "t" } }, "auth does not apply"],
    [{ aws: null }, "aws needs access_key_id and secret_access_key"],
    [{ aws: { role_arn: ROLE } }, "aws.role_arn cannot be assumed by a gateway that is not on AWS"],
    [{ aws: { role_arn: "" } }, "aws.role_arn is required"],
    [{ aws: { role_arn: ROLE, ...KEYS } }, "aws.role_arn cannot be used together with keys"],
    [{ aws: { role_arn: ROLE, endpoint: aws.endpoint } }, "aws.endpoint can be set only with"],
    [{ aws: { access_key_id: "a" } }, "aws.secret_access_key is required"],
    [{ aws: { ...KEYS, endpoint: "localhost:4566" } }, "aws.endpoint must be a whole URL"],
    [{ aws: { ...KEYS, endpoint: gateway.host.services.access.endpoints.sqs } }, "aws.endpoint is refused"],
  ];
  for (const [fields, message] of cases) {
    expect(await refusal(gateway, "POST", "/destinations", { name: "Q", arn: QUEUE, aws, ...fields })).toContain(
      message,
    );
  }

  const { destination } = await gateway.post("/destinations", { name: "B", arn: " s3://archive/in/ \n", aws });
  const path = `/destinations/${destination.id}`;
  expect(destination).toMatchObject({
    type: "s3",
    url: null,
    arn: "arn:aws:s3:::archive/in",
    aws: { ...aws, secret_access_key: "[redacted]" },
  });
  const shown = await gateway.get(path);
  expect(await gateway.patch(path, shown)).toEqual(shown);
  const changes = [
    [{ arn: "arn:aws:s3:::archive" }, "arn cannot be changed"],
    [{ url: "https://example.com" }, "url cannot be changed"],
    [{ aws: { ...destination.aws, endpoint: "http://127.0.0.1:10" } }, "aws.secret_access_key must be given again"],
    [{ aws: { ...destination.aws, endpoint: null } }, "aws.secret_access_key must be given again"],
    [{ aws: { ...destination.aws, access_key_id: "other" } }, "aws.secret_access_key is required"],
  ];
  for (const [fields, message] of changes) expect(await refusal(gateway, "PATCH", path, fields)).toContain(message);

  const source = await gateway.source();
  const replying = {
    source_id: source.id,
    destination_id: destination.id,
    reply_source_id: (await gateway.source()).id,
  };
  expect(await refusal(gateway, "POST", "/connections", replying)).toContain("reply_source_id does not apply");

  const viewer = await team.join("viewer", team.grant("viewer"));
  const seen = JSON.stringify([
    await viewer.get(path),
    await viewer.get("/destinations"),
    await gateway.stored.text(),
    gateway.logs,
  ]);
  for (const secret of [...Object.values(KEYS), "/emulator"]) expect(seen).not.toContain(secret);
});

test("an endpoint whose name comes to lead to a refused address is not contacted", async () => {
  let address = [];
  const gateway = await startGateway({ allowCidrs: [], resolveHost: async () => address });
  const lambda = await startLambda();
  lambda.fields.aws.endpoint = `http://emulator.test:${lambda.front.port}`;
  const source = await wireTargets(gateway, [lambda]);
  address = ["127.0.0.1"];
  const attempts = await outcomes(gateway, await gateway.send(source), [lambda], { attempts: 1 });
  expect([attempts.lambda.error_code, lambda.front.requests]).toEqual(["blocked_address", []]);
});

/** A gateway that believes it is on AWS, with `list` as the operator's and a mock as STS. */
async function onAws(targets) {
  const sessions = [];
  const sts = await startReceiver(({ text }, response) => {
    const asked = Object.fromEntries(new URLSearchParams(text));
    sessions.push(asked);
    const keys = `<AccessKeyId>ASIA${asked.RoleSessionName}</AccessKeyId><SecretAccessKey>session-secret</SecretAccessKey>`;
    const credentials = `<Credentials>${keys}<SessionToken>${TOKEN}</SessionToken></Credentials>`;
    answer(
      response,
      200,
      `<AssumeRoleResponse><AssumeRoleResult>${credentials}</AssumeRoleResult></AssumeRoleResponse>`,
    );
  });
  const own = { accessKeyId: "worker", secretAccessKey: "worker" };
  const client = new STSClient({
    endpoint: `http://127.0.0.1:${sts.port}`,
    region: "us-east-1",
    credentials: own,
    maxAttempts: 1,
    useFipsEndpoint: false,
  });
  const gateway = await startGateway({
    interceptors: [
      ({ service, input }, proceed) => (service === "sts" ? client.send(new AssumeRoleCommand(input)) : proceed()),
    ],
  });
  Object.assign(gateway.host.runtime.settings, { isLocal: false, targetsSecretId: "targets" });
  function allow(list: object, wait = 61_000) {
    const base = {
      roles: [],
      targets: [],
      targetRoleArn: GRANTED_ROLE,
      principals: ["arn:aws:iam::000000000000:role/deliver"],
    };
    gateway.host.services.secrets.set(
      "targets",
      JSON.stringify({ ...base, own: [arnOf("lambda", "function:api")], ...list }),
    );
    gateway.clock.advance(wait);
  }

  // A request that is signed for AWS is turned, at the last step, towards the target's stand-in.
  const hosts = new Set();
  const CLIENTS = {
    sqs: SQSClient,
    sns: SNSClient,
    eventbridge: EventBridgeClient,
    lambda: LambdaClient,
    kinesis: KinesisClient,
    s3: S3Client,
  };
  for (const { type, front } of targets) {
    const { send } = CLIENTS[type].prototype;
    const turn = (next) => (args) => {
      const { hostname, path } = args.request;
      hosts.add(`${args.request.protocol}//${hostname}`);
      const bucket = type === "s3" ? `/${hostname.split(".")[0]}` : "";
      Object.assign(args.request, { protocol: "http:", hostname: "127.0.0.1", port: front.port, path: bucket + path });
      return next(args);
    };
    CLIENTS[type].prototype.send = function (command, ...rest) {
      if (this.config.ignoreConfiguredEndpointUrls)
        command.middlewareStack.add(turn, { step: "deserialize", priority: "low" });
      return send.call(this, command, ...rest);
    };
    onTestFinished(() => void delete CLIENTS[type].prototype.send);
  }
  return { gateway, sts, sessions, hosts, allow };
}

test("a granted target is reached with a session that can reach nothing else, whatever the environment says", async () => {
  const { all, sqs, kinesis } = await startTargets();
  const { gateway, sts, sessions, hosts, allow } = await onAws(all);
  const ambient = await startReceiver();
  const environment = {
    AWS_ENDPOINT_URL: ambient.url,
    AWS_USE_FIPS_ENDPOINT: "true",
    AWS_MAX_ATTEMPTS: "9",
    AWS_ACCESS_KEY_ID: "worker",
    AWS_SECRET_ACCESS_KEY: "worker",
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const missing = { fields: { name: "missing", arn: arnOf("events", "event-bus/deleted") } };
  const list = { targets: [...all, missing].map(({ fields }) => ({ arn: fields.arn })) };
  allow(list);
  for (const { fields } of all) fields.aws = undefined;
  const source = await wireTargets(gateway, all, { connection: retries(1) });
  const deliver = async (status = "succeeded") => outcomes(gateway, await gateway.send(source), all, { status });

  await deliver();
  await deliver();
  const names = ["sqs", "sns", "events", "lambda", "000000000000.data-kinesis", "archive.s3"];
  expect(hosts).toEqual(new Set(names.map((name) => `https://${name}.us-east-1.amazonaws.com`)));
  expect([sessions.length, ambient.requests]).toEqual([all.length, []]);
  const [project] = (await gateway.get("/projects")).projects;
  for (const { destination, front } of all) {
    const session = sessions.find(({ RoleSessionName }) => RoleSessionName === `hookrail-${destination.id}`);
    expect(session).toMatchObject({ RoleArn: GRANTED_ROLE, ExternalId: project.id });
    expect(front.requests.at(-1).headers).toMatchObject({
      "x-amz-security-token": TOKEN,
      authorization: expect.stringContaining(`=ASIAhookrail-${destination.id}/`),
    });
    const { Statement } = JSON.parse(session.Policy);
    const reached = [
      ...all.map(({ fields }) => fields.arn),
      "arn:aws:s3:::archive/other",
      `${destination.arn}2`,
    ].filter((arn) => permits(Statement, callsOf(arn)[0]));
    expect(reached).toEqual([destination.arn]);
    expect(callsOf(destination.arn).filter((call) => !permits(Statement, call))).toEqual([]);
  }

  // PutEvents alone would report success.
  const lost = await gateway.send(await wireTargets(gateway, [missing], { connection: retries(1) }));
  expect((await outcomes(gateway, lost, [missing], { status: "dead" })).missing.error).toContain("ResourceNotFound");

  // On AWS, Kinesis can try a send.
  kinesis.front.respond = (request, response) =>
    JSON.parse(request.text).DryRun &&
    ERRORS.json(400, "DryRunOperationException", "It would have succeeded.")(request, response);
  expect((await gateway.get(`/destinations/${kinesis.destination.id}/access`)).access.status).toBe("allowed");
  kinesis.front.respond = kinesis.accept;

  // Sessions are replaced before their hour is up. A refusal is a failed attempt, and is not kept.
  await gateway.settled();
  gateway.clock.advance(56 * 60_000);
  const { respond } = sts;
  sts.respond = ERRORS.sns(403, "AccessDenied", "Not authorized to perform sts:AssumeRole");
  expect((await deliver("dead")).sns).toMatchObject({
    error_code: "auth_failed",
    error: expect.stringContaining("AccessDenied"),
  });
  sts.respond = respond;
  await deliver();

  // A grant that is taken away stops deliveries although the session lives on. The destination can still be renamed.
  await gateway.settled();
  allow({ targets: list.targets.slice(1) });
  const revoked = await outcomes(gateway, await gateway.send(source), all, { attempts: 1 });
  expect([revoked.sqs.error_code, revoked.sns.status]).toEqual(["auth_failed", "succeeded"]);
  await gateway.patch(`/destinations/${sqs.destination.id}`, { name: "Renamed" });
  expect(JSON.stringify([await gateway.stored.text(), gateway.logs])).not.toMatch(/session-token|session-secret/);
});

test("a new grant works at once, also for a folder whose name STS would refuse", async () => {
  const bucket = await (await startFauxqs()).s3("archive", "/受信");
  const { gateway, sessions, allow } = await onAws([bucket]);
  bucket.fields.aws = undefined;
  allow({});
  expect(await refusal(gateway, "POST", "/destinations", bucket.fields)).toContain("is not granted");

  allow({ targets: [{ arn: "arn:aws:s3:::archive" }] }, 1000);
  await gateway.delivery(await gateway.send(await wireTargets(gateway, [bucket])), { status: "succeeded" });
  // The pattern of `Policy` in STS's model.
  expect(sessions[0].Policy).toMatch(/^[\t\n\r -\xff]+$/);
  expect(permits(JSON.parse(sessions[0].Policy).Statement, callsOf(bucket.fields.arn)[0])).toBe(true);
});

test("a backlog that is held for a lost grant outlasts its retries, and goes on by itself once the grant is back", async () => {
  const queue = await (await startFauxqs()).sqs("orders");
  const { gateway, allow } = await onAws([queue]);
  const granted = { targets: [{ arn: QUEUE }] };
  queue.fields.aws = undefined;
  allow(granted);
  const source = await wireTargets(gateway, [queue], { connection: retries(1) });

  // As the stack's custom resource does in a rollback, but on a clock that can be moved.
  allow({});
  const project = new Project(gateway.host.runtime, (await gateway.all("/projects"))[0].id);
  await holdBacklogs(project, "stack:app", [await project.destinations.get(queue.destination.id)], { isDelete: false });
  const ids = [await gateway.send(source, "a"), await gateway.send(source, "b")];
  for (const id of ids) await gateway.delivery(id, { status: "held" });

  const probePlanned = () => expect.poll(() => gateway.stored.lanesAsleepPast(gateway.clock.now())).not.toEqual([]);
  await probePlanned();
  allow({}, 311_000);
  await gateway.delivery(ids[0], { status: "held", attempts: 1 });
  await probePlanned();
  allow(granted, 311_000);
  for (const id of ids) await gateway.delivery(id, { status: "succeeded" });
  expect((await queue.consume()).map(({ body }) => String(body)).sort()).toEqual(["a", "b"]);
  expect(await gateway.all("/connections")).toMatchObject([{ status: "active" }]);
});

test("an event counts as delivered only if its bus is found after the put, and a burst shares its checks", async () => {
  const bus = await startEventBridge();
  const { gateway, allow } = await onAws([bus]);
  bus.fields.aws = undefined;
  allow({ targets: [{ arn: bus.fields.arn }] });
  const source = await wireTargets(gateway, [bus], { connection: retries(1) });
  const isCheck = ({ headers }) => headers["x-amz-target"].endsWith("DescribeEventBus");
  /** The next checks get these errors. Gives the outcome, and the calls that led to it. */
  async function send(...codes: string[]) {
    const before = bus.front.requests.length;
    bus.front.respond = (request, response) =>
      (isCheck(request) && codes[0] ? ERRORS.json(400, codes.shift(), "No.") : bus.accept)(request, response);
    const { status } = await gateway.delivery(await gateway.send(source), { attempts: 1 });
    return `${status}: ${bus.front.requests.slice(before).map((request) => (isCheck(request) ? "check" : "put"))}`;
  }

  expect(await send("AccessDeniedException")).toBe("dead: check");
  expect(await send()).toBe("succeeded: check,put,check");
  expect(await send("ThrottlingException")).toBe("succeeded: put,check,check");
  expect(await send("ResourceNotFoundException")).toBe("dead: put,check");
  expect(await send("ResourceNotFoundException")).toBe("dead: check");
  expect(await send()).toBe("succeeded: check,put,check");

  // The first check is slow, and began too early to confirm the events that are put meanwhile.
  const slow = Promise.withResolvers<void>();
  bus.front.requests.length = 0;
  bus.front.respond = async (request, response) => {
    if (isCheck(request)) await slow.promise;
    return bus.accept(request, response);
  };
  const ids = [await gateway.send(source)];
  await bus.front.received(2);
  ids.push(...(await Promise.all([1, 2, 3, 4, 5, 6].map(() => gateway.send(source)))));
  await bus.front.received(8);
  slow.resolve();
  for (const id of ids) await gateway.delivery(id, { status: "succeeded" });
  expect(bus.front.requests.filter(isCheck).length).toBeOneOf([2, 3]);

  bus.front.respond = ERRORS.json(400, "AccessDeniedException", "No.");
  expect((await gateway.get(`/destinations/${bus.destination.id}/access`)).access).toMatchObject({
    status: "failed",
    message: expect.stringContaining("needs events:DescribeEventBus"),
  });
});

test("a project can name only what the operator lists for it, and never Hookrail's own resources", async () => {
  const lambda = await startLambda();
  const { gateway, sts, sessions, allow } = await onAws([lambda]);
  const { project: second } = await gateway.post("/projects", { name: "Second" });
  const other = gateway.as({ authorization: `Bearer ${API_KEY}`, "x-hookrail-project": second.id });
  const { queues, bucketName } = gateway.host.runtime.settings;
  const ours = [queues.jobs.arn, `arn:aws:s3:::${bucketName}/a`, arnOf("lambda", "function:api:1")];
  allow({
    roles: [{ arn: ROLE, projects: [second.id] }],
    targets: [QUEUE, "arn:aws:s3:::archive/in", ...ours].map((arn) => ({ arn })),
  });

  const role = { role_arn: ROLE };
  const cases = [
    [other, QUEUE, null, `arn is not granted to ${second.id}`],
    ...[`${QUEUE}2`, "arn:aws:s3:::archive", "arn:aws:s3:::archive/inside"].map((arn) => [
      gateway,
      arn,
      null,
      "arn is not granted",
    ]),
    [gateway, QUEUE, role, "aws.role_arn is not in the targetRoles"],
    [other, QUEUE, { role_arn: GRANTED_ROLE }, "aws.role_arn is not in the targetRoles"],
    ...ours.flatMap((arn) =>
      [null, role, KEYS].map((aws) => [aws ? other : gateway, arn, aws, "arn is one of Hookrail's own"]),
    ),
  ];
  for (const [api, arn, aws, message] of cases) {
    expect(await refusal(api, "POST", "/destinations", { name: "T", arn, aws })).toContain(message);
  }
  await gateway.post("/destinations", { name: "T", arn: "arn:aws:s3:::archive/in/deeper" });
  const { destination } = await other.post("/destinations", { name: "T", arn: QUEUE, aws: KEYS });
  expect(await refusal(other, "PATCH", `/destinations/${destination.id}`, { aws: null })).toContain("is not granted");

  expect((await other.get(`/aws_access?arn=${QUEUE}`)).aws_access).toMatchObject({
    roles: [ROLE],
    targets: [],
    policy: { Statement: [{ Resource: [QUEUE] }, {}] },
    trust_policy: { Statement: [{ Condition: { StringEquals: { "sts:ExternalId": second.id } } }] },
  });

  Object.assign(lambda.fields, { aws: role, timeout_seconds: 2 });
  const source = await wireTargets(other, [lambda], { connection: retries(2, 3600) });
  const { respond } = sts;
  const slow = Promise.withResolvers();
  sts.respond = (request, response) => slow.promise.then(() => respond(request, response));
  expect((await outcomes(other, await other.send(source), [lambda], { attempts: 1 })).lambda.error).toContain(
    "STS did not answer",
  );
  slow.resolve();
  await other.patch(`/destinations/${lambda.destination.id}`, { timeout_seconds: 30 });
  await outcomes(other, await other.send(source), [lambda], { status: "succeeded" });
  expect(sessions).toMatchObject([{ RoleArn: ROLE, ExternalId: second.id }]);

  // A role that signs HTTP requests can call a function's URL, and cannot invoke a function such as ours.
  const auth = { type: "aws_sigv4", service: "lambda", region: "us-east-1" };
  const signing = await other.wire({ destination: { auth, aws: role } });
  await other.send(signing.source);
  expect((await signing.receiver.received(1))[0].headers["x-amz-security-token"]).toBe(TOKEN);
  const may = (action: string) => permits(JSON.parse(sessions[1].Policy).Statement, { action, resource: ours[2] });
  expect(["lambda:InvokeFunctionUrl", "lambda:InvokeFunction", "sqs:SendMessage"].map(may)).toEqual([
    true,
    false,
    false,
  ]);
  const url = signing.receiver.url;
  expect(await refusal(gateway, "POST", "/destinations", { name: "T", url, auth, aws: role })).toContain("targetRoles");
});

test("the doctor's check asks each target, sends nothing, and says what it could not try", async () => {
  const gateway = await startGateway();
  const { all, sqs, sns } = await startTargets();
  await wireTargets(gateway, all);
  const bench = () => ({ api: new Api({ url: gateway.url }) });
  vi.stubEnv("HOOKRAIL_API_KEY", API_KEY);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await awsTargets.run(bench())).toEqual({
    status: "pass",
    detail:
      'Would accept a delivery: "lambda". Found, but only a delivery can show the right to send: "sqs", "sns", "eventbridge", "kinesis", "s3". Nothing was sent.',
  });
  for (const { consume } of all) expect(await consume()).toEqual([]);

  sns.front.respond = ERRORS.sns(403, "AuthorizationError", "Not authorized to perform SNS:GetTopicAttributes");
  expect(await awsTargets.run(bench())).toMatchObject({
    status: "warn",
    detail: expect.stringContaining('"sns": The login works'),
  });
  await gateway.post("/destinations", { ...sqs.fields, name: "mistyped", arn: arnOf("sqs", "mistyped") });
  expect(await awsTargets.run(bench())).toMatchObject({
    status: "fail",
    detail: expect.stringMatching(/^"mistyped": SQS answered/),
  });
});
