import { z } from "zod";
import { choice, NextCursor, paging, Time } from "../http/schema.ts";

const STATES = ["running", "done", "failed", "cancelled"] as const;

const Counts = {
  enqueued: z.number(),
  refused: z.number(),
  duplicates: z.number(),
};

const Skipped = z.array(z.object({ reason: z.string(), count: z.number() }));

export const Job = z.object({
  id: z.string(),
  type: z.enum(["replay", "retry", "cancel", "release", "discard", "erase", "erase_tenant"]),
  connection_id: z.string().nullable(),
  state: z.enum(STATES),
  stopping: z.boolean(),
  ...Counts,
  skipped: Skipped,
  reached: Time.nullable(),
  error: z.string().nullable(),
  created_at: Time,
});

export const JobReply = z.object({ ...Counts, job: Job });
export const DryRunReply = z.object({
  dry_run: z.literal(true),
  ...Counts,
  skipped: Skipped,
  truncated: z.boolean(),
});
export const BulkReply = z.union([JobReply, DryRunReply]);
export const JobQuery = z.strictObject({
  state: choice(STATES).optional(),
  ...paging("job"),
});
export const JobList = z.object({ jobs: z.array(Job), next_cursor: NextCursor });
