/** Opens the tenant that a path names, for a portal token or for a member of the team. */
import type { Context } from "hono";
import { fromSegment } from "../../core/message/path-segment.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import { Project } from "../../core/project.ts";
import { Organisation } from "../../core/team/organisation-store.ts";
import { enrolEarlier } from "../../core/tenants/enrolment.ts";
import { TenantScope } from "../../core/tenants/scope-store.ts";
import { findPortalSession, type PortalSession, parsePortalToken } from "../../core/tenants/session-store.ts";
import type { Tenant } from "../../core/tenants/tenant-store.ts";
import { bearerSecret, namedOrganisation, namedProject, type ProjectRole } from "../auth/access.ts";
import { validate } from "../http/input.ts";
import { spend } from "./quotas.ts";
import { TenantId } from "./schema.ts";

/** What a portal token must be allowed, to call a route. A route that names neither takes no token. */
export type PortalAccess = "read" | "write";

export interface TenantAccess {
  scope: TenantScope;
  tenant: Tenant;
  /** Set if the caller is the tenant itself. */
  session?: PortalSession;
  mayWrite: boolean;
}

/** Undefined unless the request carries a portal token. One that may not call the route is refused. */
export async function admitPortalToken(
  runtime: Runtime,
  c: Context,
  route: { path: string; portal?: PortalAccess },
): Promise<TenantAccess | undefined> {
  const token = bearerSecret(c) ?? "";
  const holder = parsePortalToken(token);
  if (!holder) return undefined;
  const project = new Project(runtime, holder.projectId);
  const scope = new TenantScope(project, holder.tenantId);
  const [session, tenant] = await Promise.all([findPortalSession(scope, token), project.tenants.get(scope.tenantId)]);
  if (!session || !tenant || session.epoch !== tenant.sessionEpoch) {
    throw new Refusal("unauthorized", "The portal token is unknown or has been ended.");
  }
  if (scope.now() >= session.endsAt) throw new Refusal("session_expired", "The portal token has expired.");
  c.set("logged", { project_id: project.id, actor_id: "portal" });

  const access = { scope, tenant, session, mayWrite: !session.readOnly };
  await spend(access, c, "calls");
  await requireOwnPlace(scope, c, route.path);
  if (!route.portal) throw new Refusal("forbidden", "A portal token cannot do this.");
  if (route.portal === "write" && session.readOnly) throw new Refusal("forbidden", "This portal token is read-only.");
  if (c.req.method !== "GET") await spend(access, c, "changes");
  return access;
}

/** To a token, no other tenant, project or organisation exists. */
async function requireOwnPlace({ runtime, id, tenantId }: TenantScope, c: Context, path: string): Promise<void> {
  const organisationId = namedOrganisation(c);
  const isElsewhere =
    (path.startsWith("/tenants/{id}") && fromSegment(c.req.param("id") ?? "")?.trim() !== tenantId) ||
    (namedProject(c) ?? id) !== id ||
    (organisationId !== undefined && organisationId !== (await Organisation.ofProject(runtime, id))?.id);
  if (isElsewhere) found(undefined, "Tenant");
}

export async function openTenant(project: Project, role: ProjectRole, c: Context): Promise<TenantAccess> {
  const scope = await scopeInPath(project, c);
  return { scope, tenant: found(await project.tenants.get(scope.tenantId), "Tenant"), mayWrite: role === "editor" };
}

/** The tenant need not exist. */
export async function scopeInPath(project: Project, c: Context): Promise<TenantScope> {
  const { id } = validate(TenantId, { id: found(fromSegment(c.req.param("id") ?? ""), "Tenant") });
  await requireEnrolled(project);
  return new TenantScope(project, id);
}

/**
 * Connections from before the project's first call under `/tenants` are not yet indexed by tenant. Until they are, a
 * reply would leave them out and an erasure would miss them.
 */
export async function requireEnrolled({ runtime, id }: Project): Promise<void> {
  // Opened afresh, or the audit log would say that the caller created those tenants.
  if (await enrolEarlier(new Project(runtime, id))) return;
  throw new Refusal("in_progress", "The project's connections are still being sorted by tenant. Try again now.");
}
