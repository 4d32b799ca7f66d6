import type { Route } from "../config/connection.ts";
import type { Scope } from "../platform/scope.ts";
import { type Job, newJob } from "../work/job.ts";

export type AlertType =
  | "connection.unhealthy"
  | "connection.recovered"
  | "connection.suspended"
  | "connection.holding"
  | "delivery.dead"
  | "webhook.quarantined"
  | "test";

export type AlertData = Record<string, string | number | null>;

/** One change worth telling people about. It belongs to the project where it happened. */
export interface Alert {
  id: string;
  type: AlertType;
  occurredAt: number;
  data: AlertData;
}

export interface AlertTask {
  type: "alert";
  alert: Alert;
  /** The id of the previous alert about the same connection's health. Each receiver gets that one first. */
  follows?: string;
}

/** Gives the job that announces it, which has the alert's id. */
export function newAlert(scope: Scope, type: AlertType, data: AlertData, position?: string): Job<AlertTask> {
  const id = scope.runtime.ids.log("alr", position);
  return newJob(scope, { type: "alert", alert: { id, type, occurredAt: scope.now(), data } }, id);
}

export function connectionAlert(
  project: Scope,
  type: AlertType,
  route: Route,
  more: AlertData = {},
  position?: string,
): Job<AlertTask> {
  const data = {
    source: route.source.name,
    destination: route.destination.name,
    ...more,
    connection_id: route.connection.id,
    tenant: route.connection.tenant ?? null,
  };
  return newAlert(project, type, data, position);
}
