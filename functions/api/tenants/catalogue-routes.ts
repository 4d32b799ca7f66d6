import type { Source } from "../../core/config/source.ts";
import type { Project } from "../../core/project.ts";
import { eventTypePage } from "../catalogue/listing.ts";
import { spend } from "./quotas.ts";
import { tenantRoute } from "./route.ts";
import * as Schema from "./schema.ts";

export const tenantCatalogueRoutes = [
  tenantRoute({
    methods: ["GET"],
    path: "/event_types",
    permission: "viewer",
    portal: "read",
    summary: "List the event types that an endpoint can take",
    query: Schema.EventTypeQuery,
    reply: Schema.EventTypeList,
    async handle(call) {
      const { project } = call.scope;
      const { query } = call;
      if (query.q) await spend(call, call.c, "searches");
      const sources = await applicationSources(project);
      // The cursor is the number of types that earlier pages have covered.
      const rest = sources
        .flatMap(({ id, eventTypes = [] }) => eventTypes.map((name) => ({ sourceId: id, name })))
        .filter(({ sourceId, name }) => sourceId === (query.source_id ?? sourceId) && name === (query.name ?? name))
        .map((type, index) => ({ ...type, id: String(index + 1) }))
        .slice(query.cursor);
      const page = await eventTypePage(project, rest, query, (entry, source_id) => ({ ...entry, source_id }));
      return {
        event_types: page.items,
        sources: sources.map(({ id, name, eventTypes = [] }) => ({ id, name, event_types: eventTypes })),
        next_cursor: page.next_cursor,
      };
    },
  }),
];

/** Oldest first. Not from the cache, because creating a source does not raise the configuration's version. */
export async function applicationSources(project: Project): Promise<Source[]> {
  return (await Array.fromAsync(project.sources.all())).filter(takesEndpoints);
}

/** A source that is retiring accepts no more events, so a new endpoint on it would never get one. */
export function takesEndpoints({ eventTypes, retiredAt }: Source): boolean {
  return eventTypes !== undefined && retiredAt === undefined;
}
