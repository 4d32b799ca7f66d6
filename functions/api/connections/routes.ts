import type { z } from "zod";
import type { Connection, Route } from "../../core/config/connection.ts";
import { deleteConnection } from "../../core/deliveries/connection-changes.ts";
import { isFailing, troubledConnections } from "../../core/deliveries/troubled.ts";
import { backlogOf } from "../../core/history/backlog.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import type { Page } from "../../core/platform/table.ts";
import type { Project } from "../../core/project.ts";
import { filteredPage, isNamed, mentions, pagesOf } from "../http/paging.ts";
import { changesIn } from "../http/patch.ts";
import { type Call, route, UPDATE } from "../http/route.ts";
import { timeOrNull } from "../http/times.ts";
import { checkIfMatch, setEtag, versionOf } from "../http/versions.ts";
import { createConnection, resetHealth, updateConnection } from "./commands.ts";
import type { Given } from "./input.ts";
import { presentConnection } from "./presenter.ts";
import * as Schema from "./schema.ts";

type Query = z.output<typeof Schema.ConnectionQuery>;
type Reply = z.output<typeof Schema.ConnectionReply>;
type AnyCall = Pick<Call<"viewer">, "project" | "role" | "id" | "c">;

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
          const whole = (await isWanted(project, query, connection)) && (await project.routeOf(connection));
          const isFound =
            whole && mentions(query.q, connection.name, connection.tenant, whole.source.name, whole.destination.name);
          return isFound ? presentConnection(project, role, whole) : undefined;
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
    async handle(call) {
      const { project, callId, body } = call;
      const source = found(await project.sources.get(body.source_id), "source_id: source");
      const destination = found(await project.destinations.get(body.destination_id), "destination_id: destination");
      if (destination.listener) throw invalid("destination_id", "is a listener, which has its one connection already");
      return reply(call, await createConnection(project, source, destination, body, callId));
    },
  }),
  route({
    methods: ["GET"],
    path: "/connections/{id}",
    permission: "viewer",
    summary: "Read a connection",
    reply: Schema.ConnectionReply,
    handle: async (call) => reply(call, await find(call)),
  }),
  route({
    methods: UPDATE,
    path: "/connections/{id}",
    permission: "editor",
    versioned: true,
    summary: "Change, pause, resume, disable or move a connection",
    body: { ...resource, schema: Schema.ConnectionUpdate },
    reply: Schema.ConnectionReply,
    async handle(call) {
      const current = await find(call);
      const changes = changesIn(call.body, await presentConnection(call.project, call.role, current));
      if (changes) return update(call, current, changes);
      // This may be the repeat of a call that died after its change, and before it told the caches.
      await call.project.cache.raiseVersion();
      return reply(call, current);
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/connections/{id}",
    permission: "editor",
    versioned: true,
    summary: "Delete a connection and cancel its unfinished deliveries",
    handle: async (call) => deleteConnection(call.project, (await find(call)).connection.id),
  }),
  route({
    methods: ["POST"],
    path: "/connections/{id}/activation",
    permission: "editor",
    versioned: true,
    summary: "Make a connection active, reset its failure count, and choose how its backlog drains",
    body: { schema: Schema.Activation },
    reply: Schema.ConnectionReply,
    async handle(call) {
      const current = await find(call);
      await resetHealth(call.project, call.id);
      return update(call, current, { ...call.body, status: "active" });
    },
  }),
  route({
    methods: ["POST"],
    path: "/connections/{id}/pause",
    permission: "editor",
    versioned: true,
    summary: "Pause a connection until a person resumes it, also if the breaker had paused it",
    reply: Schema.ConnectionReply,
    handle: async (call) => update(call, await find(call), { status: "paused" }),
  }),
  route({
    methods: ["GET"],
    path: "/connections/{id}/backlog",
    permission: "viewer",
    summary: "Count a connection's unfinished deliveries",
    reply: Schema.BacklogReply,
    async handle(call) {
      const { count, oldestAt, truncated } = await backlogOf(call.project, (await find(call)).connection);
      return { backlog: { count, oldest_at: timeOrNull(oldestAt), truncated } };
    },
  }),
];

/** The connection that the path names, unless `If-Match` names an older version of it. */
async function find({ project, id, c }: AnyCall): Promise<Route> {
  const current = found(await project.route(id), "Connection");
  checkIfMatch(c, versionOf(current.connection));
  return current;
}

async function update(call: AnyCall, current: Route, changes: Given): Promise<Reply> {
  const check = (replaced: Connection): void => checkIfMatch(call.c, versionOf(replaced));
  return reply(call, await updateConnection(call.project, current, changes, check));
}

async function reply({ project, role, c }: AnyCall, whole: Route): Promise<Reply> {
  setEtag(c, versionOf(whole.connection));
  return { connection: await presentConnection(project, role, whole) };
}

/** Reads the shortest list that holds all that the query can match. */
async function candidates(
  project: Project,
  query: Query,
  after: string | undefined,
  limit: number,
): Promise<Page<Connection>> {
  const { connections } = project;
  const { ids, source_id: sourceId, destination_id: destinationId, tenant } = query;
  if (ids) return pagesOf(connections, ids)(after, limit);
  if (query.health || query.status === "paused") return troubledConnections(project, after, limit);
  if (destinationId) return pagesOf(connections, await connections.idsOfDestination(destinationId))(after, limit);
  if (sourceId === undefined) return connections.page(after, limit);
  if (tenant !== undefined) return connections.subscribers(sourceId, tenant, after, limit);
  return connections.ofSource(sourceId, after, limit);
}

async function isWanted(project: Project, query: Query, connection: Connection): Promise<boolean> {
  return (
    isNamed(query.name, connection.name) &&
    [undefined, connection.sourceId].includes(query.source_id) &&
    [undefined, connection.destinationId].includes(query.destination_id) &&
    [undefined, connection.tenant].includes(query.tenant) &&
    [undefined, connection.status].includes(query.status) &&
    (!query.health || isFailing(connection, await project.health.get(connection.id)))
  );
}
