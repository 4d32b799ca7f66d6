/** The credentials with which a destination calls AWS. They are never the function's own. */

import type { AwsTarget } from "../../config/aws-target.ts";
import type { Destination } from "../../config/destination.ts";
import type { Failure } from "../../http/failure.ts";
import { BoundedMap } from "../../platform/bounded-map.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { once } from "../../platform/once.ts";
import { perInstance } from "../../platform/per-instance.ts";
import { waitUntil } from "../../platform/running-time.ts";
import type { Scope } from "../../platform/scope.ts";
import { allowedFor, obstacleTo } from "./allowlist.ts";
import { type Policy, signingPolicy, targetPolicy } from "./policy.ts";

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** The most that STS gives to a caller that is itself a role. */
const SESSION = 60 * MINUTE;
/** A session is replaced this long before its end, which is more than any attempt takes. */
const MARGIN = 5 * MINUTE;

const stsOf = perInstance((runtime) => ({
  sessions: new BoundedMap<string, { since: number; credentials: Promise<Credentials | Failure> }>(1000),
  load: once(async () => {
    const { AssumeRoleCommand, STSClient } = await import("./sts.ts");
    return { AssumeRoleCommand, client: runtime.awsClient("sts", STSClient) };
  }),
}));

/** A role's session can reach this target and nothing else. */
export function targetCredentials(
  project: Scope,
  destination: Destination,
  target: AwsTarget,
  deadline: AbortSignal,
): Promise<Credentials | Failure> {
  return credentialsOf(project, destination, target, targetPolicy(target), deadline);
}

/** For an HTTP destination that signs its requests. A role's session can only call that service's HTTP endpoints. */
export function signingCredentials(
  project: Scope,
  destination: Destination,
  service: string,
  deadline: AbortSignal,
): Promise<Credentials | Failure> {
  return credentialsOf(project, destination, undefined, signingPolicy(service), deadline);
}

async function credentialsOf(
  project: Scope,
  destination: Destination,
  target: AwsTarget | undefined,
  policy: Policy | undefined,
  deadline: AbortSignal,
): Promise<Credentials | Failure> {
  const { aws } = project.open("destination", destination.secrets);
  const obstacle = await obstacleTo(project, aws, target);
  if (obstacle) return { code: "auth_failed", message: `The destination's ${obstacle.field} ${obstacle.problem}.` };
  if (aws?.accessKeyId !== undefined) return { accessKeyId: aws.accessKeyId, secretAccessKey: aws.secretAccessKey };

  const roleArn = aws?.roleArn ?? (await allowedFor(project)).targetRoleArn;
  if (!roleArn || !policy) return { code: "auth_failed", message: "The destination has no role that it may use." };
  // Attempts share the call to STS, so one attempt's deadline ends only its own wait.
  const late: Failure = { code: "timeout", message: `STS did not answer in time for the role ${roleArn}.` };
  return waitUntil(deadline, session(project, destination.id, roleArn, asciiJson(policy)), late);
}

/** STS refuses a policy with a character above U+00FF, which the name of a bucket's folder can have. */
function asciiJson(policy: Policy): string {
  return JSON.stringify(policy).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function session(
  project: Scope,
  destinationId: string,
  roleArn: string,
  policy: string,
): Promise<Credentials | Failure> {
  const { sessions } = stsOf(project.runtime);
  const name = [project.id, destinationId, roleArn, policy].join(" ");
  const now = project.now();
  const kept = sessions.get(name);
  if (kept && Math.abs(now - kept.since) < SESSION - MARGIN) return kept.credentials;

  const credentials = assume(project, destinationId, roleArn, policy);
  sessions.set(name, { since: now, credentials });
  // A refusal is not kept, so a corrected trust policy works at the next attempt.
  const forget = (): boolean => sessions.delete(name);
  credentials.then((result) => "code" in result && forget(), forget);
  return credentials;
}

/** STS's refusal is the destination's failure. If STS cannot be reached, or is overloaded, the fault is ours. */
async function assume(
  project: Scope,
  destinationId: string,
  roleArn: string,
  policy: string,
): Promise<Credentials | Failure> {
  const { AssumeRoleCommand, client } = await stsOf(project.runtime).load();
  try {
    const { Credentials: given } = await client.send(
      new AssumeRoleCommand({
        RoleArn: roleArn,
        ExternalId: project.id,
        RoleSessionName: `hookrail-${destinationId}`,
        Policy: policy,
        DurationSeconds: SESSION / SECOND,
      }),
    );
    if (!given?.AccessKeyId || !given.SecretAccessKey) throw new Error("STS gave no credentials");
    return { accessKeyId: given.AccessKeyId, secretAccessKey: given.SecretAccessKey, sessionToken: given.SessionToken };
  } catch (error) {
    const { name, message, $fault } = error as Error & { $fault?: string };
    if ($fault !== "client" || /Throttl/.test(name)) throw error;
    return { code: "auth_failed", message: `The role ${roleArn} could not be assumed. ${name}: ${message}` };
  }
}
