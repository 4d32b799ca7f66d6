import type { Context } from "hono";
import { z } from "zod";
import type { CatalogueEntry } from "../../core/config/catalogue-store.ts";
import { fromSegment } from "../../core/message/path-segment.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { fieldAsSent } from "../http/as-sent.ts";
import { validate } from "../http/input.ts";
import { patched } from "../http/patch.ts";
import { route, UPDATE } from "../http/route.ts";
import { EventType } from "../http/schema.ts";
import { checkIfMatch, setEtag, type Version } from "../http/versions.ts";
import { updateSource } from "../sources/commands.ts";
import { SourceUpdate } from "../sources/schema.ts";
import { checkedJson } from "./input.ts";
import { eventTypePage } from "./listing.ts";
import { presentEventType, withEveryDigit } from "./presenter.ts";
import * as Schema from "./schema.ts";

const WRAPPER = "event_type";

export const catalogueRoutes = [
  route({
    methods: ["GET"],
    path: "/sources/{id}/event_types",
    permission: "viewer",
    summary: "List an application's event types by name, with their descriptions",
    query: Schema.EventTypeQuery,
    reply: Schema.EventTypeList,
    async handle({ project, id, query }) {
      const names = found(await project.sources.get(id), "Source").eventTypes?.toSorted() ?? [];
      const rest = names
        .filter((name) => name > (query.cursor ?? ""))
        .map((name) => ({ id: name, sourceId: id, name }));
      const { items, next_cursor } = await eventTypePage(project, rest, query, (entry) => entry);
      return { event_types: items, next_cursor };
    },
  }),
  route({
    methods: ["GET"],
    path: "/sources/{id}/event_types/{name}",
    permission: "viewer",
    summary: "Read an event type",
    reply: Schema.EventTypeReply,
    async handle({ project, id, c }) {
      const name = await listedName(project, id, c);
      return reply(c, name, await project.catalogue.get(id, name));
    },
  }),
  route({
    methods: UPDATE,
    path: "/sources/{id}/event_types/{name}",
    permission: "editor",
    versioned: true,
    summary: "Describe an event type, and add it to the source's list if it is new",
    body: { schema: Schema.EventTypeInput, wrapper: WRAPPER, resource: Schema.EventTypeEntry },
    reply: Schema.EventTypeReply,
    async handle({ project, id, body, text, c }) {
      const { eventTypes } = found(await project.sources.get(id), "Source");
      if (!eventTypes)
        throw invalid("event_types", "belong to an application's source, and this one receives webhooks");
      const { name } = validate(z.object({ name: EventType }), { name: nameIn(c) });
      const [schema, example] = [jsonIn(text, "schema"), jsonIn(text, "example")];
      if (!eventTypes.includes(name)) {
        checkIfMatch(c, versionOfEntry({}));
        await changeList(project, id, (names) => [...new Set([...names, name])]);
      }
      const entry = await project.catalogue.change(id, name, (current) => {
        checkIfMatch(c, versionOfEntry(current));
        return {
          description: patched(body.description, current.description) || undefined,
          schema: replaced(current.schema, schema),
          example: replaced(current.example, example),
        };
      });
      return reply(c, name, entry);
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/sources/{id}/event_types/{name}",
    permission: "editor",
    versioned: true,
    summary: "Remove an event type from the source's list, with its description",
    async handle({ project, id, c }) {
      const name = await listedName(project, id, c);
      checkIfMatch(c, versionOfEntry(await project.catalogue.get(id, name)));
      await changeList(project, id, (names) => names.filter((each) => each !== name));
    },
  }),
];

function nameIn(c: Context): string {
  return found(fromSegment(c.req.param("name") ?? ""), "Event type").trim();
}

async function listedName(project: Project, sourceId: string, c: Context): Promise<string> {
  const { eventTypes } = found(await project.sources.get(sourceId), "Source");
  const name = nameIn(c);
  return found(eventTypes?.includes(name) ? name : undefined, "Event type");
}

async function changeList(project: Project, sourceId: string, change: (names: string[]) => string[]): Promise<void> {
  const changed = await updateSource(project, sourceId, ({ eventTypes = [] }) =>
    validate(SourceUpdate, { event_types: change(eventTypes) }),
  );
  found(changed, "Source");
}

/** Compact JSON. Null clears the field, and undefined keeps it. */
function jsonIn(text: string, field: string): string | null | undefined {
  return checkedJson(field, fieldAsSent(text, WRAPPER, field)?.compact);
}

/** A reply lists keys that are numbers first. Sending it back must not reorder what is stored. */
function replaced(current: string | undefined, given: string | null | undefined): string | undefined {
  return given === JSON.stringify(withEveryDigit(current)) ? current : patched(given, current);
}

function versionOfEntry({ description, schema, example }: CatalogueEntry): Version {
  return [description, schema, example];
}

function reply(c: Context, name: string, entry: CatalogueEntry): z.output<typeof Schema.EventTypeReply> {
  setEtag(c, versionOfEntry(entry));
  return { event_type: presentEventType(name, entry) };
}
