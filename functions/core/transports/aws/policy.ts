/** The IAM policies of targets. Assumed sessions, `grantTarget` and the policy that the app shows all come from here. */
import type { AwsTarget, TargetType } from "../../config/aws-target.ts";

export interface Statement {
  Effect: "Allow";
  Action: string[];
  Resource?: string[];
  Principal?: { AWS: string[] };
  Condition?: Record<string, Record<string, string>>;
}

export interface Policy {
  Version: "2012-10-17";
  Statement: Statement[];
}

/** The first action sends. A second reads no message: it shows that the target exists. */
const ACTIONS: Record<TargetType, string[]> = {
  sqs: ["sqs:SendMessage", "sqs:GetQueueAttributes"],
  sns: ["sns:Publish", "sns:GetTopicAttributes"],
  eventbridge: ["events:PutEvents", "events:DescribeEventBus"],
  lambda: ["lambda:InvokeFunction"],
  kinesis: ["kinesis:PutRecord"],
  s3: ["s3:PutObject", "s3:GetBucketLocation"],
};

/** The parts of `target` may be CDK tokens, so they are joined and never parsed. */
export function targetPolicy({ type, arn, prefix }: Pick<AwsTarget, "type" | "arn" | "prefix">): Policy {
  const bucket = prefix ? arn.slice(0, -prefix.length - 1) : arn;
  const sending = allow(ACTIONS[type], type === "s3" ? [`${arn}/*`, bucket] : [arn]);
  return policy(type === "lambda" ? [sending] : [sending, encrypting(type)]);
}

/**
 * A target that is encrypted with a customer's KMS key uses that key in the sender's name. We do not know which key, so
 * any is allowed, but only through the target's service: the session cannot call KMS itself.
 */
function encrypting(type: TargetType): Statement {
  const service = ACTIONS[type][0]?.split(":")[0];
  const Condition = { StringLike: { "kms:ViaService": `${service}.*.amazonaws.com` } };
  return { ...allow(["kms:GenerateDataKey", "kms:Decrypt"], ["*"]), Condition };
}

/**
 * What a role may do when it signs an HTTP destination's requests, by the service that it signs for. A URL does not
 * give an ARN, so these name no resource. But they only call endpoints that people put in front of their own code or
 * data, and Hookrail has none that IAM guards.
 */
const SIGNING: Record<string, Statement[]> = {
  "execute-api": [allow(["execute-api:Invoke"], ["*"])],
  lambda: [
    allow(["lambda:InvokeFunctionUrl"], ["*"]),
    { ...allow(["lambda:InvokeFunction"], ["*"]), Condition: { Bool: { "lambda:InvokedViaFunctionUrl": "true" } } },
  ],
  appsync: [allow(["appsync:GraphQL", "appsync:EventPublish"], ["*"])],
  "vpc-lattice-svcs": [allow(["vpc-lattice-svcs:Invoke"], ["*"])],
  es: [allow(["es:ESHttpPost", "es:ESHttpPut"], ["*"])],
  aoss: [allow(["aoss:APIAccessAll"], ["*"])],
  osis: [allow(["osis:Ingest"], ["*"])],
};

export const SIGNING_SERVICES = Object.keys(SIGNING);

/** Undefined for a service that a role may not sign for. */
export function signingPolicy(service: string): Policy | undefined {
  return Object.hasOwn(SIGNING, service) ? policy(SIGNING[service] ?? []) : undefined;
}

/** Lets the gateway's functions assume a role, for one project only. */
export function trustPolicy(principals: string[], projectId: string): Policy {
  const Condition = { StringEquals: { "sts:ExternalId": projectId } };
  return policy([{ Effect: "Allow", Principal: { AWS: principals }, Action: ["sts:AssumeRole"], Condition }]);
}

function allow(Action: string[], Resource: string[]): Statement {
  return { Effect: "Allow", Action, Resource };
}

function policy(Statement: Statement[]): Policy {
  return { Version: "2012-10-17", Statement };
}
