import { z } from "zod";
import { parseTarget } from "../../core/config/aws-target.ts";
import { REDACTED } from "../../core/message/headers.ts";
import { clearable, line, Url } from "../http/schema.ts";

/** Gives the ARN in the one spelling in which it is stored. */
export const TargetArn = line(1024).transform((text, context) => {
  const target = parseTarget(text);
  if (typeof target !== "string") return target.arn;
  context.addIssue({ code: "custom", message: target });
  return z.NEVER;
});

export const AwsInput = z.strictObject({
  role_arn: clearable(
    line(2048).regex(
      /^arn:aws[\w-]*:iam::\d{12}:role\/[!-~]+$/,
      "must be a role's ARN, such as arn:aws:iam::123456789012:role/webhooks",
    ),
  ).describe("Assumed with the project's id as the external id. The operator must have listed it."),
  access_key_id: clearable(
    line(128)
      .regex(/^[\w.@+=-]+$/, "must be an access key's id, without spaces or slashes")
      .refine((id) => !/^ASIA[A-Z\d]{16}$/.test(id), "is a temporary key, which would expire. Use an IAM user's key"),
  ),
  secret_access_key: clearable(line(256)).describe(`Shown as \`${REDACTED}\`. Sending that back keeps it.`),
  endpoint: clearable(Url).describe("For emulators, and only with keys. It is then the only address contacted."),
});

export const Aws = z.object({
  role_arn: z.string().nullable(),
  access_key_id: z.string().nullable().describe("Masked for viewers."),
  secret_access_key: z.string().nullable().describe("Always masked."),
  endpoint: z.string().nullable().describe("Viewers see only its origin."),
});

const Policy = z.looseObject({ Version: z.string(), Statement: z.array(z.unknown()) });

export const AwsAccessQuery = z.strictObject({
  arn: line(1024).optional().describe("The target to write `policy` for."),
});

export const AwsAccessReply = z.object({
  aws_access: z.object({
    assumes_roles: z.boolean().describe("False for a gateway that is not on AWS, where only keys work."),
    roles: z.array(z.string()).describe("What the operator lets this project give as `role_arn`."),
    targets: z.array(z.string()).describe("What the operator has granted to this project."),
    policy: Policy.nullable().describe("The rights that a role or user needs. Null unless `arn` names a target."),
    trust_policy: Policy.nullable().describe("For each of `roles`. Null if there are none."),
  }),
});

export const AccessCheckReply = z.object({
  access: z.object({
    status: z
      .enum(["allowed", "reachable", "unknown", "failed"])
      .describe("`reachable`: it exists and the login works, but the service can try a send only by sending."),
    message: z.string(),
  }),
});
