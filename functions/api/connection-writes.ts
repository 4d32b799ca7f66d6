/** Creating and changing a connection, with the pointers that must exist before it does. */
import type { Connection, Destination, Route, Source } from "../core/domain/model.ts";
import { found, invalid } from "../core/domain/refusal.ts";
import { deleteConnection, withDestination, withStatus } from "../core/flow/connection-changes.ts";
import { dispatch } from "../core/flow/outbox.ts";
import { bestEffort } from "../core/runtime/runtime.ts";
import type { Project } from "../core/store/project.ts";
import { type Given, withSettings } from "./connection-input.ts";

export async function createConnection(
  project: Project,
  source: Source,
  destination: Destination,
  given: Given,
): Promise<Route> {
  const { connections } = project;
  const id = project.runtime.ids.connection(source.id);
  const now = project.now();
  const status = given.status ?? "active";
  const blank: Connection = {
    ...connections.key(id),
    kind: "connection",
    id,
    sourceId: source.id,
    destinationId: destination.id,
    status,
    paused: status === "paused" ? { reason: "manual", at: now } : undefined,
    epoch: 0,
    pulled: destination.listener && true,
    enabledAt: now,
    createdAt: now,
    updatedAt: now,
  };
  const connection = await withSettings(project, blank, source, given);
  await claimingPair(project, connection, async () => {
    await connections.subscribe(connection);
    await connections.create(connection);
  });
  return survivor(project, id);
}

export async function updateConnection(project: Project, route: Route, given: Given): Promise<Route> {
  const { connections } = project;
  const { connection: before, source } = route;
  if (given.source_id !== undefined && given.source_id !== source.id) {
    throw invalid("source_id", "cannot be changed; create another connection");
  }
  if (before.pulled && given.tenant !== undefined && (given.tenant ?? undefined) !== before.tenant) {
    throw invalid("tenant", "of a listener cannot be changed; listen again with --tenant");
  }
  const destinationId = given.destination_id ?? before.destinationId;
  const moves = destinationId !== before.destinationId;
  if (moves) {
    const destination = found(await project.destinations.get(destinationId), "destination_id: destination");
    if (destination.listener || before.pulled) throw invalid("destination_id", "cannot be moved to or from a listener");
  }

  const write = async (): Promise<void> => {
    const changed = await connections.change(before.id, async (current) => {
      const edited = await withSettings(project, current, source, given);
      if (edited.tenant !== current.tenant) await connections.subscribe(edited);
      // Otherwise the next failure would trip the breaker again at once.
      if (given.status === "active" && current.paused?.reason === "breaker") await resetHealth(project, current.id);
      const moved = withDestination(project, edited, moves ? destinationId : current.destinationId);
      return given.status ? withStatus(project, moved, given.status) : moved;
    });
    await dispatch(project, changed);
  };
  if (moves) {
    await claimingPair(project, { ...before, destinationId }, write);
    await connections.releasePair(before);
    // The failures were the old destination's.
    await resetHealth(project, before.id);
  } else {
    await write();
  }
  return survivor(project, before.id);
}

export async function resetHealth(project: Project, connectionId: string): Promise<void> {
  await project.health.reset(connectionId, { byHand: true });
}

async function claimingPair(project: Project, connection: Connection, write: () => Promise<void>): Promise<void> {
  if (!(await project.connections.claimPair(connection)))
    throw invalid("destination_id", "is already connected to this source");
  try {
    await write();
  } catch (error) {
    // The write may have landed even so.
    const stored = await project.connections.get(connection.id);
    if (stored?.destinationId !== connection.destinationId) {
      await bestEffort(project.runtime, project.connections.releasePair(connection));
    }
    throw error;
  }
}

/** An end that was deleted during the write may have missed this connection in its clean-up. */
async function survivor(project: Project, id: string): Promise<Route> {
  const route = await project.route(id);
  if (!route) await deleteConnection(project, id);
  return found(route, "Connection");
}
