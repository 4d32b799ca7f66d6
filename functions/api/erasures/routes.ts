import { isId } from "../../core/platform/ids.ts";
import { found, Refusal } from "../../core/platform/refusal.ts";
import { filterOf } from "../events/filter.ts";
import * as Schema from "../events/schema.ts";
import { adminRoute } from "../http/route.ts";
import { startBulk, startOrCount } from "../jobs/bulk-jobs.ts";
import { BulkReply, JobReply } from "../jobs/schema.ts";

export const erasureRoutes = [
  adminRoute({
    methods: ["DELETE"],
    path: "/events/{id}",
    audit: {
      action: "event.erase",
      evidence: ({ project, id, callId }) =>
        isId("evt", id) ? [{ key: project.key(project.runtime.ids.short("job", callId)) }] : [],
    },
    summary: "Erase an event, with its duplicates, its items and the replies to it, as a job",
    status: 202,
    reply: JobReply,
    async handle({ project, id, callId }) {
      found(await project.log.entry(id), "Event");
      return startBulk(project, callId, { type: "erase", filter: { ids: [id] } });
    },
  }),
  adminRoute({
    methods: ["POST"],
    path: "/events/bulk_erase",
    audit: { startsJob: "event.bulk_erase" },
    summary: "Erase all matching events",
    body: { schema: Schema.BulkEvents },
    status: 202,
    reply: BulkReply,
    handle(call) {
      const filter = filterOf(call.body);
      if (Object.values(filter).every((value) => value === undefined)) {
        throw new Refusal("validation_failed", "An erasure needs a filter, such as ids, key, q, source_id or to.");
      }
      return startOrCount(call, { type: "erase", filter });
    },
  }),
];
