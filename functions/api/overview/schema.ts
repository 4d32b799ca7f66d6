import { z } from "zod";
import { Connection } from "../connections/schema.ts";

export const OverviewReply = z.object({
  overview: z.object({
    sources: z.boolean().describe("Whether the project has any."),
    destinations: z.boolean(),
    connections: z.boolean(),
    troubled: z.array(Connection).describe("Failing connections, and then paused ones."),
    failing: z.number().describe("How many are failing, also beyond `troubled`."),
    paused: z.number().describe("How many are paused, for any reason."),
    truncated: z.boolean().describe("There are too many to count, so there may be more."),
  }),
});
