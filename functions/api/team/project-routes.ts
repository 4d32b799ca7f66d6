import type { Context } from "hono";
import type { z } from "zod";
import { isId } from "../../core/platform/ids.ts";
import { found, invalid, Refusal } from "../../core/platform/refusal.ts";
import { Project } from "../../core/project.ts";
import { withLock } from "../../core/team/lock-store.ts";
import { comparableName } from "../../core/team/names.ts";
import type { Organisation, ProjectItem } from "../../core/team/organisation-store.ts";
import type { Rights } from "../../core/team/roles.ts";
import { filteredPage, isNamed } from "../http/paging.ts";
import { route, UPDATE } from "../http/route.ts";
import { checkIfMatch, setEtag } from "../http/versions.ts";
import { presentProject } from "./presenter.ts";
import * as Schema from "./schema.ts";

const resource = { wrapper: "project", resource: Schema.Project };

export const projectRoutes = [
  route({
    methods: ["GET"],
    path: "/projects",
    permission: "member",
    summary: "List the projects that you may see",
    query: Schema.ProjectQuery,
    reply: Schema.ProjectList,
    async handle({ organisation, actor, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => organisation.projects(after, limit),
        (project) => (isNamed(query.name, project.name) ? presentProject(project, actor) : undefined),
      );
      return { projects: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/projects",
    permission: "admin",
    summary: "Create a project",
    body: { ...resource, schema: Schema.Named },
    status: 201,
    reply: Schema.ProjectReply,
    async handle({ runtime, organisation, actor, callId, body, c }) {
      const id = runtime.ids.short("prj", callId);
      const create = (): Promise<ProjectItem> => organisation.createProject(body.name, id);
      return reply(c, await withFreeName(organisation, { id, name: body.name }, callId, create), actor);
    },
  }),
  route({
    methods: ["GET"],
    path: "/projects/{id}",
    permission: "member",
    summary: "Read a project",
    reply: Schema.ProjectReply,
    handle: async ({ organisation, actor, id, c }) => reply(c, await organisation.project(id), actor),
  }),
  route({
    methods: UPDATE,
    path: "/projects/{id}",
    permission: "admin",
    versioned: true,
    summary: "Rename a project",
    body: { ...resource, schema: Schema.Renamed },
    reply: Schema.ProjectReply,
    async handle({ organisation, actor, id, callId, body, c }) {
      const project = found(await organisation.project(id), "Project");
      checkIfMatch(c, [project.name]);
      const { name = project.name } = body;
      if (name === project.name) return reply(c, project, actor);
      const renamed = await withFreeName(organisation, { id, name }, callId, () =>
        organisation.changeProject(id, (current) => {
          checkIfMatch(c, [current.name]);
          return { ...current, name };
        }),
      );
      return reply(c, renamed, actor);
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/projects/{id}",
    permission: "admin",
    versioned: true,
    audit: {
      action: "project.delete",
      evidence: ({ organisation, id }) =>
        isId("prj", id) ? [{ key: organisation.key("projects", id), isGone: true }] : [],
    },
    summary: "Delete a project that is empty and is not the last",
    async handle({ runtime, organisation, id, c }) {
      checkIfMatch(c, [found(await organisation.project(id), "Project").name]);
      async function requireEmpty(): Promise<void> {
        const problem = await contentsOf(new Project(runtime, id));
        if (problem) throw new Refusal("validation_failed", `The project still has ${problem}.`);
      }
      // Asked first, so that a refusal disturbs nobody, and again for what was created meanwhile.
      await requireEmpty();
      if (!(await organisation.removeProject(id, requireEmpty))) {
        throw new Refusal("validation_failed", "An organisation needs at least one project.");
      }
    },
  }),
];

function reply(c: Context, project: ProjectItem | undefined, rights: Rights): z.output<typeof Schema.ProjectReply> {
  const shown = found(project && presentProject(project, rights), "Project");
  setEtag(c, [shown.name]);
  return { project: shown };
}

/** Runs `write`, which gives the project this name, unless another project has it. */
function withFreeName<T>(
  organisation: Organisation,
  { id, name }: Pick<ProjectItem, "id" | "name">,
  callId: string,
  write: () => Promise<T>,
): Promise<T> {
  const wanted = comparableName(name);
  if (!wanted) throw invalid("name", "must not be empty");
  return withLock(organisation, `project ${wanted}`, callId, async () => {
    const projects = await organisation.allProjects();
    if (projects.some((other) => other.id !== id && comparableName(other.name) === wanted)) {
      throw invalid("name", "is taken by another project");
    }
    return write();
  });
}

/** History counts, because nothing would prune it once its project was gone. */
async function contentsOf(project: Project): Promise<string | undefined> {
  if (await project.sources.hasAny()) return "sources. Delete them first";
  if (await project.destinations.hasAny()) return "destinations. Delete them first";
  if (await project.tenants.hasAnyDetails()) return "tenants. Erase them first";
  const heads = await Promise.all([project.log.rows({}, 1).next(), project.quarantine.walk({ limit: 1 }).next()]);
  return heads.every(({ done }) => done) ? undefined : "stored requests. It can go once retention has removed them";
}
