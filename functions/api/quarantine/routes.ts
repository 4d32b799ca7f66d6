import type { z } from "zod";
import { loadForRelease, originalOf, recheck, releasedAs, releaseIdentity } from "../../core/admission/release.ts";
import { type QuarantineItem, quarantinedOf } from "../../core/events/quarantine-store.ts";
import { matchesRequest, searchQuarantine } from "../../core/history/search-quarantine.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { isId } from "../../core/platform/ids.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { StoredNotes } from "../../core/work/note-store.ts";
import type { ProjectRole } from "../auth/access.ts";
import { filterOf } from "../events/filter.ts";
import { searchedTo, toRecheck } from "../events/following.ts";
import {
  bodyFor,
  download,
  findEvent,
  presentBody,
  presentEvent,
  presentRequest,
  previewFor,
} from "../events/presenter.ts";
import { EventReply } from "../events/schema.ts";
import { route } from "../http/route.ts";
import { startOrCount } from "../jobs/bulk-jobs.ts";
import { BulkReply } from "../jobs/schema.ts";
import * as Schema from "./schema.ts";

export const quarantineRoutes = [
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks",
    permission: "viewer",
    summary: "List refused requests, newest first",
    query: Schema.QuarantineQuery,
    reply: Schema.QuarantineList,
    handle: ({ project, role, query }) => search(project, role, query),
  }),
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks/{id}",
    permission: "viewer",
    summary: "Read a refused request",
    reply: Schema.QuarantinedReply,
    async handle({ project, role, id }) {
      const item = await find(project, id);
      return { quarantined_webhook: { ...present(role, item), ...presentBody(await bodyFor(role, project, item)) } };
    },
  }),
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks/{id}/body",
    permission: "viewer",
    summary: "Download a refused request's exact bytes",
    status: 200,
    handle: async ({ project, role, id, c }) => download(c, id, await bodyFor(role, project, await find(project, id))),
  }),
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks/{id}/release",
    permission: "viewer",
    summary: "Find the event that a released request became",
    reply: Schema.ReleaseReply,
    async handle({ project, id }) {
      if (await project.quarantine.get(id)) return { event_id: null };
      const event = await project.events.get((await releasedAs(project, id)) ?? "");
      return { event_id: found(event, "Quarantined webhook").sk };
    },
  }),
  route({
    methods: ["POST"],
    path: "/quarantined_webhooks/{id}/release",
    permission: "editor",
    audit: {
      action: "quarantined_webhook.release",
      evidence: ({ project, id }) => [{ key: project.identities.key(releaseIdentity(id)) }],
    },
    summary: "Check a refused request with today's settings, and make it an event if it passes",
    status: 201,
    reply: EventReply,
    // The reply has the request's headers, so an erasure must be able to find it.
    keepsReplyIn: (project, id) => (isId("qrn", id) ? new StoredNotes(project, id) : project),
    async handle({ project, role, id }) {
      const item = await find(project, id);
      found(await project.sources.get(item.sourceId), "Source");
      const duplicateOf = await originalOf(project, item);
      const admit = await recheck(project, await loadForRelease(project, item));
      if (typeof admit === "string") throw new Refusal("validation_failed", `It cannot be released. ${admit}`);
      const event = await admit({ duplicateOf });
      await project.quarantine.remove([item]);
      return { event: presentEvent(role, await findEvent(project, found(event, "Event").sk)) };
    },
  }),
  route({
    methods: ["POST"],
    path: "/quarantined_webhooks/bulk_release",
    permission: "editor",
    audit: { startsJob: "quarantined_webhook.bulk_release" },
    summary: "Release all matching requests that pass with today's settings, oldest first",
    body: { schema: Schema.BulkRequests },
    status: 202,
    reply: BulkReply,
    handle: (call) => startOrCount(call, { type: "release", filter: filterOf(call.body) }),
  }),
  route({
    methods: ["DELETE"],
    path: "/quarantined_webhooks/{id}",
    permission: "editor",
    audit: {
      action: "quarantined_webhook.delete",
      evidence: ({ project, id }) => (isId("qrn", id) ? [{ key: project.quarantine.key(id), isGone: true }] : []),
    },
    summary: "Discard a refused request",
    handle: async ({ project, id }) => project.quarantine.discard([(await find(project, id)).sk]),
  }),
  route({
    methods: ["POST"],
    path: "/quarantined_webhooks/bulk_delete",
    permission: "editor",
    audit: { startsJob: "quarantined_webhook.bulk_delete" },
    summary: "Discard all matching requests",
    body: { schema: Schema.BulkRequests },
    status: 202,
    reply: BulkReply,
    handle: (call) => startOrCount(call, { type: "discard", filter: filterOf(call.body) }),
  }),
];

async function find(project: Project, id: string): Promise<QuarantineItem> {
  return found(await project.quarantine.get(id), "Quarantined webhook");
}

async function search(
  project: Project,
  role: ProjectRole,
  query: z.output<typeof Schema.QuarantineQuery>,
): Promise<z.output<typeof Schema.QuarantineList>> {
  const { limit, since, cursor: after, scan_limit: scanLimit } = query;
  const filter = { ...filterOf(query), masksTokens: role === "viewer" };
  const earlier = toRecheck(query);
  const asOf = project.now();
  const page = { after, limit, scanLimit, descending: true, deadline: asOf + project.runtime.pageSizes.searchTime };
  const { items, next } = await searchQuarantine(project, { ...filter, since }, page);
  for (const item of await project.quarantine.getAll(next === undefined ? earlier : [])) {
    if (await matchesRequest(project, filter, item)) items.push(item);
  }
  const listed = items.map(async (item) => ({
    ...present(role, item),
    body_preview: await previewFor(role, project, item),
  }));
  return {
    quarantined_webhooks: await Promise.all(listed),
    as_of: isoTime(asOf),
    searched_to: searchedTo(next),
    next_cursor: next ?? null,
  };
}

function present(role: ProjectRole, item: QuarantineItem): z.output<typeof Schema.Quarantined> {
  const held = quarantinedOf(item);
  return { ...presentRequest(role, held), reason: held.reason };
}
