/** Checks the props, so that a mistake stops the synthesis and not a deployed function. */
import { Stack, Token } from "aws-cdk-lib";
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

function cidrs(name: string): z.ZodType<string[]> {
  return z
    .union([z.string(), z.array(z.string())], "must be a list of ranges such as 10.0.0.0/8")
    .transform((given) => [given].flat().flatMap((list) => ranges(name, list)));
}

const ADDRESS = String.raw`[^\s<>@,"\\]+@[^\s<>@,"\\]+\.[^\s<>@,"\\]+`;
const RETENTIONS = Object.values(RetentionDays).filter((days) => typeof days === "number");

const flag = z.union([z.boolean(), z.stringbool()], "must be true or false");
const email = text(new RegExp(`^${ADDRESS}$`), "one email address");
const domain = text(
  /^([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]+$/,
  "a host name such as hooks.example.com",
  (name) => name.toLowerCase().replace(/^https:\/\/|[./]$/g, ""),
);
const url = text(/^https:\/\/[^\s?#]+$/, "an https URL", (value) => value.replace(/\/+$/, ""));
const certificateArn = text(/^arn:[\w-]+:acm:[\w-]+:\d{12}:certificate\/\S+$/, "the ARN of an ACM certificate");
const secretArn = text(
  /^arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:\S+-[A-Za-z\d]{6}$/,
  "a secret's full ARN, which ends in a hyphen and six characters",
);

const roleArn = text(/^arn:aws[\w-]*:iam::\d{12}:role\/[\w+=,.@/-]+$/, "the ARNs of roles, without wildcards");
const projects = z
  .array(text(/^prj_[0-9a-z]{16}$/, "for projects that are named by their ids, which start with prj_"))
  .min(1, "must be for at least one project; leave projects out for the first")
  .optional();
const targetRoles = z.preprocess(
  (given) => (typeof given === "string" ? listIn(given) : given),
  z.array(
    z.preprocess(
      (role) => (typeof role === "string" ? { roleArn: role } : role),
      z.strictObject({ roleArn, projects }, "must hold ARNs, or objects of roleArn and projects"),
    ),
    "must be a list",
  ),
);

const Settings = z
  .object({
    ownerEmail: email,
    ingestDomain: domain,
    ingestCertificateArn: certificateArn,
    cloudFront: flag,
    appDomain: domain,
    appCertificateArn: certificateArn,
    githubSecretArn: secretArn,
    githubUrl: url,
    githubApiUrl: url,
    mailFrom: text(new RegExp(`^(${ADDRESS}|[ -;=?-~]*<${ADDRESS}>)$`), "an email address, or Name <address> in ASCII"),
    alarmEmail: email,
    runbookUrl: url,
    allowCidrs: cidrs("allowCidrs"),
    tenantAllowCidrs: cidrs("tenantAllowCidrs"),
    targetRoles,
    workerConcurrency: count(2, 1000),
    ingestRateLimit: count(1, 1_000_000),
    apiRateLimit: count(1, 1_000_000),
    verboseLogs: flag,
    dashboard: flag,
    logRetentionDays: z.coerce
      .number("must be a number of days")
      .refine((days) => RETENTIONS.includes(days), `must be one of ${RETENTIONS.join(", ")}`),
    existingTableName: text(/^[\w.-]{3,255}$/, "a table's name"),
    existingBucketName: text(/^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/, "a bucket's name"),
    existingKeySecretArn: secretArn,
  })
  .partial();

export const SETTING_NAMES = Object.keys(Settings.shape);

const TOGETHER: (keyof HookrailProps)[][] = [
  ["ingestDomain", "ingestCertificateArn"],
  ["appDomain", "appCertificateArn"],
  ["githubUrl", "githubApiUrl"],
  // A table under another key cannot be read, and one without its bucket has lost its large bodies.
  ["existingTableName", "existingBucketName", "existingKeySecretArn"],
];

export class SettingsError extends Error {}

export function readConfig(scope: Construct, props: HookrailProps): HookrailProps {
  const { data, error } = Settings.safeParse(props);
  if (error)
    throw new SettingsError(error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`).join("\n"));

  const config: HookrailProps = { ...data, vpc: props.vpc, vpcSubnets: props.vpcSubnets };
  for (const names of TOGETHER) {
    const [missing, present] = [names.filter((name) => !config[name]), names.find((name) => config[name])];
    if (present && missing.length > 0) throw new SettingsError(`${present} also needs ${missing.join(" and ")}.`);
  }
  if (typeof config.vpc === "string") throw new SettingsError("vpc must be a VPC, such as Vpc.fromLookup() gives.");
  if (config.vpcSubnets && !config.vpc) throw new SettingsError("vpcSubnets also needs vpc.");
  if (config.ingestDomain && config.ingestDomain === config.appDomain) {
    throw new SettingsError("ingestDomain and appDomain must differ.");
  }
  const regional = { region: Stack.of(scope).region, service: "this stack's API Gateway" };
  const edge = { region: "us-east-1", service: "CloudFront" };
  checkCertificate(config, "ingestCertificateArn", regional);
  checkCertificate(config, "appCertificateArn", config.cloudFront === false ? regional : edge);
  return config;
}

export function readProjects(given: string[] | undefined): string[] | undefined {
  const { data, error } = projects.safeParse(given);
  if (error) throw new SettingsError(`grantTarget ${error.issues[0]?.message}.`);
  return data;
}

/** `-c` gives a list as JSON, or as ARNs between commas. A role's name may hold a comma too. */
function listIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.split(/[\s,]+(?=arn:)/);
  }
}

function checkCertificate(
  config: HookrailProps,
  name: "ingestCertificateArn" | "appCertificateArn",
  { region, service }: { region: string; service: string },
): void {
  const arn = config[name];
  if (!arn || Token.isUnresolved(arn) || Token.isUnresolved(region) || arn.split(":")[3] === region) return;
  throw new SettingsError(
    `${name} must be a certificate in ${region}, the only region that ${service} takes one from.`,
  );
}

/** `-c` passes a JSON list on as a string, so its brackets and quotes count as separators. */
function ranges(name: string, list: string): string[] {
  return Token.isUnresolved(list) ? [list] : parseCidrs(name, list.replace(/[[\]"']/g, " "));
}
