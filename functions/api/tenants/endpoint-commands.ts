/**
 * Making, changing and deleting an endpoint, by way of the commands for its destination and its connection. The
 * destination is written first and the connection last, so a crash between them leaves only an unused destination,
 * which the tenant's next change deletes.
 */
import type { z } from "zod";
import type { Connection } from "../../core/config/connection.ts";
import type { Source } from "../../core/config/source.ts";
import { touched } from "../../core/config/updated-at.ts";
import { deleteConnection } from "../../core/deliveries/connection-changes.ts";
import { found, invalid, Refusal } from "../../core/platform/refusal.ts";
import { bestEffort } from "../../core/platform/runtime.ts";
import { deleteUnused, type Endpoint, findEndpoint, isShapedByOperator } from "../../core/tenants/endpoints.ts";
import type { TenantScope } from "../../core/tenants/scope-store.ts";
import { freeSlot, MAX_ENDPOINTS, takeSlot } from "../../core/tenants/slot-store.ts";
import { createConnection, updateConnection } from "../connections/commands.ts";
import { checkEventTypes } from "../connections/subscriptions.ts";
import type { TenantAccess } from "./access.ts";
import { checkUrl, newDestination, withOwnSettings } from "./endpoint-input.ts";
import { stoppedBy } from "./presenter.ts";
import type * as Schema from "./schema.ts";

type Changes = z.output<typeof Schema.EndpointUpdate>;

/** The same `callId` gives the same endpoint, however often this is called. */
export async function createEndpoint(
  { scope, session }: TenantAccess,
  source: Source,
  given: z.output<typeof Schema.EndpointCreate>,
  callId: string,
): Promise<Endpoint> {
  const { project, tenantId } = scope;
  const { event_types, status } = given;
  if (event_types) checkEventTypes(source, event_types);
  const blank = await newDestination(scope, given.url, given, callId);
  const id = project.runtime.ids.connection(source.id, callId);
  if (!(await takeSlot(scope, id))) {
    throw new Refusal("validation_failed", `A tenant has at most ${MAX_ENDPOINTS} endpoints. Delete one first.`);
  }
  try {
    await scope.own("destination", blank.id);
    const destination = await project.destinations.create(blank);
    const settings = { tenant: tenantId, event_types, status, byTenant: session && (true as const) };
    const route = await createConnection(project, source, destination, settings, callId);
    await bestEffort(project.runtime, deleteUnused(scope));
    return { ...route, keeper: "tenant" };
  } catch (error) {
    if (error instanceof Refusal) await Promise.all([freeSlot(scope, id), abandon(scope, blank.id)]);
    throw error;
  }
}

/** `changes` holds only what is to change. `check` sees the endpoint that is replaced, and throws to call it off. */
export async function updateEndpoint(
  access: TenantAccess,
  endpoint: Endpoint,
  changes: Changes,
  { callId, check }: { callId: string; check(current: Endpoint): void },
): Promise<Endpoint> {
  const { scope, session } = access;
  const { project } = scope;
  const { connection, destination } = endpoint;
  const { url, source_id, event_types, status } = changes;
  if (source_id) throw invalid("source_id", "cannot be changed; create another endpoint");
  if (url === null) throw invalid("url", "must not be empty");
  if (event_types) checkEventTypes(endpoint.source, event_types);

  function mayChange(current: Connection): void {
    if (current.tenant !== scope.tenantId) found(undefined, "Endpoint");
    check({ ...endpoint, connection: current });
    if (current.destinationId !== destination.id) {
      throw new Refusal("in_progress", "Another call has just changed the endpoint's url. Try again.");
    }
    if (status) requireNotStopped(access, current);
    // What the operator adds to the requests may be a credential that is meant for the present host alone.
    if (url && session && isShapedByOperator(current)) {
      throw new Refusal("forbidden", "The url of this endpoint is fixed. Ask support to change it.");
    }
  }
  mayChange(connection);

  // Built before anything is written, so that a refused header changes nothing.
  const next = url
    ? await newDestination(scope, url, changes, callId, destination)
    : withOwnSettings(scope, destination, changes);
  if (url) {
    await scope.own("destination", next.id);
    await project.destinations.create(next);
  }
  try {
    // Also for a change to the destination alone: this write decides which of two calls with one If-Match wins.
    const given = { destination_id: url && next.id, event_types, status, byTenant: session && (true as const) };
    await updateConnection(project, endpoint, given, mayChange);
  } catch (error) {
    if (url && error instanceof Refusal) await abandon(scope, next.id);
    throw error;
  }
  if (url) {
    await bestEffort(project.runtime, deleteUnused(scope, is(destination.id)));
  } else if (changes.headers !== undefined || changes.description !== undefined) {
    await project.destinations.change(destination.id, (current) => ({
      ...withOwnSettings(scope, current, changes),
      updatedAt: touched(current, project.now()),
    }));
  }
  return found(await findEndpoint(scope, connection.id), "Endpoint");
}

export async function deleteEndpoint(access: TenantAccess, { connection, destination }: Endpoint): Promise<void> {
  const { scope } = access;
  // A token that could delete a paused endpoint could make it again, and so lift the operator's pause.
  requireNotStopped(access, connection);
  await deleteConnection(scope.project, connection.id, destination.id);
  await Promise.all([freeSlot(scope, connection.id), deleteUnused(scope, is(destination.id))]);
}

/** From now on the tenant can edit it and read its secret. The operator's headers and login stay, out of its sight. */
export async function handOver(scope: TenantScope, endpoint: Endpoint): Promise<Endpoint> {
  const { project, tenantId } = scope;
  const { connection, source, destination, keeper } = endpoint;
  if (keeper === "tenant") return endpoint;
  const refuse = (why: string): Refusal => new Refusal("validation_failed", `It cannot be handed over: ${why}.`);
  if (keeper === "shared") throw refuse("its destination is not this tenant's alone");
  if (connection.retiredAt) throw refuse("it is retiring, and takes no new events");
  if (destination.arn) throw refuse("its destination is an AWS resource");
  if (!source.eventTypes) throw refuse("its source is not an application's");
  await checkUrl(project, project.open("destination", destination.secrets).url);

  await scope.own("destination", destination.id);
  await project.destinations.change(destination.id, (current) =>
    current.tenant === undefined
      ? { ...current, tenant: tenantId, updatedAt: touched(current, project.now()) }
      : undefined,
  );
  return found(await findEndpoint(scope, connection.id), "Endpoint");
}

/** Deletes a destination that was made for a refused call. It is listed again, as an erasure may have come between. */
async function abandon(scope: TenantScope, destinationId: string): Promise<void> {
  await scope.own("destination", destinationId);
  await deleteUnused(scope, is(destinationId));
}

function requireNotStopped({ session }: TenantAccess, connection: Connection): void {
  if (!session || stoppedBy(connection) !== "operator") return;
  throw new Refusal("forbidden", `The application has ${connection.status} this endpoint. Ask its support.`);
}

function is(wanted: string): (id: string) => boolean {
  return (id) => id === wanted;
}
