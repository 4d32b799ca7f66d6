import { z } from "zod";
import { Connection } from "../connections/schema.ts";

export const OverviewReply = z.object({
  overview: z.object({
    sources: z.boolean(),
    destinations: z.boolean(),
    connections: z.boolean(),
    troubled: z.array(Connection),
    failing: z.number(),
    paused: z.number(),
    truncated: z.boolean(),
  }),
});
