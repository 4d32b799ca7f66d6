/** A stored body as the gateway reads it: inflated, decoded, and with its fields. */
import type { z } from "zod";
import type { EventItem } from "../../core/events/store.ts";
import { BodyView } from "../../core/message/body-view.ts";
import type { RequestHead } from "../../core/message/request.ts";
import { maskSecrets, maskTokens } from "../../core/message/token-mask.ts";
import { unpackJson } from "../../core/platform/packing.ts";
import { found } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { bodyFor } from "../events/presenter.ts";
import { route } from "../http/route.ts";
import * as Schema from "./schema.ts";

/** Both texts together then fit in a reply, however they are escaped. */
export const MAX_CHARACTERS = 300_000;

export const bodyRoutes = [
  route({
    methods: ["GET"],
    path: "/events/{id}/view",
    permission: "viewer",
    summary: "Read an event's body decoded, with its fields",
    reply: Schema.BodyViewReply,
    handle: async ({ project, role, id }) => presentView(role, project, found(await project.events.get(id), "Event")),
  }),
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks/{id}/view",
    permission: "viewer",
    summary: "Read a refused request's body decoded, with its fields",
    reply: Schema.BodyViewReply,
    handle: async ({ project, role, id }) =>
      presentView(role, project, found(await project.quarantine.get(id), "Quarantined webhook")),
  }),
];

async function presentView(
  role: ProjectRole,
  project: Project,
  item: Pick<EventItem, "body" | "packing" | "secrets" | "head">,
): Promise<z.output<typeof Schema.BodyViewReply>> {
  const view = new BodyView(await bodyFor(role, project, item), unpackJson<RequestHead>(item.head).headers, "auto");
  const text = view.content.includes(0) ? undefined : view.text;
  let fields = view.whyNoFields ? undefined : view.fields?.compact;
  // Undoing escapes can spell out a token or a secret that the masking of the bytes did not see.
  if (fields && role === "viewer") fields = maskSecrets(project.events.secretsIn(item), maskTokens(project.id, fields));
  const isLong = (each = ""): boolean => each.length > MAX_CHARACTERS;
  return {
    view: {
      format: fields ? (view.format ?? null) : null,
      fields: isLong(fields) ? null : (fields ?? null),
      problem: view.whyNoFields ?? null,
      text: text?.slice(0, MAX_CHARACTERS).toWellFormed() ?? null,
      truncated: isLong(text) || isLong(fields),
    },
  };
}
