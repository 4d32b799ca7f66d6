import { z } from "zod";
import { EventType, Name, NextCursor, pageSize } from "../http/schema.ts";

const Description = z
  .string()
  .overwrite((text) => text.replace(/\r\n?/g, "\n").trim())
  .max(2000)
  .refine((text) => text.isWellFormed(), "must be well-formed text");

export const EventTypeInput = z.strictObject({
  description: Description.nullable().optional(),
  schema: z
    .record(z.string(), z.unknown())
    .nullable()
    .optional()
    .describe("A JSON Schema of `data`. It is shown, and not enforced."),
  example: z.unknown().optional().describe("Any JSON. It is the `data` of this type's test events."),
});

const AsText = z.string().nullable().describe("The same as text, for a parser that would round large numbers.");

export const EventTypeEntry = z.object({
  name: z.string(),
  description: z.string().nullable(),
  schema: z.unknown(),
  schema_json: AsText,
  example: z.unknown(),
  example_json: AsText,
});

export const EventTypeReply = z.object({ event_type: EventTypeEntry });
export const EventTypeSearch = Name.optional().describe("Part of a type's name or description, in any letter case.");

export const EventTypeQuery = z.strictObject({
  q: EventTypeSearch,
  limit: pageSize(),
  cursor: EventType.optional(),
});
export const EventTypeList = z.object({ event_types: z.array(EventTypeEntry), next_cursor: NextCursor });
