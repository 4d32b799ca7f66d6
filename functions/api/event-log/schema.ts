import { z } from "zod";
import { Time, wholeNumber } from "../http/schema.ts";

export const EventLog = z.object({
  partitions: z.number(),
  since: Time.nullable(),
});

export const EventLogUpdate = z.strictObject({
  partitions: wholeNumber(16, 64).refine((count) => count % 16 === 0, "must be 16, 32, 48 or 64"),
});

export const EventLogReply = z.object({ event_log: EventLog });
