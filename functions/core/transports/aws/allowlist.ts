/**
 * Which roles and targets the operator lets each project use. The stack writes the list into a secret, because Lambda's
 * environment has room for only a handful of ARNs. It is asked when a destination is saved, and again for each attempt,
 * so that taking a grant away stops its deliveries.
 */
import type { AwsLogin, AwsTarget } from "../../config/aws-target.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { once } from "../../platform/once.ts";
import { perInstance } from "../../platform/per-instance.ts";
import type { Runtime } from "../../platform/runtime.ts";
import type { Scope } from "../../platform/scope.ts";
import { Organisation } from "../../team/organisation-store.ts";

interface Grant {
  arn: string;
  /** Absent means the first project. */
  projects?: string[];
}

/** As the stack writes it. */
export interface Allowlist {
  roles: Grant[];
  targets: Grant[];
  /** The role that has no rights but those to `targets`. */
  targetRoleArn?: string;
  /** The functions' own roles, which a listed role must trust. */
  principals: string[];
  /** The gateway's own resources. */
  own: string[];
}

/** One project's part of the list. */
export type Allowed = Omit<Allowlist, "roles" | "targets"> & { roles: string[]; targets: string[] };

/** What stands in the way of a destination, with `problem` as words that follow the field's name. */
export interface Obstacle {
  field: "arn" | "aws" | "aws.role_arn";
  problem: string;
}

/** How old a copy of the list may be. A refusal needs a new one, since a deployment may just have added the grant. */
const MAX_AGE = { toAllow: MINUTE, toRefuse: SECOND };

const cacheOf = perInstance(() => ({}) as { since?: number; read?: () => Promise<Allowlist & { first: string }> });

export async function allowedFor({ runtime, id }: Scope, maxAge = MAX_AGE.toAllow): Promise<Allowed> {
  const { targetsSecretId } = runtime.settings;
  if (!targetsSecretId) return { roles: [], targets: [], principals: [], own: [] };
  const cache = cacheOf(runtime);
  const now = runtime.clock.now();
  if (!cache.read || Math.abs(now - (cache.since ?? 0)) >= maxAge) {
    cache.since = now;
    cache.read = once(async () => {
      const [json, organisation] = await Promise.all([
        runtime.readSecret(targetsSecretId),
        Organisation.first(runtime),
      ]);
      return { ...JSON.parse(json), first: organisation.firstProjectId };
    });
  }
  const { first, ...list } = await cache.read();
  const arnsOf = (grants: Grant[]): string[] =>
    grants.filter(({ projects = [first] }) => projects.includes(id)).map(({ arn }) => arn);
  return { ...list, roles: arnsOf(list.roles), targets: arnsOf(list.targets) };
}

/** Why a project may not use this login, or use it for this target. An HTTP destination has no target. */
export async function obstacleTo(
  project: Scope,
  login: AwsLogin | undefined,
  target?: AwsTarget,
): Promise<Obstacle | undefined> {
  if (!login?.accessKeyId && project.runtime.settings.isLocal) {
    const keys = "access_key_id and secret_access_key";
    return login
      ? { field: "aws.role_arn", problem: `cannot be assumed by a gateway that is not on AWS. Give ${keys}` }
      : { field: "aws", problem: `needs ${keys}, because this gateway is not on AWS` };
  }
  const obstacleIn = (allowed: Allowed): Obstacle | undefined => unlisted(project, allowed, login, target);
  return obstacleIn(await allowedFor(project)) && obstacleIn(await allowedFor(project, MAX_AGE.toRefuse));
}

function unlisted(project: Scope, allowed: Allowed, login?: AwsLogin, target?: AwsTarget): Obstacle | undefined {
  if (target && isOwn(project.runtime, allowed, target)) {
    return { field: "arn", problem: "is one of Hookrail's own resources" };
  }
  if (login?.roleArn && !allowed.roles.includes(login.roleArn)) {
    return { field: "aws.role_arn", problem: `is not in the targetRoles that the operator lists for ${project.id}` };
  }
  if (!login && !allowed.targets.some((granted) => target && covers(granted, target))) {
    const problem = `is not granted to ${project.id}. Use a role or keys, or have the operator call grantTarget`;
    return { field: "arn", problem };
  }
  return undefined;
}

/** A grant of a bucket, or of a folder, covers the folders inside it. */
function covers(granted: string, { type, arn }: AwsTarget): boolean {
  return arn === granted || (type === "s3" && arn.startsWith(`${granted}/`));
}

function isOwn({ settings }: Runtime, { own }: Allowed, target: AwsTarget): boolean {
  // The embedded services' names mean nothing on AWS, and the address guard refuses their port.
  if (settings.isLocal) return false;
  const queues = Object.values(settings.queues).map(({ arn }) => arn);
  const known = [
    ...own,
    ...queues,
    settings.scheduler.deadLetterArn,
    `arn:${target.partition}:s3:::${settings.bucketName}`,
  ];
  return known.some((arn) => covers(arn, target) || target.arn.startsWith(`${arn}:`));
}
