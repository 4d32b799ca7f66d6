import { found, Refusal } from "../../core/domain/refusal.ts";
import { Project } from "../../core/store/project.ts";
import { filteredPage, isNamed } from "../paging.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/teams.ts";
import { presentProject } from "../team-views.ts";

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
    async handle({ organisation, actor, body }) {
      return { project: found(presentProject(await organisation.createProject(body.name), actor), "Project") };
    },
  }),
  route({
    methods: ["GET"],
    path: "/projects/{id}",
    permission: "member",
    summary: "Read a project",
    reply: Schema.ProjectReply,
    async handle({ organisation, actor, id }) {
      const project = await organisation.project(id);
      return { project: found(project && presentProject(project, actor), "Project") };
    },
  }),
  route({
    methods: UPDATE,
    path: "/projects/{id}",
    permission: "admin",
    summary: "Rename a project",
    body: { ...resource, schema: Schema.Renamed },
    reply: Schema.ProjectReply,
    async handle({ organisation, actor, id, body }) {
      const project = await (body.name ? organisation.renameProject(id, body.name) : organisation.project(id));
      return { project: found(project && presentProject(project, actor), "Project") };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/projects/{id}",
    permission: "admin",
    summary: "Delete a project that is empty and is not the last",
    async handle({ runtime, organisation, id }) {
      found(await organisation.project(id), "Project");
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

/** History counts, because nothing would prune it once its project was gone. */
async function contentsOf(project: Project): Promise<string | undefined> {
  if (await hasAny(project.sources)) return "sources. Delete them first";
  if (await hasAny(project.destinations)) return "destinations. Delete them first";
  const heads = await Promise.all([project.events.walk({}).next(), project.quarantine.walk({ limit: 1 }).next()]);
  return heads.every(({ done }) => done) ? undefined : "stored requests. It can go once retention has removed them";
}

/** A page can be empty and not the last, when all that it points at was deleted a moment ago. */
async function hasAny(store: Project["sources" | "destinations"], after?: string): Promise<boolean> {
  const { items, next } = await store.page(after, 100);
  return items.length > 0 || (next !== undefined && hasAny(store, next));
}
