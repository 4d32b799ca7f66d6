/** Keeps secrets out of the template: finds the references among a record's settings, and refuses plain text. */
import { SecretValue, type Stack, Token, TokenComparison } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import type { Entry, SecretField } from "../../../functions/api/stack/protocol.ts";
import { basicLogin } from "../../../functions/core/http/url.ts";
import { looksLikeCredential } from "../../../functions/core/message/headers.ts";
import { detectFormat } from "../../../functions/core/payload/chat.ts";
import { invalid } from "../../../functions/core/platform/refusal.ts";
import { MAY_HOLD_SECRETS, type SecretReference } from "./props.ts";

/** By their dot paths within an entry. */
const SECRET_FIELDS = [
  /^(\w+|auth\.\w+)(?<=secret|token|password)$/,
  /^(aws\.secret_access_key|tls\.key|transformation_env\..*)$/,
];

const GIVE_A_REFERENCE = "Give a Secrets Manager secret, such as Secret.fromSecretNameV2() returns";

export type FoundSecret = Omit<SecretField, "secretId"> & { secret: ISecret };

export interface Separated {
  /** With a placeholder for each secret. */
  entry: Entry;
  secrets: FoundSecret[];
  /** The dot paths of the values that only the deployment will know: secrets and tokens. */
  unknown: string[];
}

export function separateSecrets(settings: Entry): Separated {
  const [secrets, unknown]: [FoundSecret[], string[]] = [[], []];
  // Without a password, the user name is the API key.
  const hasKeyAsName = (settings.auth as Entry | undefined)?.password === "";

  function visit(value: unknown, path: string[]): unknown {
    const field = path.join(".");
    const isSecret =
      SECRET_FIELDS.some((pattern) => pattern.test(field)) ||
      (/^(refetch\.)?headers\./.test(field) && looksLikeCredential(field)) ||
      (hasKeyAsName && field === "auth.username");
    const reference = referenceIn(value);
    if (reference) {
      if (!isSecret && !MAY_HOLD_SECRETS.some((name) => name === path[0])) {
        throw invalid(field, "is shown to the project's members, so it cannot be a secret");
      }
      secrets.push({ path, ...checked(field, reference) });
      unknown.push(field);
      return "(secret)";
    }
    if (SecretValue.isSecretValue(value)) throw invalid(field, `cannot be a SecretValue. ${GIVE_A_REFERENCE}`);
    if (Construct.isConstruct(value)) throw invalid(field, "cannot be a construct");
    // An unset variable must not open a source. Only null says that there is no secret.
    if (isSecret && value === undefined) throw invalid(field, "is undefined. Give a secret, or leave it out");
    if (value && (isSecret || isSecretUrl(field, value))) {
      throw invalid(field, `is a secret, and would stand in the template as plain text. ${GIVE_A_REFERENCE}`);
    }
    if (Token.isUnresolved(value)) unknown.push(field);
    if (typeof value !== "object" || value === null || Token.isUnresolved(value)) return value;
    if (Array.isArray(value)) return value.map((each, index) => visit(each, [...path, String(index)]));
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, visit(each, [...path, name])]));
  }
  return { entry: visit(settings, []) as Entry, secrets, unknown };
}

type FullReference = Exclude<SecretReference, ISecret>;

function referenceIn(value: unknown): FullReference | undefined {
  const isSecret = (each: unknown): each is ISecret => Construct.isConstruct(each) && "secretArn" in each;
  if (isSecret(value)) return { secret: value };
  return isSecret((value as FullReference | null)?.secret) ? (value as FullReference) : undefined;
}

function checked(field: string, { secret, jsonField, versionId, ...rest }: FullReference): FullReference {
  const [other] = Object.keys(rest);
  if (other) throw invalid(`${field}.${other}`, "is not one of secret, jsonField and versionId");
  return { secret, jsonField, versionId };
}

/** One with a login in it, or a chat service's, which is all that it takes to post there. */
function isSecretUrl(field: string, value: unknown): boolean {
  const url = /^((refetch\.)?url|auth\.token_url)$/.test(field) && typeof value === "string" && URL.parse(value);
  return url ? basicLogin(url) !== undefined || detectFormat(url.href) !== "raw" : false;
}

/** How the function asks for a secret, and the grant for that. */
export function accessTo(stack: Stack, { secret, path }: FoundSecret): { secretId: string; grants: PolicyStatement[] } {
  const { secretFullArn, secretArn, secretName, env } = secret;
  if (Token.compareStrings(env.region, stack.region) === TokenComparison.DIFFERENT) {
    throw invalid(path.join("."), `must be a secret in the stack's region, ${stack.region}`);
  }
  // Secrets Manager misreads a partial ARN whose name ends in a hyphen and six characters, as stripe-secret does.
  return {
    secretId: secretFullArn ?? (env.account === stack.account ? secretName : secretArn),
    grants: [
      new PolicyStatement({
        actions: ["secretsmanager:GetSecretValue"],
        resources: [secretFullArn ?? `${secretArn}-??????`],
      }),
      // An imported secret does not say which key encrypts it. The function cannot use any but through that call.
      new PolicyStatement({
        actions: ["kms:Decrypt"],
        resources: ["*"],
        conditions: { StringLike: { "kms:ViaService": "secretsmanager.*.amazonaws.com" } },
      }),
    ],
  };
}
