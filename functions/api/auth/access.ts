/** Who is calling, and what they may do. It is read afresh for every request, so a revocation applies at once. */
import { isDeepStrictEqual } from "node:util";
import type { Context } from "hono";
import { isoTime } from "../../core/platform/clock.ts";
import { isId } from "../../core/platform/ids.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import { Project } from "../../core/project.ts";
import { type ApiKey, type FoundKey, findApiKey, hasExpired, lastSeenApiKey } from "../../core/team/api-key-store.ts";
import { Members } from "../../core/team/member-store.ts";
import { Organisation, type ProjectItem } from "../../core/team/organisation-store.ts";
import {
  ADMIN,
  isAtLeast,
  type OrganisationRole,
  type ProjectRole,
  type Rights,
  roleInProject,
} from "../../core/team/roles.ts";
import type { SignInToken } from "../../core/team/session-store.ts";
import { requireSession } from "./sessions.ts";

export type { OrganisationRole, ProjectRole };

export interface Actor extends Rights {
  /** A key's id or a user's. */
  id: string;
  /** Rises when a member changes role or joins again, which ends their invitations. A key has none. */
  term?: number;
  key?: ApiKey;
  organisation: Organisation;
}

/** A key, or else a session. A bad key is refused even beside a good session. */
export async function identify(runtime: Runtime, c: Context): Promise<{ key: Actor } | { session: SignInToken }> {
  const secret = bearerSecret(c);
  if (!secret) return { session: await requireSession(runtime, c) };
  const actor = actorOf(await findApiKey(runtime, secret));
  if (!actor?.key) throw new Refusal("unauthorized", "The API key is unknown or revoked.");
  if (hasExpired(actor.key, runtime.clock.now())) {
    throw new Refusal("unauthorized", `The API key expired at ${isoTime(actor.key.expiresAt ?? 0)}. Create a new one.`);
  }
  return { key: actor };
}

export function bearerSecret(c: Context): string | undefined {
  return /^Bearer\s+(.+)$/i.exec(c.req.header("authorization")?.trim() ?? "")?.[1];
}

function actorOf(known: FoundKey | undefined): Actor | undefined {
  if (!known || known.key.revokedAt) return undefined;
  const { organisation, key } = known;
  const rights: Rights = key.limit ? { role: "member", grants: [key.limit] } : ADMIN;
  return { id: key.id, key, organisation, ...rights };
}

/** A person acts in the organisation that the request names, or else in their session's. */
export async function authenticate(runtime: Runtime, c: Context): Promise<Actor> {
  const caller = await identify(runtime, c);
  const named = namedOrganisation(c);
  if ("key" in caller) {
    return found(named === undefined || named === caller.key.organisation.id ? caller.key : undefined, "Organisation");
  }
  const actor = await actorIn(runtime, named ?? caller.session.organisationId, caller.session.userId);
  if (!actor && named === undefined) throw new Refusal("forbidden", "You no longer belong to this organisation.");
  return found(actor, "Organisation");
}

export async function actorIn(runtime: Runtime, organisationId: string, userId: string): Promise<Actor | undefined> {
  if (!isId("org", organisationId)) return undefined;
  const organisation = new Organisation(runtime, organisationId);
  const member = await new Members(organisation).get(userId);
  return member && { ...member, organisation };
}

export function requireRole(actor: Actor, needed: OrganisationRole): void {
  if (isAtLeast(actor.role, needed)) return;
  const message = needed === "owner" ? "This needs the owner's own session." : `This needs the ${needed} role.`;
  throw new Refusal("forbidden", message);
}

export function notForKeys(): Refusal {
  return new Refusal("forbidden", "An API key cannot do this. Sign in instead.");
}

/** Those of the granted projects that still exist, oldest first. */
export async function grantedProjects(organisation: Organisation, { grants }: Rights): Promise<ProjectItem[]> {
  const ids = grants.map(({ projectId }) => projectId).sort();
  return (await Promise.all(ids.map((id) => organisation.project(id)))).flatMap((project) => project ?? []);
}

interface ReadAhead {
  /** The grants that led to `item`. */
  grants: Rights["grants"];
  item: ProjectItem | undefined;
}

/** Reads the project that a key would open if it is as last seen. Beside `authenticate`, that saves a round trip. */
export async function readProjectAhead(runtime: Runtime, c: Context): Promise<ReadAhead | undefined> {
  const secret = bearerSecret(c);
  const expected = secret ? actorOf(lastSeenApiKey(runtime, secret)) : undefined;
  return expected && { grants: expected.grants, item: await readProject(expected, namedProject(c)) };
}

/** The project that the request names, or else the first that the actor may see. */
export async function openProject(
  actor: Actor,
  c: Context,
  needed: ProjectRole,
  ahead: ReadAhead | undefined,
): Promise<{ project: Project; role: ProjectRole }> {
  const named = namedProject(c);
  const item = ahead && isDeepStrictEqual(ahead.grants, actor.grants) ? ahead.item : await readProject(actor, named);
  if (actor.role === "member" && (actor.grants.length === 0 || (named === undefined && !item))) {
    throw new Refusal("forbidden", "You have not been given any project.");
  }
  const role = found(item && roleInProject(actor, item.id), "Project");
  if (needed === "editor" && role !== "editor") throw new Refusal("forbidden", "This needs the editor role.");
  return { project: new Project(actor.organisation.runtime, found(item, "Project").id), role };
}

export function namedOrganisation(c: Context): string | undefined {
  return c.req.header("x-hookrail-organisation")?.trim();
}

export function namedProject(c: Context): string | undefined {
  return c.req.header("x-hookrail-project")?.trim();
}

async function readProject(actor: Actor, named: string | undefined): Promise<ProjectItem | undefined> {
  if (named !== undefined) return actor.organisation.project(named);
  if (actor.role === "member") return (await grantedProjects(actor.organisation, actor))[0];
  return (await actor.organisation.projects(undefined, 1)).items[0];
}
