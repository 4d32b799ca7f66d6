/**
 * What a change to a connection means for the deliveries that wait on it. There can be millions, so the change itself
 * touches none. It carries a job in the connection's outbox, which wakes the lanes that they wait in.
 *
 * A connection can be disabled and enabled again before any worker has noticed. So disabling raises its epoch, as does
 * a change of tenant, and every delivery and lane records the epoch that it was opened in. Those of an older epoch are
 * cancelled, whatever the connection's status is by then.
 */
import type { Connection, ConnectionStatus, Drain, PauseReason } from "../config/connection.ts";
import type { Sealed } from "../platform/vault.ts";
import type { Project } from "../project.ts";
import { actorOf, auditedAs } from "../team/audit/audited-store.ts";
import type { AuditActor } from "../team/audit/event.ts";
import { type Job, newJob, type Progress } from "../work/job.ts";
import { dispatch, flushOutbox, withJobs } from "../work/outbox.ts";
import { holdLane } from "./lane.ts";

export interface WakeTask {
  type: "wake";
  lane: string;
}

/**
 * After a change to a connection, its waiting deliveries are decided afresh: those in its destination's lane, and those
 * in its own lanes of `epoch`.
 */
export interface RevisitTask {
  type: "revisit";
  connectionId: string;
  destinationId: string;
  epoch?: number;
}

/** Deletes the connections of a deleted source or destination, and then that itself. */
export interface DisconnectTask {
  type: "disconnect";
  end: "source" | "destination";
  id: string;
  /** Who the audit log names for each connection that goes. */
  actor?: Sealed<"audit", AuditActor>;
}

const TENANT_CHANGES_KEPT = 20;

export function withStatus(
  project: Project,
  connection: Connection,
  status: ConnectionStatus,
  reason: PauseReason = "manual",
): Connection {
  const paused = status === "paused" ? { reason, at: project.now() } : undefined;
  if (status === connection.status)
    return connection.paused?.reason === reason ? connection : { ...connection, paused };
  const enabledAt = connection.status === "disabled" ? project.now() : connection.enabledAt;
  const next = { ...connection, status, paused, enabledAt, drain: undefined };
  if (status === "disabled") return revisiting(project, { ...next, epoch: next.epoch + 1 }, connection, true);
  if (status === "active") return withDrain(project, next, "in_order");
  // Deliveries that wait in the destination's lane move to the held backlog, so that a resume releases all in arrival
  // order.
  return revisiting(project, next, connection, false);
}

/** The breaker's own resume. Nobody is watching, and the backlog may be a week's, so it must not go one at a time. */
export function healed(project: Project, connection: Connection): Connection {
  const active = withStatus(project, connection, "active");
  return connection.ordering ? active : { ...active, drain: { mode: "gentle", since: project.now() } };
}

/** For an active connection. */
export function withDrain(project: Project, connection: Connection, mode: Drain["mode"]): Connection {
  if (connection.drain?.mode === mode) return connection;
  return wakingHoldLane(project, { ...connection, drain: { mode, since: project.now() } });
}

/** What waited for the old tenant is cancelled, as by a disable. */
export function withTenant(project: Project, connection: Connection, tenant: string | undefined): Connection {
  if (tenant === connection.tenant) return connection;
  const { epoch } = connection;
  const tenantChanges = [...(connection.tenantChanges ?? []), epoch].slice(-TENANT_CHANGES_KEPT);
  const next = revisiting(
    project,
    { ...connection, tenant, tenantChanges, stoppedByTenant: undefined, epoch: epoch + 1 },
    connection,
    true,
  );
  // The breaker's probes are sent by the hold lane, and the new epoch has a new one.
  return next.paused?.reason === "breaker" ? wakingHoldLane(project, next) : next;
}

export function withDestination(project: Project, connection: Connection, destinationId: string): Connection {
  if (destinationId === connection.destinationId) return connection;
  return revisiting(project, { ...connection, destinationId }, connection, false);
}

/** With `destinationId`, only if the connection still goes there. */
export async function deleteConnection(project: Project, id: string, destinationId?: string): Promise<void> {
  await deleteConnectionIf(project, id, (connection) => [undefined, connection.destinationId].includes(destinationId));
}

/** `holds` sees the very connection that is deleted. False if this call did not delete it. */
export async function deleteConnectionIf(
  project: Project,
  id: string,
  holds: (connection: Connection) => boolean,
): Promise<boolean> {
  const deleted = await project.connections.change(id, (connection) =>
    holds(connection) ? revisiting(project, { ...connection, deleted: true }, connection, true) : undefined,
  );
  await dispatch(project, deleted);
  return deleted !== undefined;
}

/** Deletes a source or a destination. Its first connections go before this returns, and a job takes the rest. */
export async function deleteEnd(project: Project, end: "source" | "destination", id: string): Promise<void> {
  const by = await actorOf(project, "connection.delete");
  const job = newJob<DisconnectTask>(project, { type: "disconnect", end, id, actor: by && project.seal("audit", by) });
  const deleted =
    end === "source"
      ? await project.sources.change(id, (source) => withJobs(project, { ...source, deleted: true }, job))
      : await project.destinations.change(id, (destination) =>
          withJobs(project, { ...destination, deleted: true }, job),
        );
  await dispatch(project, deleted);
  await disconnectPage(project, job);
}

/** A step of the job, on behalf of whoever deleted the source or the destination. */
export function continueDisconnecting(project: Project, job: Job<DisconnectTask>): Promise<Progress> {
  const { actor } = job.task;
  return disconnectPage(actor ? auditedAs(project, project.open("audit", actor), ["connection"]) : project, job);
}

async function disconnectPage(project: Project, { task, cursor }: Job<DisconnectTask>): Promise<Progress> {
  const { end, id } = task;
  const { connections } = project;
  const limit = project.runtime.pageSizes.disconnect;
  const page = await (end === "source"
    ? connections.ofSource(id, cursor, limit)
    : connections.ofDestination(id, cursor, limit));
  await Promise.all(page.items.map((each) => deleteConnection(project, each.id, end === "source" ? undefined : id)));
  if (page.next) return { cursor: page.next };
  // Any cursor keeps the job going, and this one comes before every connection.
  if (end === "source" && (await project.catalogue.removeSome(id))) return { cursor: cursor ?? "con_" };

  const store = end === "source" ? project.sources : project.destinations;
  const tombstone = await store.getEvenIfDeleted(id);
  await flushOutbox(project, tombstone);
  if (tombstone) await store.purge(tombstone as never);
  return {};
}

function wakingHoldLane(project: Project, connection: Connection): Connection {
  return withJobs(project, connection, newJob<WakeTask>(project, { type: "wake", lane: holdLane(connection) }));
}

function revisiting(project: Project, next: Connection, before: Connection, isVoided: boolean): Connection {
  const { id: connectionId, destinationId, epoch } = before;
  const job = newJob<RevisitTask>(project, {
    type: "revisit",
    connectionId,
    destinationId,
    epoch: isVoided ? epoch : undefined,
  });
  return withJobs(project, next, job);
}
