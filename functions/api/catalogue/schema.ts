import { z } from "zod";
import { EventType, Name, NextCursor, pageSize } from "../http/schema.ts";

const Description = z
  .string()
  .overwrite((text) => text.replace(/\r\n?/g, "\n").trim())
  .max(2000)
  .refine((text) => text.isWellFormed(), "must be well-formed text");

export const EventTypeInput = z.strictObject({
  description: Description.nullable().optional(),
  schema: z.record(z.string(), z.unknown()).nullable().optional(),
  example: z.unknown().optional(),
});

const AsText = z.string().nullable();

export const EventTypeEntry = z.object({
  name: z.string(),
  description: z.string().nullable(),
  schema: z.unknown(),
  schema_json: AsText,
  example: z.unknown(),
  example_json: AsText,
});

export const EventTypeReply = z.object({ event_type: EventTypeEntry });

export const EventTypeQuery = z.strictObject({
  q: Name.optional(),
  limit: pageSize(),
  cursor: EventType.optional(),
});
export const EventTypeList = z.object({ event_types: z.array(EventTypeEntry), next_cursor: NextCursor });
