/** Merges props with context and checks them, so that a mistake stops the synthesis and not a deployed function. */
import { Token } from "aws-cdk-lib";
import { type IVpc, Vpc } from "aws-cdk-lib/aws-ec2";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Construct } from "constructs";
import { z } from "zod";
import { parseCidrs } from "../local/options.ts";
import type { HookrailProps } from "./props.ts";

/** A value that is known only at deployment passes unchecked. */
function text(pattern: RegExp, expected: string, tidy = (value: string): string => value): z.ZodType<string> {
  const error = `must be ${expected}`;
  return z
    .string(error)
    .transform((value) => (Token.isUnresolved(value) ? value : tidy(value.trim())))
    .refine((value) => Token.isUnresolved(value) || pattern.test(value), error);
}

function count(min: number, max: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
}

const ADDRESS = String.raw`[^\s<>@,"\\]+@[^\s<>@,"\\]+\.[^\s<>@,"\\]+`;
const RETENTIONS = Object.values(RetentionDays).filter((days) => typeof days === "number");

const email = text(new RegExp(`^${ADDRESS}$`), "one email address");
const domain = text(
  /^([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]+$/,
  "a host name such as hooks.example.com",
  (name) => name.toLowerCase().replace(/^https:\/\/|[./]$/g, ""),
);
const url = text(/^https:\/\/[^\s?#]+$/, "an https URL", (value) => value.replace(/\/+$/, ""));
const secretArn = text(
  /^arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:\S+-[A-Za-z\d]{6}$/,
  "a secret's full ARN, which ends in a hyphen and six characters",
);

const Settings = z
  .object({
    ownerEmail: email,
    ingestDomain: domain,
    ingestCertificateArn: text(/^arn:[\w-]+:acm:[\w-]+:\d{12}:certificate\/\S+$/, "the ARN of an ACM certificate"),
    appDomain: domain,
    appCertificateArn: text(
      /^arn:[\w-]+:acm:us-east-1:\d{12}:certificate\/\S+$/,
      "the ARN of an ACM certificate in us-east-1, the only region that CloudFront takes them from",
    ),
    githubSecretArn: secretArn,
    githubUrl: url,
    githubApiUrl: url,
    mailFrom: text(new RegExp(`^(${ADDRESS}|[ -;=?-~]*<${ADDRESS}>)$`), "an email address, or Name <address> in ASCII"),
    alarmEmail: email,
    runbookUrl: url,
    allowCidrs: z
      .union([z.string(), z.array(z.string())], "must be a list of ranges such as 10.0.0.0/8")
      .transform((given) => [given].flat().flatMap(ranges)),
    workerConcurrency: count(2, 1000),
    ingestRateLimit: count(1, 1_000_000),
    apiRateLimit: count(1, 1_000_000),
    logRetentionDays: z.coerce
      .number("must be a number of days")
      .refine((days) => RETENTIONS.includes(days), `must be one of ${RETENTIONS.join(", ")}`),
    existingTableName: text(/^[\w.-]{3,255}$/, "a table's name"),
    existingBucketName: text(/^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/, "a bucket's name"),
    existingKeySecretArn: secretArn,
  })
  .partial();

const TOGETHER: (keyof HookrailProps)[][] = [
  ["ingestDomain", "ingestCertificateArn"],
  ["appDomain", "appCertificateArn"],
  ["githubUrl", "githubApiUrl"],
  // A table under another key cannot be read, and one without its bucket has lost its large bodies.
  ["existingTableName", "existingBucketName", "existingKeySecretArn"],
];

export class SettingsError extends Error {}

export function readConfig(scope: Construct, props: HookrailProps): HookrailProps {
  const given = Object.keys(Settings.shape).map((name) => [
    name,
    props[name as keyof HookrailProps] ?? fromContext(scope, name),
  ]);
  const { data, error } = Settings.safeParse(Object.fromEntries(given));
  if (error)
    throw new SettingsError(error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`).join("\n"));

  const config: HookrailProps = { ...data, vpc: props.vpc ?? lookUpVpc(scope), vpcSubnets: props.vpcSubnets };
  for (const names of TOGETHER) {
    const [missing, present] = [names.filter((name) => !config[name]), names.find((name) => config[name])];
    if (present && missing.length > 0) throw new SettingsError(`${present} also needs ${missing.join(" and ")}.`);
  }
  if (config.ingestDomain && config.ingestDomain === config.appDomain) {
    throw new SettingsError(
      "ingestDomain and appDomain must differ: one leads to API Gateway, the other to CloudFront.",
    );
  }
  return config;
}

/** `-c name=$UNSET` gives an empty string, which means that there is no value. */
function fromContext(scope: Construct, name: string): unknown {
  const value = scope.node.tryGetContext(name) ?? undefined;
  return typeof value === "string" ? value.trim() || undefined : value;
}

/** `-c` passes a JSON list on as a string, so its brackets and quotes count as separators. */
function ranges(list: string): string[] {
  return Token.isUnresolved(list) ? [list] : parseCidrs("allowCidrs", list.replace(/[[\]"']/g, " "));
}

function lookUpVpc(scope: Construct): IVpc | undefined {
  const vpcId = fromContext(scope, "vpc");
  if (vpcId === undefined) return undefined;
  if (typeof vpcId === "string" && /^vpc-[\da-f]+$/.test(vpcId)) return Vpc.fromLookup(scope, "Vpc", { vpcId });
  throw new SettingsError("vpc must be the id of a VPC, such as vpc-0a1b2c3d.");
}
