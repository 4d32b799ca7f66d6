/** A destination's `aws` field: reading it, showing it, and asking whether the operator allows it. */
import type { z } from "zod";
import { type AwsLogin, targetAt } from "../../core/config/aws-target.ts";
import type { Destination } from "../../core/config/destination.ts";
import { urlProblem } from "../../core/http/address-guard.ts";
import { REDACTED } from "../../core/message/headers.ts";
import { invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { obstacleTo } from "../../core/transports/aws/allowlist.ts";
import { SIGNING_SERVICES } from "../../core/transports/aws/policy.ts";
import type { ProjectRole } from "../auth/access.ts";
import { canonicalJson } from "../http/canonical-json.ts";
import { urlFor } from "../http/masking.ts";
import type { Aws, AwsInput } from "./aws-schema.ts";

/** `given` replaces the whole login, except that a secret key which is masked or left out is kept. */
export function awsLoginOf(given: z.output<typeof AwsInput>, stored: AwsLogin | undefined): AwsLogin {
  const { role_arn: roleArn, access_key_id: accessKeyId, secret_access_key: secret } = given;
  const endpoint = given.endpoint ?? undefined;
  if (roleArn && (accessKeyId || secret)) throw invalid("aws.role_arn", "cannot be used together with keys");
  if (!accessKeyId) {
    if (secret) throw invalid("aws.access_key_id", "is required with a secret_access_key");
    if (endpoint) throw invalid("aws.endpoint", "can be set only with access_key_id and secret_access_key");
    if (roleArn) return { roleArn };
    // An unset variable must not turn a login into the granted role. `aws: null` does that.
    throw invalid(roleArn === null ? "aws.role_arn" : "aws.access_key_id", "is required");
  }
  if (secret && secret !== REDACTED) return { accessKeyId, secretAccessKey: secret, endpoint };
  if (secret === null || stored?.accessKeyId !== accessKeyId) {
    throw invalid("aws.secret_access_key", "is required with an access_key_id");
  }
  if (endpoint !== stored.endpoint) throw invalid("aws.secret_access_key", "must be given again with a new endpoint");
  return stored;
}

export function presentAws(role: ProjectRole, login: AwsLogin | undefined): z.output<typeof Aws> | null {
  if (!login) return null;
  const { roleArn, accessKeyId, endpoint } = login;
  return {
    role_arn: roleArn ?? null,
    access_key_id: accessKeyId ? (role === "viewer" ? REDACTED : accessKeyId) : null,
    secret_access_key: accessKeyId ? REDACTED : null,
    endpoint: endpoint ? urlFor(role, endpoint) : null,
  };
}

/** For an HTTP destination. `service` is the one that its `auth` signs for, if it signs. */
export function requireSigningAccess(login: AwsLogin | undefined, service: string | undefined): void {
  if (service === undefined) {
    if (login) throw invalid("aws", "applies to an HTTP destination only if its auth is aws_sigv4");
  } else if (!login) {
    throw invalid("aws", "needs a role_arn or keys, because auth is aws_sigv4");
  } else if (login.endpoint) {
    throw invalid("aws.endpoint", "does not apply to a destination of type http");
  } else if (login.roleArn && !SIGNING_SERVICES.includes(service)) {
    throw invalid("auth.service", `needs keys, or with a role_arn must be one of: ${SIGNING_SERVICES.join(", ")}`);
  }
}

/** A login that has not changed is not asked about again, so a destination that has lost its grant can be renamed. */
export async function requireAwsAccess(project: Project, next: Destination, current?: Destination): Promise<void> {
  const { aws } = project.open("destination", next.secrets);
  if (!aws && !next.arn) return;
  if (current && canonicalJson(aws ?? null) === canonicalJson(project.open("destination", current.secrets).aws ?? null))
    return;
  if (aws?.endpoint) {
    const problem = (await urlProblem(project.runtime, aws.endpoint)) ?? endpointProblem(new URL(aws.endpoint));
    if (problem) throw invalid("aws.endpoint", problem);
  }
  const obstacle = await obstacleTo(project, aws, next.arn ? targetAt(next.arn) : undefined);
  if (obstacle) throw invalid(obstacle.field, obstacle.problem);
}

function endpointProblem({ username, password, search, hash }: URL): string | undefined {
  return username || password || search || hash ? "must have no user, password, query or fragment" : undefined;
}
