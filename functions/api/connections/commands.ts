/** Creating and changing a connection, with the pointers that must exist before it does. */
import type { Connection, Route } from "../../core/config/connection.ts";
import { type Destination, typeOf } from "../../core/config/destination.ts";
import type { Source } from "../../core/config/source.ts";
import { touched } from "../../core/config/updated-at.ts";
import {
  deleteConnection,
  withDestination,
  withDrain,
  withStatus,
  withTenant,
} from "../../core/deliveries/connection-changes.ts";
import type { Item } from "../../core/platform/item.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import { bestEffort } from "../../core/platform/runtime.ts";
import type { Project } from "../../core/project.ts";
import { enrol } from "../../core/tenants/enrolment.ts";
import { dispatch } from "../../core/work/outbox.ts";
import { type Given, withSettings } from "./input.ts";
import { checkRetryPolicy } from "./retry-policy.ts";

/** `byTenant` says that the connection's own tenant asks, through its portal token. */
type Asked = Given & { byTenant?: true };

/** The same `position` gives the same connection, however often this is called. */
export async function createConnection(
  project: Project,
  source: Source,
  destination: Destination,
  given: Asked,
  position?: string,
): Promise<Route> {
  const { connections } = project;
  const connection = await draftConnection(project, source, destination, given, position);
  const { id } = connection;
  await reservingPair(project, id, async (reserve) => {
    await reserve(connection);
    const mustExist = destination.tenant !== undefined && destination.tenant === connection.tenant;
    await Promise.all([enrol(project, connection, { mustExist }), connection.paused && project.watchlist.add(id)]);
    await connections.create(connection);
  });
  return survivor(project, id);
}

/** Checks a new connection, and writes nothing. */
export async function draftConnection(
  project: Project,
  source: Source,
  destination: Destination,
  given: Asked,
  position?: string,
): Promise<Connection> {
  requireWorking(source);
  requireWorking(destination);
  const id = project.runtime.ids.connection(source.id, position);
  const now = project.now();
  const status = given.status ?? "active";
  const blank: Connection = {
    ...project.connections.key(id),
    kind: "connection",
    id,
    sourceId: source.id,
    destinationId: destination.id,
    tenant: given.tenant ?? undefined,
    status,
    paused: status === "paused" ? { reason: "manual", at: now } : undefined,
    stoppedByTenant: status === "active" ? undefined : given.byTenant,
    epoch: 0,
    pulled: destination.listener && true,
    enabledAt: now,
    createdAt: now,
    updatedAt: now,
  };
  const connection = await withSettings(project, blank, source, given);
  checkFit(connection, destination);
  return connection;
}

/** Checks a change, and writes nothing. `route` has the ends that the connection is to have. */
export async function redraftConnection(project: Project, route: Route, given: Asked): Promise<Connection> {
  const next = await edited(project, route.connection, route.source, given);
  checkFit(next, route.destination);
  return next;
}

/**
 * `given` holds only what is to change. `check` sees the very connection that is replaced, and throws to call the
 * change off.
 */
export async function updateConnection(
  project: Project,
  route: Route,
  given: Asked,
  check: (current: Connection) => void,
): Promise<Route> {
  const { connections, runtime } = project;
  const { id } = route.connection;
  const destination = await checkEnds(project, route, given);

  let obsolete: Item[] = [];
  const changed = await reservingPair(project, id, (reserve) =>
    connections.change(id, async (current) => {
      check(current);
      const next = await redraftConnection(project, { connection: current, source: route.source, destination }, given);
      obsolete = await connections.pointersLeftBehind(current, next);
      if (next.destinationId !== current.destinationId) await reserve(next);
      if (next.tenant !== current.tenant) await enrol(project, next);
      if (next.paused) await project.watchlist.add(id);
      // Otherwise the next failure would trip the breaker again at once.
      if (given.status === "active" && current.paused && current.paused.reason !== "manual")
        await resetHealth(project, id);
      return next;
    }),
  );
  await dispatch(project, changed);
  if (changed) await Promise.all(obsolete.map((pointer) => bestEffort(runtime, connections.removePointer(pointer))));
  // The failures were the old destination's.
  if (changed && given.destination_id) await resetHealth(project, id);
  return survivor(project, id);
}

export async function resetHealth(project: Project, connectionId: string): Promise<void> {
  await project.health.reset(connectionId, { byHand: true });
}

/** A prune deletes a retired source or destination that had no connection, and would delete a new one with it. */
function requireWorking({ kind, retiredAt }: Source | Destination): void {
  if (retiredAt) throw invalid(`${kind}_id`, "is retiring. Put it back into its configuration first");
}

/** Refuses the settings that cannot take effect with this destination. */
function checkFit(connection: Connection, destination: Destination): void {
  checkRetryPolicy(connection, destination);
  const type = typeOf(destination);
  if (connection.replySourceId && destination.arn && type !== "lambda") {
    throw invalid("reply_source_id", `does not apply to a destination of type ${type}, which gives no reply`);
  }
}

/** Gives the destination that the connection is to have. */
async function checkEnds(project: Project, route: Route, given: Given): Promise<Destination> {
  const { connection } = route;
  if (given.source_id) throw invalid("source_id", "cannot be changed; create another connection");
  if (connection.pulled && given.tenant !== undefined) {
    throw invalid("tenant", "of a listener cannot be changed; listen again with --tenant");
  }
  if (connection.pulled && given.in_order === false) {
    throw invalid("in_order", "cannot be false for a listener, which takes one delivery at a time");
  }
  if (!given.destination_id) return route.destination;
  const destination = found(await project.destinations.get(given.destination_id), "destination_id: destination");
  requireWorking(destination);
  if (destination.listener || connection.pulled)
    throw invalid("destination_id", "cannot be moved to or from a listener");
  return destination;
}

async function edited(project: Project, current: Connection, source: Source, given: Asked): Promise<Connection> {
  let next = await withSettings(project, current, source, given);
  if (given.tenant !== undefined) next = withTenant(project, next, given.tenant ?? undefined);
  if (given.destination_id) next = withDestination(project, next, given.destination_id);
  if (given.status) {
    const stoppedByTenant = given.status === "active" ? undefined : given.byTenant;
    next = { ...withStatus(project, next, given.status), stoppedByTenant };
  }
  if (given.in_order !== undefined) next = withDrain(project, next, given.in_order ? "in_order" : "parallel");
  return { ...next, updatedAt: touched(current, project.now()) };
}

/** `write` reserves its source and destination with `reserve`. If it then fails, they are free again at once. */
async function reservingPair<T>(
  project: Project,
  id: string,
  write: (reserve: (connection: Connection) => Promise<void>) => Promise<T>,
): Promise<T> {
  let reserved: { pair: Item; destinationId: string } | undefined;
  try {
    return await write(async (connection) => {
      const pair = await project.connections.reservePair(connection);
      if (!pair) throw invalid("destination_id", "is already connected to this source");
      reserved = { pair, destinationId: connection.destinationId };
    });
  } catch (error) {
    // The write may have landed even so.
    if (reserved && (await project.connections.get(id))?.destinationId !== reserved.destinationId) {
      await bestEffort(project.runtime, project.connections.removePointer(reserved.pair));
    }
    throw error;
  }
}

/** If its source or destination was deleted during the write, that deletion may have missed the connection. */
async function survivor(project: Project, id: string): Promise<Route> {
  const route = await project.route(id);
  if (!route) await deleteConnection(project, id);
  return found(route, "Connection");
}
