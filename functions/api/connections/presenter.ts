/** A connection as the API shows it. */

import type { z } from "zod";
import type { Connection, Route } from "../../core/config/connection.ts";
import type { Health } from "../../core/deliveries/health-store.ts";
import { holdLane } from "../../core/deliveries/lane.ts";
import { writtenRule } from "../../core/events/rules/stored.ts";
import { envOf } from "../../core/payload/env-mask.ts";
import { isoTime } from "../../core/platform/clock.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { presentManagement } from "../configuration/management.ts";
import { masked, urlFor } from "../http/masking.ts";
import { timeOrNull } from "../http/times.ts";
import { presentRetryPolicy } from "./retry-policy.ts";
import type * as Schema from "./schema.ts";

type Settings = Pick<z.output<typeof Schema.Connection>, Exclude<keyof typeof Schema.ConnectionCreate.shape, "key">>;

export async function presentConnection(
  project: Project,
  role: ProjectRole,
  { connection, source, destination }: Route,
): Promise<z.output<typeof Schema.Connection>> {
  const [health, draining] = await Promise.all([project.health.get(connection.id), drainOf(project, connection)]);
  return {
    id: connection.id,
    ...presentManagement(connection),
    ...presentSettings(project, role, connection),
    source_name: source.name,
    destination_name: destination.name,
    paused_reason: connection.paused?.reason ?? null,
    draining,
    ...presentHealth(health),
    has_transformation: connection.transformation !== undefined,
    listener: connection.pulled === true,
    created_at: isoTime(connection.createdAt),
    updated_at: isoTime(connection.updatedAt),
  };
}

export function presentHealth(
  health: Health | undefined,
): Pick<z.output<typeof Schema.Connection>, "consecutive_failures" | "unhealthy_since"> {
  return { consecutive_failures: health?.failures ?? 0, unhealthy_since: timeOrNull(health?.unhealthySince) };
}

export function presentSettings(project: Project, role: ProjectRole, connection: Connection): Settings {
  const { rule, retryPolicy, transformation } = connection;
  const refetch = connection.refetch && project.open("refetch", connection.refetch);
  const env = envOf(project, connection);
  return {
    name: connection.name ?? null,
    source_id: connection.sourceId,
    destination_id: connection.destinationId,
    status: connection.status,
    routing_rule: rule ? writtenRule(rule) : null,
    retry_policy: presentRetryPolicy(retryPolicy),
    transformation: transformation && role !== "viewer" ? project.open("transform", transformation) : null,
    transformation_env: env ? masked(env) : null,
    ordering: connection.ordering ?? null,
    event_types: connection.eventTypes ?? null,
    tenant: connection.tenant ?? null,
    refetch: refetch ? { url: urlFor(role, refetch.url), headers: masked(refetch.headers) } : null,
    reply_source_id: connection.replySourceId ?? null,
  };
}

async function drainOf(project: Project, connection: Connection): Promise<"in_order" | "parallel" | null> {
  const { drain } = connection;
  if (!drain || (await project.lanes.entries(holdLane(connection), 1)).length === 0) return null;
  return drain.mode === "in_order" ? "in_order" : "parallel";
}
