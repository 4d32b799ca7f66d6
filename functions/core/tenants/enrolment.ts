/** A tenant exists once a connection names it, whether that is saved now or was before tenants had records. */
import pMap from "p-map";
import type { Connection } from "../config/connection.ts";
import { backfillConnections } from "../config/connection-backfill-store.ts";
import { found, Refusal } from "../platform/refusal.ts";
import type { Project } from "../project.ts";

/**
 * Call it before a connection is written with a new tenant. Its pointers come first, so an erasure that begins now
 * either is seen here or sees them. With `mustExist`, a tenant that was erased meanwhile is not made again.
 */
export async function enrol(project: Project, connection: Connection, { mustExist = false } = {}): Promise<void> {
  const { tenant, pulled } = connection;
  await project.connections.subscribe(connection);
  // A listener is a developer's laptop, and says nothing about who the customers are.
  if (tenant === undefined || pulled) return;
  try {
    if (mustExist) found(await project.tenants.get(tenant), "Tenant");
    else await project.tenants.upsert(tenant);
  } catch (error) {
    // Or the erasure would wait for a connection that is not coming.
    const isStray = error instanceof Refusal && (await project.connections.get(connection.id))?.tenant !== tenant;
    if (isStray) await project.connections.unsubscribe(connection);
    throw error;
  }
}

/** Enrols the connections that release 0.1.0 stored. False if there are more than one call has time for. */
export function enrolEarlier(project: Project): Promise<boolean> {
  // One tenant's connections go one after another, since each may write the tenant's record.
  const enrolAll = (own: Connection[]): Promise<unknown> =>
    pMap(own, (connection) => enrol(project, connection), { concurrency: 1 });
  return backfillConnections(project, "tenant-backfill", (connections) => {
    const byTenant = Map.groupBy(connections, ({ tenant }) => tenant);
    byTenant.delete(undefined);
    return pMap(byTenant.values(), enrolAll, { concurrency: 32 });
  });
}
