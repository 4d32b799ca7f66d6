import { z } from "zod";
import { parseTarget } from "../../core/config/aws-target.ts";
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
  ),
  access_key_id: clearable(
    line(128)
      .regex(/^[\w.@+=-]+$/, "must be an access key's id, without spaces or slashes")
      .refine((id) => !/^ASIA[A-Z\d]{16}$/.test(id), "is a temporary key, which would expire. Use an IAM user's key"),
  ),
  secret_access_key: clearable(line(256)),
  endpoint: clearable(Url),
});

export const Aws = z.object({
  role_arn: z.string().nullable(),
  access_key_id: z.string().nullable(),
  secret_access_key: z.string().nullable(),
  endpoint: z.string().nullable(),
});

const Policy = z.looseObject({ Version: z.string(), Statement: z.array(z.unknown()) });

export const AwsAccessQuery = z.strictObject({
  arn: line(1024).optional(),
});

export const AwsAccessReply = z.object({
  aws_access: z.object({
    assumes_roles: z.boolean(),
    roles: z.array(z.string()),
    targets: z.array(z.string()),
    policy: Policy.nullable(),
    trust_policy: Policy.nullable(),
  }),
});

export const AccessCheckReply = z.object({
  access: z.object({
    status: z.enum(["allowed", "reachable", "unknown", "failed"]),
    message: z.string(),
  }),
});
