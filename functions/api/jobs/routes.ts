import { found, Refusal } from "../../core/platform/refusal.ts";
import { stopJob } from "../../core/work/job-runner.ts";
import { stopEvidence } from "../audit/evidence.ts";
import { filteredPage } from "../http/paging.ts";
import { route } from "../http/route.ts";
import { findBulkJob, typeOf } from "./bulk-jobs.ts";
import { jobReply, presentJob } from "./presenter.ts";
import * as Schema from "./schema.ts";

/** A stop waits this long for the page that is under way, so that a read just after it has the final count. */
const STOP_WAIT = { looks: 50, interval: 200 };

export const jobRoutes = [
  route({
    methods: ["GET"],
    path: "/jobs",
    permission: "viewer",
    summary: "List recent bulk jobs, newest first",
    query: Schema.JobQuery,
    reply: Schema.JobList,
    async handle({ project, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => project.bulkJobs.page(query.state === "running" ? "running" : "all", after, limit),
        async ({ id }) => {
          const job = await findBulkJob(project, id);
          return job && [undefined, job.state].includes(query.state) ? presentJob(job) : undefined;
        },
      );
      return { jobs: items, next_cursor };
    },
  }),
  route({
    methods: ["GET"],
    path: "/jobs/{id}",
    permission: "viewer",
    summary: "Read a bulk job's progress",
    reply: Schema.JobReply,
    handle: async ({ project, id }) => jobReply(found(await findBulkJob(project, id), "Job")),
  }),
  route({
    methods: ["DELETE"],
    path: "/jobs/{id}",
    permission: "editor",
    audit: { action: "job.stop", evidence: ({ project, id }) => stopEvidence(project, id) },
    summary: "Stop a bulk job; what it has enqueued is still sent",
    async handle({ runtime, project, id }) {
      const { task, ...job } = found(await findBulkJob(project, id), "Job");
      if (task.type === "erase_tenant" || task.type === "erase")
        throw new Refusal("validation_failed", "An erasure cannot be stopped.");
      await stopJob(project, { ...job, task }, typeOf(task));
      for (let looks = 0; looks < STOP_WAIT.looks && (await findBulkJob(project, id))?.stopping; looks++) {
        await runtime.clock.sleep(STOP_WAIT.interval);
      }
    },
  }),
];
