/** Tenants and their endpoints as the API shows them. */

import type { z } from "zod";
import type { Connection } from "../../core/config/connection.ts";
import { isFailing } from "../../core/deliveries/troubled.ts";
import { toSegment } from "../../core/message/path-segment.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { connectionsOf, type Endpoint, headersByAuthor } from "../../core/tenants/endpoints.ts";
import type { Tenant } from "../../core/tenants/tenant-store.ts";
import { presentHealth } from "../connections/presenter.ts";
import { masked, urlFor } from "../http/masking.ts";
import type { TenantAccess } from "./access.ts";
import type * as Schema from "./schema.ts";

type ShownTenant = z.output<typeof Schema.Tenant>;
type ShownEndpoint = z.output<typeof Schema.Endpoint>;

const WORST_FIRST = ["failing", "paused", "healthy"] as const;

export async function presentTenant({ scope, tenant, session }: Omit<TenantAccess, "mayWrite">): Promise<ShownTenant> {
  async function healthOf(connection: Connection): Promise<ShownTenant["health"]> {
    if (isFailing(connection, await scope.project.health.get(connection.id))) return "failing";
    return ({ active: "healthy", paused: "paused", disabled: "idle" } as const)[connection.status];
  }
  const healths = await Promise.all((await connectionsOf(scope)).map(healthOf));
  return {
    id: tenant.id,
    path_id: toSegment(tenant.id),
    ...detailsOf(tenant),
    ...(session && { metadata: undefined }),
    endpoints: healths.length,
    health: WORST_FIRST.find((health) => healths.includes(health)) ?? "idle",
    created_at: isoTime(tenant.createdAt),
    updated_at: isoTime(tenant.updatedAt),
  };
}

/** What can be written. */
export function detailsOf({ name, email, metadata = [] }: Tenant): Pick<ShownTenant, "name" | "email" | "metadata"> {
  return { name: name ?? null, email: email ?? null, metadata: Object.fromEntries(metadata) };
}

export async function presentEndpoint(access: TenantAccess, endpoint: Endpoint): Promise<ShownEndpoint> {
  const { project } = access.scope;
  const { connection, destination, keeper } = endpoint;
  const health = await project.health.get(connection.id);
  const secrets = project.open("destination", destination.secrets);
  const isOwn = keeper === "tenant";
  return {
    id: connection.id,
    source_id: connection.sourceId,
    url: keeper === "shared" ? null : urlFor(isOwn && access.mayWrite ? "editor" : "viewer", secrets.url) || null,
    description: (isOwn && secrets.ofTenant?.description) || null,
    event_types: connection.eventTypes ?? null,
    headers: isOwn ? masked(headersByAuthor(secrets).tenant) : {},
    status: connection.status,
    stopped_by: stoppedBy(connection),
    managed_by: isOwn ? "tenant" : "operator",
    ...presentHealth(health),
    created_at: isoTime(connection.createdAt),
    updated_at: isoTime(Math.max(connection.updatedAt, destination.updatedAt)),
  };
}

export function stoppedBy({ status, paused, stoppedByTenant }: Connection): ShownEndpoint["stopped_by"] {
  if (status === "active") return null;
  if (paused && paused.reason !== "manual") return paused.reason === "breaker" ? "failures" : paused.reason;
  return stoppedByTenant ? "tenant" : "operator";
}
