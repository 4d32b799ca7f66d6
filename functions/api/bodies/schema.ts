import { z } from "zod";
import { FORMATS } from "../../core/message/formats/fields.ts";

export const BodyViewReply = z.object({
  view: z.object({
    format: z.enum(FORMATS).nullable(),
    fields: z.string().nullable(),
    problem: z.string().nullable(),
    text: z.string().nullable(),
    truncated: z.boolean(),
  }),
});
