import type { Context } from "hono";
import type { z } from "zod";
import type { Source } from "../../core/config/source.ts";
import { deleteEnd } from "../../core/deliveries/connection-changes.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { createInProject } from "../http/creation.ts";
import { filteredPage, isNamed, mentions, pagesOf } from "../http/paging.ts";
import { changesIn } from "../http/patch.ts";
import { route, UPDATE } from "../http/route.ts";
import { checkIfMatch, setEtag, versionOf } from "../http/versions.ts";
import { draftSource, updateSource } from "./commands.ts";
import { presentSource } from "./presenter.ts";
import { rotateToken } from "./rotation.ts";
import * as Schema from "./schema.ts";

const resource = { wrapper: "source", resource: Schema.Source };

export const sourceRoutes = [
  route({
    methods: ["GET"],
    path: "/sources",
    permission: "viewer",
    summary: "List sources",
    query: Schema.SourceQuery,
    reply: Schema.SourceList,
    async handle({ project, role, query }) {
      const { items, next_cursor } = await filteredPage(query, pagesOf(project.sources, query.ids), (source) =>
        isNamed(query.name, source.name) && mentions(query.q, source.name)
          ? presentSource(project, role, source)
          : undefined,
      );
      return { sources: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/sources",
    permission: "editor",
    summary: "Create a source",
    body: { ...resource, schema: Schema.SourceCreate },
    status: 201,
    reply: Schema.SourceReply,
    async handle({ organisation, project, role, callId, body, c }) {
      const source = await createInProject(organisation, project.sources, draftSource(project, body, callId));
      return reply(c, project, role, source);
    },
  }),
  route({
    methods: ["GET"],
    path: "/sources/{id}",
    permission: "viewer",
    summary: "Read a source",
    reply: Schema.SourceReply,
    handle: async ({ project, role, id, c }) => reply(c, project, role, await project.sources.get(id)),
  }),
  route({
    methods: UPDATE,
    path: "/sources/{id}",
    permission: "editor",
    versioned: true,
    summary: "Change a source",
    body: { ...resource, schema: Schema.SourceUpdate },
    reply: Schema.SourceReply,
    async handle({ project, role, id, body, c }) {
      const changed = await updateSource(project, id, (current) => {
        checkIfMatch(c, versionOf(current));
        const changes = changesIn(body, presentSource(project, role, current));
        const fixed = ["token", "url"].find((name) => changes && name in changes);
        if (fixed) throw invalid(fixed, "cannot be set; POST /sources/:id/token/rotation gives the source a new URL");
        return changes;
      });
      return reply(c, project, role, changed ?? (await project.sources.get(id)));
    },
  }),
  route({
    methods: ["POST"],
    path: "/sources/{id}/token/rotation",
    permission: "editor",
    versioned: true,
    summary: "Give a source a new ingest URL",
    body: { schema: Schema.TokenRotation },
    reply: Schema.SourceReply,
    async handle({ project, role, id, callId, body, c }) {
      const check = (current: Source): void => checkIfMatch(c, versionOf(current));
      return reply(c, project, role, await rotateToken(project, id, body.grace_seconds, callId, check));
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/sources/{id}",
    permission: "editor",
    versioned: true,
    audit: { changes: ["source", "connection"] },
    summary: "Delete a source and its connections",
    async handle({ project, id, c }) {
      checkIfMatch(c, versionOf(found(await project.sources.get(id), "Source")));
      await deleteEnd(project, "source", id);
    },
  }),
];

function reply(
  c: Context,
  project: Project,
  role: ProjectRole,
  stored: Source | undefined,
): z.output<typeof Schema.SourceReply> {
  const source = found(stored, "Source");
  setEtag(c, versionOf(source));
  return { source: presentSource(project, role, source) };
}
