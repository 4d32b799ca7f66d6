import { z } from "zod";
import { Time, unquoted } from "../http/schema.ts";

const DAYS = [7, 30, 90] as const;

// Left to itself, the OpenAPI generator lists only the first value of a literal.
const Days = z.literal(DAYS).meta({ enum: [...DAYS] });

export const Retention = z.object({ days: Days });
export const RetentionInput = z.strictObject({ days: z.preprocess(unquoted, Days) as unknown as typeof Days });
export const RetentionReply = z.object({ retention: Retention });

export const PruningReply = z.object({
  pruning: z.object({
    next_at: Time,
    also_at_start: z.boolean(),
  }),
});
