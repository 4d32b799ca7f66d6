/** CloudFormation's side of the construct's custom resources, with the function's bundle under its own IAM policy. */
import { randomUUID } from "node:crypto";
import { App, Stack } from "aws-cdk-lib";
import { onTestFinished } from "vitest";
import { Hookrail } from "../../../lib/index.ts";
import { errorReply, ServiceError } from "../../../lib/local/calls.ts";
import { serveOnLoopback } from "../../../lib/local/loopback.ts";
import type { Services } from "../../../lib/local/services.ts";
import { temporaryFolder } from "../../support/folder.ts";
import { startReceiver } from "../../support/receiver.ts";
import { permits } from "../../targets/support/iam.ts";
import { deployed, embedded, STACK_ID } from "./deployed.ts";
import { startLambda } from "./lambda.ts";
import { permissionsFor } from "./permissions.ts";
import "./assets.ts";

/** Its assets are copied out of the checkout, where no `node_modules` can help. */
export function synthesise(declare: (hookrail: Hookrail, stack: Stack) => void, assembly = temporaryFolder()) {
  const app = new App({ outdir: assembly, context: { "aws:cdk:enable-asset-metadata": true } });
  const stack = new Stack(app, "Hookrail");
  declare(new Hookrail(stack, "Hookrail", { allowCidrs: ["127.0.0.0/8"], cloudFront: false }), stack);
  return { assembly, template: app.synth({ skipValidation: true }).getStackByName("Hookrail").template };
}

function permissionsOf({ method, path, headers, body }) {
  const [service, command] = String(headers["x-amz-target"]).split(".");
  const name = { DynamoDB_20120810: "dynamodb", AmazonSQS: "sqs", secretsmanager: "secretsmanager" }[service];
  if (name) {
    const input = JSON.parse(body);
    // The stand-in for IAM adds the end of the ARN itself.
    if (input.SecretId) input.SecretId = input.SecretId.replace(/^arn:.*:secret:|-AbC123$/g, "");
    return permissionsFor({ service: name, command, input });
  }
  const form = new URLSearchParams(String(body));
  if (form.has("Action")) return [{ action: `cloudformation:${form.get("Action")}`, resource: form.get("StackName") }];
  const [, Bucket, ...key] = path.split("/");
  const input = { Bucket, Key: key.join("/") };
  return permissionsFor({ service: "s3", command: method === "GET" ? "GetObject" : "PutObject", input });
}

export async function startCloudFormation(services: Services) {
  const responses = await startReceiver();
  const cloud = {
    status: "UPDATE_IN_PROGRESS",
    responses,
    output: [] as string[],
    denied: [] as string[],
    /** Awaited before each of the function's calls. */
    before: async (_action: string) => {},
    load,
  };

  /** The function and the resources of one version of the stack. `overrides` are for the function. */
  async function load({ assembly, template }, overrides = {}) {
    const stack = deployed(template, embedded(services.settings));
    const lambda = { ...stack.named("Lambda::Function", "Configurationconfigure"), ...overrides };
    const statements = stack
      .all("IAM::Policy")
      .filter(({ Roles }) => Roles.includes(lambda.Role.split("/").pop()))
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
    services.secrets.set(stack.outputs.KeptKeySecretArn, services.secrets.get(services.settings.keySecretId));
    for (const { Name, SecretString } of stack.all("SecretsManager::Secret")) {
      if (Name) services.secrets.set(Name, SecretString);
    }

    const { accessKeyId, answer, endpoints } = services.access;
    const { port, stop } = await serveOnLoopback(async (call) => {
      const needs = permissionsOf(call);
      await cloud.before(needs[0].action);
      const refused = needs.filter((need) => !permits(statements, need));
      cloud.denied.push(...refused.map(({ action, resource }) => `${action} ${resource}`));
      if (refused.length > 0) return errorReply(new ServiceError(403, "NotAllowed", "The policy forbids this"));
      if (needs[0].action !== "cloudformation:DescribeStacks") return answer(call);
      const result = `<Stacks><member><StackStatus>${cloud.status}</StackStatus></member></Stacks>`;
      const xml = `<DescribeStacksResponse><DescribeStacksResult>${result}</DescribeStacksResult></DescribeStacksResponse>`;
      return { statusCode: 200, headers: { "content-type": "text/xml" }, body: Buffer.from(xml) };
    }, accessKeyId);
    onTestFinished(stop);
    const guarded = Object.fromEntries(Object.keys(endpoints).map((name) => [name, `http://127.0.0.1:${port}`]));
    const invoke = startLambda(lambda, assembly, { accessKeyId, endpoints: guarded }, cloud.output);

    const propertiesOf = (id: string) =>
      Object.fromEntries(
        Object.keys(template.Resources[id].Properties).map((name) => [name, String(resourceAt(id)[name])]),
      );
    const resources = [...stack.all("HookrailConfiguration"), ...stack.all("HookrailIngestUrl")];
    const resourceAt = (id: string) => resources.find((each) => each.id === id);

    /** Gives the response. */
    async function send(RequestType: string, { id, Type }, fields = {}) {
      const RequestId = randomUUID();
      await invoke({
        RequestType,
        RequestId,
        StackId: STACK_ID,
        ResponseURL: `${responses.url}/${encodeURIComponent(`${STACK_ID}|${id}`)}?Signature=pre%2Bsigned%3D`,
        ResourceType: Type,
        LogicalResourceId: id,
        ResourceProperties: propertiesOf(id),
        ...(RequestType !== "Create" && { PhysicalResourceId: "hookrail" }),
        ...fields,
      });
      return JSON.parse(responses.texts().findLast((text) => text.includes(RequestId)));
    }

    const [records] = resources;
    return {
      lambda,
      properties: propertiesOf(records.id),
      create: () => send("Create", records),
      updateFrom: ({ properties }, ResourceProperties = propertiesOf(records.id)) =>
        send("Update", records, { OldResourceProperties: properties, ResourceProperties }),
      delete: (fields = {}) => send("Delete", records, fields),
      url: (key: string) =>
        send(
          "Create",
          resources.find(({ SourceKey }) => SourceKey === key),
        ),
    };
  }
  return cloud;
}
