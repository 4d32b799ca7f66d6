import { z } from "zod";
import type { Position } from "../../core/deliveries/attempt-order.ts";
import { ERROR_CODES } from "../../core/http/failure.ts";
import { idOf, NextCursor, TextMap, Time } from "../http/schema.ts";

export const Attempt = z.object({
  connection_id: z.string(),
  destination_id: z.string(),
  attempt_number: z.number(),
  status: z.enum(["succeeded", "failed", "dead"]),
  request_headers: TextMap,
  response_status: z.number().nullable(),
  response_body: z.string().nullable(),
  response_truncated: z.boolean(),
  error: z.string().nullable(),
  error_code: z.enum(ERROR_CODES).nullable(),
  duration_ms: z.number(),
  attempted_at: Time,
  replay: z.boolean(),
  probe: z.boolean(),
  transformed_headers: TextMap.nullable(),
  transformed_body: z.string().nullable(),
  transformed_body_base64: z.string().optional(),
});

export function cursorOf({ at, number, connectionId }: Position): string {
  return `${at}-${number}-${connectionId}`;
}

const Cursor = z
  .string()
  .trim()
  .regex(/^\d{1,15}-\d{1,8}-con_[0-9a-z]{32}$/, "is not a next_cursor of this list")
  .transform((text): Position => {
    const [at, number, connectionId = ""] = text.split("-");
    return { at: Number(at), number: Number(number), connectionId };
  });

export const AttemptQuery = z.strictObject({
  connection_id: idOf("con").optional(),
  cursor: Cursor.optional(),
});
export const AttemptList = z.object({ attempts: z.array(Attempt), next_cursor: NextCursor });
