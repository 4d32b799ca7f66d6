/** What a source answers to an event, for a sender that needs a reply of its own. */
import { z } from "zod";
import type { Source } from "../../core/config/source.ts";
import { clearable, line, TOO_LONG, wholeNumber } from "../http/schema.ts";

export const ReplyInput = z
  .strictObject({
    status: clearable(wholeNumber(200, 299)),
    content_type: clearable(line().regex(/^[\w.+-]+\/[\w.+-]+ *(;[ -~]*)?$/, "must be a media type, such as text/xml")),
    body: z
      .string()
      .max(4096, TOO_LONG)
      .refine((text) => text.isWellFormed(), "must be well-formed text")
      .nullable()
      .optional(),
  })
  .refine(({ status, body }) => !body || (status !== 204 && status !== 205), {
    path: ["body"],
    message: "cannot be sent with the status 204 or 205",
  });

export const Reply = z.object({ status: z.number(), content_type: z.string(), body: z.string() });

export function replyOf(given: z.output<typeof ReplyInput>): Source["reply"] {
  return { status: given.status ?? 200, contentType: given.content_type ?? "text/plain", body: given.body ?? "" };
}
