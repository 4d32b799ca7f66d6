import type { z } from "zod";
import type { Connection, Route } from "../../core/domain/model.ts";
import { found, invalid } from "../../core/domain/refusal.ts";
import { deleteConnection } from "../../core/flow/connection-changes.ts";
import { isoTime } from "../../core/runtime/clock.ts";
import type { Project } from "../../core/store/project.ts";
import type { Page } from "../../core/store/table.ts";
import type { ProjectRole } from "../access.ts";
import { createConnection, resetHealth, updateConnection } from "../connection-writes.ts";
import { masked, urlFor } from "../masking.ts";
import { filteredPage, isNamed } from "../paging.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/connections.ts";

type Query = z.output<typeof Schema.ConnectionQuery>;

const resource = { wrapper: "connection", resource: Schema.Connection };

export const connectionRoutes = [
  route({
    methods: ["GET"],
    path: "/connections",
    permission: "viewer",
    summary: "List connections",
    query: Schema.ConnectionQuery,
    reply: Schema.ConnectionList,
    async handle({ project, role, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => candidates(project, query, after, limit),
        async (connection) => {
          const whole = isWanted(query, connection) && (await project.route(connection.id));
          return whole ? present(project, role, whole) : undefined;
        },
      );
      return { connections: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/connections",
    permission: "editor",
    summary: "Connect a source to a destination",
    body: { ...resource, schema: Schema.ConnectionCreate },
    status: 201,
    reply: Schema.ConnectionReply,
    async handle({ project, role, body }) {
      const source = found(await project.sources.get(body.source_id), "source_id: source");
      const destination = found(await project.destinations.get(body.destination_id), "destination_id: destination");
      if (destination.listener) throw invalid("destination_id", "is a listener, which has its one connection already");
      return { connection: await present(project, role, await createConnection(project, source, destination, body)) };
    },
  }),
  route({
    methods: ["GET"],
    path: "/connections/{id}",
    permission: "viewer",
    summary: "Read a connection",
    reply: Schema.ConnectionReply,
    async handle({ project, role, id }) {
      return { connection: await present(project, role, found(await project.route(id), "Connection")) };
    },
  }),
  route({
    methods: UPDATE,
    path: "/connections/{id}",
    permission: "editor",
    summary: "Change, pause, resume, disable or move a connection",
    body: { ...resource, schema: Schema.ConnectionUpdate },
    reply: Schema.ConnectionReply,
    async handle({ project, role, id, body }) {
      const changed = await updateConnection(project, found(await project.route(id), "Connection"), body);
      return { connection: await present(project, role, changed) };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/connections/{id}",
    permission: "editor",
    summary: "Delete a connection and cancel its unfinished deliveries",
    async handle({ project, id }) {
      await deleteConnection(project, found(await project.route(id), "Connection").connection.id);
    },
  }),
  route({
    methods: ["POST"],
    path: "/connections/{id}/activation",
    permission: "editor",
    summary: "Make a connection active and reset its failure count",
    reply: Schema.ConnectionReply,
    async handle({ project, role, id }) {
      const current = found(await project.route(id), "Connection");
      await resetHealth(project, id);
      return {
        connection: await present(project, role, await updateConnection(project, current, { status: "active" })),
      };
    },
  }),
];

async function candidates(
  { connections }: Project,
  { source_id: sourceId, tenant }: Query,
  after: string | undefined,
  limit: number,
): Promise<Page<Connection>> {
  if (sourceId === undefined) return connections.page(after, limit);
  if (tenant !== undefined) return connections.subscribers(sourceId, tenant, after, limit);
  return connections.ofSource(sourceId, after, limit);
}

function isWanted(query: Query, connection: Connection): boolean {
  return (
    isNamed(query.name, connection.name) &&
    [undefined, connection.destinationId].includes(query.destination_id) &&
    [undefined, connection.tenant].includes(query.tenant)
  );
}

async function present(
  project: Project,
  role: ProjectRole,
  { connection, source, destination }: Route,
): Promise<z.output<typeof Schema.Connection>> {
  const { rule, retryPolicy, transformation } = connection;
  const health = await project.health.get(connection.id);
  const refetch = connection.refetch && project.open(connection.refetch);
  const map = (pairs: [string, string][]): Record<string, string> | undefined =>
    pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  return {
    id: connection.id,
    name: connection.name ?? null,
    source_id: source.id,
    source_name: source.name,
    destination_id: destination.id,
    destination_name: destination.name,
    status: connection.status,
    paused_reason: connection.paused?.reason ?? null,
    consecutive_failures: health?.failures ?? 0,
    unhealthy_since: health?.unhealthySince === undefined ? null : isoTime(health.unhealthySince),
    routing_rule: rule
      ? { path: rule.path, http_method: rule.method, headers: map(rule.headers), body: map(rule.body) }
      : null,
    retry_policy: retryPolicy
      ? { strategy: retryPolicy.strategy, interval: retryPolicy.interval, max_attempts: retryPolicy.maxAttempts }
      : null,
    transformation: transformation && role !== "viewer" ? project.open(transformation) : null,
    has_transformation: transformation !== undefined,
    ordering: connection.ordering ?? null,
    event_types: connection.eventTypes ?? null,
    tenant: connection.tenant ?? null,
    refetch: refetch ? { url: urlFor(role, refetch.url), headers: masked(refetch.headers) } : null,
    reply_source_id: connection.replySourceId ?? null,
    listener: connection.pulled === true,
    created_at: isoTime(connection.createdAt),
    updated_at: isoTime(connection.updatedAt),
  };
}
