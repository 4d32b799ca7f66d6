import type { Context } from "hono";
import type { z } from "zod";
import { touched } from "../../core/config/updated-at.ts";
import { troubledConnections } from "../../core/deliveries/troubled.ts";
import { searchEvents } from "../../core/history/search.ts";
import { isoTime, SECOND } from "../../core/platform/clock.ts";
import { everyItem } from "../../core/platform/paging.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import type { Page } from "../../core/platform/table.ts";
import type { Project } from "../../core/project.ts";
import { beginErasure, TENANT_ERASURE_JOB } from "../../core/tenants/erasure.ts";
import { TenantScope } from "../../core/tenants/scope-store.ts";
import { issuePortalSession } from "../../core/tenants/session-store.ts";
import type { Tenant } from "../../core/tenants/tenant-store.ts";
import { filteredPage, mentions } from "../http/paging.ts";
import { changesIn, patched } from "../http/patch.ts";
import { route, UPDATE } from "../http/route.ts";
import { checkIfMatch, setEtag, type Version } from "../http/versions.ts";
import { runFirstStep } from "../jobs/bulk-jobs.ts";
import { JobReply } from "../jobs/schema.ts";
import { requireEnrolled, scopeInPath, type TenantAccess } from "./access.ts";
import { tenantCatalogueRoutes } from "./catalogue-routes.ts";
import { endpointRoutes } from "./endpoint-routes.ts";
import { tenantEventRoutes } from "./event-routes.ts";
import { detailsOf, presentTenant } from "./presenter.ts";
import { tenantRoute } from "./route.ts";
import * as Schema from "./schema.ts";
import { sendingRoutes } from "./sending-routes.ts";

export const tenantRoutes = [
  route({
    methods: ["GET"],
    path: "/tenants",
    permission: "viewer",
    summary: "List tenants, in the order of their ids",
    query: Schema.TenantQuery,
    reply: Schema.TenantList,
    async handle({ project, query }) {
      await requireEnrolled(project);
      const candidates = query.health ? await troubledTenants(project) : project.tenants;
      async function read(after: string | undefined, limit: number): Promise<Page<{ id: string; tenant: Tenant }>> {
        const page = await candidates.page(after, limit);
        return { ...page, items: page.items.map((tenant) => ({ id: tenant.sk, tenant })) };
      }
      const { items, next_cursor } = await filteredPage(query, read, async ({ tenant }) => {
        if (!mentions(query.q, tenant.id, tenant.name, tenant.email)) return undefined;
        const shown = await presentTenant({ scope: new TenantScope(project, tenant.id), tenant });
        return [undefined, shown.health].includes(query.health) ? shown : undefined;
      });
      return { tenants: items, next_cursor };
    },
  }),
  tenantRoute({
    methods: ["GET"],
    path: "",
    permission: "viewer",
    portal: "read",
    summary: "Read a tenant",
    reply: Schema.TenantReply,
    handle: (call) => reply(call.c, call),
  }),
  route({
    methods: UPDATE,
    path: "/tenants/{id}",
    permission: "editor",
    versioned: true,
    summary: "Create or change a tenant",
    body: { schema: Schema.TenantUpdate, wrapper: "tenant", resource: Schema.Tenant },
    reply: Schema.TenantReply,
    async handle({ project, body, c }) {
      const scope = await scopeInPath(project, c);
      const tenant = await project.tenants.upsert(scope.tenantId, (current, exists) => {
        if (!exists && c.req.header("if-match")) throw new Refusal("stale", "The tenant no longer exists.");
        checkIfMatch(c, tenantVersion(current));
        return (
          changesIn(body, detailsOf(current)) && {
            ...current,
            name: patched(body.name, current.name),
            email: patched(body.email, current.email),
            metadata: patched(body.metadata, current.metadata, Object.entries),
            updatedAt: exists ? touched(current, project.now()) : current.updatedAt,
          }
        );
      });
      return reply(c, { scope, tenant });
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/tenants/{id}",
    permission: "editor",
    versioned: true,
    audit: { changes: ["tenant"] },
    summary: "Erase a tenant, with its endpoints and events, as a job",
    status: 202,
    reply: JobReply,
    async handle({ project, callId, c }) {
      const scope = await scopeInPath(project, c);
      if (!(await project.tenants.getEvenIfErased(scope.tenantId))) {
        // Events can carry an id that no record or connection has, and must be erasable too.
        const { items, next } = await searchEvents(project, { tenant: scope.tenantId }, { limit: 1 });
        found(items[0] ?? next, "Tenant");
      }
      const job = await beginErasure(scope, callId, (current) => checkIfMatch(c, tenantVersion(current)));
      return runFirstStep(project, found(job, "Tenant"), TENANT_ERASURE_JOB);
    },
  }),
  tenantRoute({
    methods: ["POST"],
    path: "/portal_sessions",
    permission: "editor",
    portal: "none",
    shownOnce: ["token", "url"],
    audit: { reveals: "portal_session.create", resource: ({ scope }) => scope.tenantId },
    summary: "Make a link that opens the tenant's portal",
    body: { schema: Schema.PortalSessionCreate, wrapper: "portal_session" },
    status: 201,
    reply: Schema.PortalSessionReply,
    async handle({ scope, tenant, body: { expires_in, read_only } }) {
      const endsAt = scope.now() + expires_in * SECOND;
      const token = await issuePortalSession(scope, tenant, { readOnly: read_only, endsAt });
      // A fragment is never sent to a server, so the token stays out of logs and of `Referer`.
      const url = `${scope.runtime.settings.appUrl}/portal/${scope.id}#${new URLSearchParams({ token, tenant: tenant.id })}`;
      return { portal_session: { url, token, read_only, expires_at: isoTime(endsAt) } };
    },
  }),
  tenantRoute({
    methods: ["DELETE"],
    path: "/portal_sessions",
    permission: "editor",
    portal: "none",
    summary: "End all of the tenant's portal sessions",
    handle: ({ scope }) => scope.project.tenants.endSessions(scope.tenantId),
  }),
  ...endpointRoutes,
  ...tenantEventRoutes,
  ...sendingRoutes,
  ...tenantCatalogueRoutes,
];

function tenantVersion({ id, updatedAt }: Tenant): Version {
  return [id, updatedAt];
}

async function reply(c: Context, access: Omit<TenantAccess, "mayWrite">): Promise<z.output<typeof Schema.TenantReply>> {
  const { tenant, session } = access;
  setEtag(c, tenantVersion(tenant));
  return {
    tenant: await presentTenant(access),
    portal_session: session && { read_only: session.readOnly, expires_at: isoTime(session.endsAt) },
  };
}

/** Those that have a paused or unhealthy connection, found through the watchlist and not by reading them all. */
async function troubledTenants(project: Project): Promise<Pick<Project["tenants"], "page">> {
  const ids = new Map<string, string>();
  for await (const { tenant } of everyItem((after) => troubledConnections(project, after, 500))) {
    if (tenant !== undefined) ids.set(project.tenants.key(tenant).sk, tenant);
  }

  const sorted = [...ids].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    async page(after = "", limit) {
      const rest = sorted.filter(([sk]) => sk > after);
      const tenants = await Promise.all(rest.slice(0, limit).map(([, id]) => project.tenants.get(id)));
      return { items: tenants.flatMap((each) => each ?? []), next: rest[limit] && rest[limit - 1]?.[0] };
    },
  };
}
