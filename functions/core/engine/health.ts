/**
 * Connection health and the breaker. These writes are not conditional on the delivery's lease, and the outcome of a
 * stalled worker is old news, so each step first asks whether the lease is still held.
 */

import { type AlertData, type AlertTask, type AlertType, connectionAlert } from "../alerts/alert.ts";
import type { Connection, Route } from "../config/connection.ts";
import { isFinalStatus } from "../config/retry-policy.ts";
import { healed, withStatus } from "../deliveries/connection-changes.ts";
import { isInHoldLane } from "../deliveries/delivery.ts";
import { UNHEALTHY_AFTER } from "../deliveries/health-store.ts";
import { HOUR, isoTime } from "../platform/clock.ts";
import { bestEffort, reportFault } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { auditedAs } from "../team/audit/audited-store.ts";
import type { AuditActor } from "../team/audit/event.ts";
import type { Job } from "../work/job.ts";
import type { Lease } from "../work/lease.ts";
import { dispatch, withJobs } from "../work/outbox.ts";
import { type Outcome, refusalOf } from "./conclude.ts";
import type { Subject } from "./subject.ts";

export const BREAKER = { failures: 10, span: HOUR };

const THE_BREAKER: AuditActor = { type: "system", id: "breaker", name: "Breaker" };
const THE_RECEIVER: AuditActor = { type: "system", id: "gone", name: "Receiver (410 Gone)" };

/** Gives true if the receiver is gone, and its connection is paused. A fault here must not cost the outcome. */
export async function recordHealth(
  project: Project,
  subject: Subject,
  outcome: Outcome,
  lease: Lease,
): Promise<boolean> {
  const { failure } = outcome.details;
  // It says something of the event, and nothing of the destination.
  if (failure?.code === "too_large") return false;
  try {
    if (failure) return await recordFailure(project, subject, refusalOf(outcome), lease);
    await recordSuccess(project, subject.route, lease);
  } catch (error) {
    reportFault(project.runtime, error);
  }
  return false;
}

async function recordFailure(
  project: Project,
  { route, delivery }: Subject,
  status: number | undefined,
  lease: Lease,
): Promise<boolean> {
  if (!(await lease.confirm())) return false;
  const { id, drain, retryPolicy } = route.connection;
  const { failures, firstFailureAt, unhealthySince } = await project.health.countFailure(id);
  const now = project.now();
  const data = { consecutive_failures: failures, unhealthy_since: isoTime(unhealthySince ?? now) };
  const alertOf = (type: AlertType, more?: AlertData): Promise<Job> =>
    healthAlert(project, type, route, { ...data, ...more });

  if (failures >= UNHEALTHY_AFTER && unhealthySince === undefined && (await lease.confirm())) {
    const alert = await alertOf("connection.unhealthy");
    await dispatch(project, await project.health.markUnhealthy(id, now, alert));
  }
  // Only a subscriber can unsubscribe. From a team's own receiver, a 410 is a failure like any other.
  if (status === 410 && route.source.eventTypes) {
    return pauseAsGone(project, route, await alertOf("connection.suspended", { paused_reason: "gone" }), lease);
  }

  // In an hour, a drain would spend an attempt of every held delivery on a receiver that has fallen over again.
  const hasRelapsed = drain?.mode === "gentle" && isInHoldLane(delivery) && !isFinalStatus(retryPolicy, status);
  const trips = failures >= BREAKER.failures && (hasRelapsed || now - (firstFailureAt ?? now) >= BREAKER.span);
  if (!trips || route.connection.status !== "active") return false;
  const alert = await alertOf("connection.suspended", { paused_reason: "breaker" });
  const paused = await auditedAs(project, THE_BREAKER).connections.change(id, async (connection) =>
    connection.status === "active" && (await lease.confirm())
      ? withJobs(project, withStatus(project, connection, "paused", "breaker"), alert)
      : undefined,
  );
  await announcePause(project, paused, alert);
  // A success that came just before the pause was written had nothing to lift.
  if (paused && !(await project.health.get(id))?.failures) await liftBreaker(project, id, async () => true);
  return false;
}

async function pauseAsGone(project: Project, route: Route, alert: Job, lease: Lease): Promise<boolean> {
  const { id } = route.connection;
  let isPaused = false;
  const paused = await auditedAs(project, THE_RECEIVER).connections.change(id, async (connection) => {
    // A connection that has moved meanwhile leads to a receiver that has said nothing.
    isPaused =
      connection.destinationId === route.destination.id && connection.status !== "disabled" && (await lease.confirm());
    if (!isPaused || (connection.paused && connection.paused.reason !== "breaker")) return undefined;
    await Promise.all([project.watchlist.add(id), project.health.markAlerted(id)]);
    return withJobs(project, withStatus(project, connection, "paused", "gone"), alert);
  });
  await announcePause(project, paused, alert);
  return isPaused;
}

/** Does nothing if the pause was not written. */
async function announcePause(project: Project, paused: Connection | undefined, alert: Job): Promise<void> {
  if (!paused) return;
  await dispatch(project, paused);
  await bestEffort(project.runtime, project.health.noteAlert(paused.id, alert.id));
}

/** It names the alert before it, or "recovered" could arrive ahead of a "failing" that is still being retried. */
async function healthAlert(project: Project, type: AlertType, route: Route, data?: AlertData): Promise<Job<AlertTask>> {
  const follows = (await project.health.get(route.connection.id))?.lastAlertId;
  const job = connectionAlert(project, type, route, data);
  return { ...job, task: { ...job.task, follows } };
}

/** While all is well, this writes nothing. */
async function recordSuccess(project: Project, route: Route, lease: Lease): Promise<void> {
  const { id, paused } = route.connection;
  const health = await project.health.get(id);
  // A request that was under way when another got the 410 is no recovery.
  if (health?.alerted && (await project.connections.get(id))?.paused?.reason === "gone") return;
  if (!(await lease.confirm())) return;
  if ((health?.failures || health?.alerted) && !(await project.health.reset(id))) {
    const alert = await healthAlert(project, "connection.recovered", route);
    await dispatch(project, await project.health.markRecovered(id, alert));
  }

  // The breaker may also have tripped while this attempt was under way.
  if (paused?.reason !== "breaker" && (health?.failures ?? 0) < UNHEALTHY_AFTER) return;
  await liftBreaker(project, id, () => lease.confirm());
}

async function liftBreaker(project: Project, id: string, isCurrent: () => Promise<boolean>): Promise<void> {
  const resumed = await auditedAs(project, THE_BREAKER).connections.change(id, async (connection) =>
    connection.paused?.reason === "breaker" && (await isCurrent()) ? healed(project, connection) : undefined,
  );
  await dispatch(project, resumed);
}
