/** Who is calling, and what they may do. It is read afresh for every request, so a revocation applies at once. */
import type { Context } from "hono";
import { found, Refusal } from "../core/domain/refusal.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { findApiKey } from "../core/store/api-keys.ts";
import type { Organisation } from "../core/store/organisation.ts";
import { Project } from "../core/store/project.ts";

export type ProjectRole = "viewer" | "editor";
export type OrganisationRole = "member" | "admin" | "owner";

export interface Actor {
  /** A key's id or a user's. */
  id: string;
  organisation: Organisation;
  role: OrganisationRole;
  /** A member's projects. Admins and the owner edit them all. */
  grants: { projectId: string; role: ProjectRole }[];
}

const RANKS: OrganisationRole[] = ["member", "admin", "owner"];

export async function authenticate(runtime: Runtime, c: Context): Promise<Actor> {
  const secret = /^Bearer\s+(\S+)$/i.exec(c.req.header("authorization")?.trim() ?? "")?.[1];
  if (!secret) throw new Refusal("unauthorized", "Send an API key as Authorization: Bearer <key>.");
  const { organisation, key } = (await findApiKey(runtime, secret)) ?? {};
  if (!organisation || !key || key.revokedAt) throw new Refusal("unauthorized", "The API key is unknown or revoked.");
  return { id: key.id, organisation, role: key.limit ? "member" : "admin", grants: key.limit ? [key.limit] : [] };
}

export function requireRole(actor: Actor, needed: OrganisationRole): void {
  if (RANKS.indexOf(actor.role) < RANKS.indexOf(needed))
    throw new Refusal("forbidden", `This needs the ${needed} role.`);
}

/** The project that the request names, or else the first that the actor may see. */
export async function openProject(
  actor: Actor,
  c: Context,
  needed: ProjectRole,
): Promise<{ project: Project; role: ProjectRole }> {
  const { organisation, grants } = actor;
  const isMember = actor.role === "member";
  if (isMember && grants.length === 0) throw new Refusal("forbidden", "You have not been given any project.");
  const named = c.req.header("x-hookrail-project")?.trim() ?? (isMember ? grants[0]?.projectId : undefined);
  const item =
    named === undefined ? (await organisation.projects(undefined, 1)).items[0] : await organisation.project(named);
  const role = isMember ? grants.find(({ projectId }) => projectId === item?.id)?.role : "editor";
  const project = new Project(organisation.runtime, found(role && item, "Project").id);
  if (needed === "editor" && role !== "editor") throw new Refusal("forbidden", "This needs the editor role.");
  return { project, role: role ?? "viewer" };
}
