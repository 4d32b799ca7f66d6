/** An endpoint is one of a tenant's connections, with its destination. This decides how much of it is the tenant's. */
import type { Connection, Route } from "../config/connection.ts";
import type { DestinationSecrets } from "../config/destination.ts";
import { deleteEnd } from "../deliveries/connection-changes.ts";
import { LONGEST_REQUEST } from "../platform/clock.ts";
import { everyItem } from "../platform/paging.ts";
import type { Project } from "../project.ts";
import type { TenantScope } from "./scope-store.ts";

export interface Endpoint extends Route {
  /**
   * - `tenant`: made through the tenant's routes, or handed over.
   * - `operator`: made as a destination and a connection.
   * - `shared`: its destination also serves, or belongs to, someone else.
   */
  keeper: "tenant" | "operator" | "shared";
}

/** Oldest first. */
export async function connectionsOf({ project, tenantId }: TenantScope): Promise<Connection[]> {
  return (await project.connections.ofTenant(tenantId)).filter(({ pulled }) => !pulled);
}

export async function endpointsOf(scope: TenantScope): Promise<Endpoint[]> {
  const endpoints = await Promise.all((await connectionsOf(scope)).map((each) => endpointOf(scope, each)));
  return endpoints.flatMap((endpoint) => endpoint ?? []);
}

export async function findEndpoint(scope: TenantScope, id: string): Promise<Endpoint | undefined> {
  const connection = await scope.project.connections.get(id);
  return connection && endpointOf(scope, connection);
}

/** Sharing is worked out on every read, so it holds however and whenever the operator brings it about. */
export async function endpointOf(scope: TenantScope, connection: Connection): Promise<Endpoint | undefined> {
  const { project, tenantId } = scope;
  if (connection.tenant !== tenantId || connection.pulled) return undefined;
  const [route, servesOthers] = await Promise.all([
    project.routeOf(connection),
    isUsed(project, connection.destinationId, ({ tenant }) => tenant !== tenantId),
  ]);
  if (!route) return undefined;
  const owner = route.destination.tenant;
  if (servesOthers || (owner !== undefined && owner !== tenantId)) return { ...route, keeper: "shared" };
  return { ...route, keeper: owner === undefined ? "operator" : "tenant" };
}

/** A header stops being the tenant's once the operator gives it another value. */
export function headersByAuthor({ headers, ofTenant }: DestinationSecrets): {
  tenant: Record<string, string>;
  operator: Record<string, string>;
} {
  const { tenant = [], operator = [] } = Object.groupBy(Object.entries(headers), ([name, value]) =>
    ofTenant?.headers[name] === value ? "tenant" : "operator",
  );
  return { tenant: Object.fromEntries(tenant), operator: Object.fromEntries(operator) };
}

/** Whether the operator shapes its requests or reads its replies, either of which can involve the operator's secrets. */
export function isShapedByOperator({ transformation, refetch, replySourceId }: Connection): boolean {
  return Boolean(transformation ?? refetch ?? replySourceId);
}

/**
 * Whether nothing of the operator's goes into a request on this route. Only then may the tenant read the request's
 * headers and the reply: a receiver can echo what it was sent in any encoding, so no mask would be sure to find it.
 */
export function isTenantsAlone(project: Project, { connection, destination }: Route): boolean {
  if (destination.tenant === undefined || destination.tenant !== connection.tenant) return false;
  const secrets = project.open("destination", destination.secrets);
  const hasCredentials = Object.keys(headersByAuthor(secrets).operator).length > 0 || (secrets.auth ?? secrets.tls);
  return !hasCredentials && !isShapedByOperator(connection) && destination.format === "raw";
}

/**
 * Deletes the tenant's destinations that no connection uses: those it has moved away from, and those whose connection a
 * crash kept from being made. One that a call may be about to connect stays, unless `isSpent` says otherwise.
 */
export async function deleteUnused(scope: TenantScope, isSpent: (id: string) => boolean = () => false): Promise<void> {
  const { project } = scope;
  const due = (await scope.belongings("destination")).filter(
    ({ id, at }) => isSpent(id) || scope.now() > at + LONGEST_REQUEST,
  );
  const deletions = due.map(async (belonging) => {
    if (await isUsed(project, belonging.id)) return;
    await deleteEnd(project, "destination", belonging.id);
    await scope.disown(belonging);
  });
  await Promise.all(deletions);
}

async function isUsed(
  { connections }: Project,
  destinationId: string,
  by: (connection: Connection) => boolean = () => true,
): Promise<boolean> {
  for await (const connection of everyItem((after) => connections.ofDestination(destinationId, after, 25))) {
    if (by(connection)) return true;
  }
  return false;
}
