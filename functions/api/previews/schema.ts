import { z } from "zod";
import { TransformCode, TransformEnv } from "../connections/transform-schema.ts";
import { clearable, EventType, HeaderName, line, Reference, TextMap } from "../http/schema.ts";

const OwnRequest = z.strictObject({
  method: clearable(line(10).toUpperCase()),
  path: clearable(line(2048).regex(/^\/[^?]*$/, "must start with /, and leave the query to request.query")),
  query: clearable(line(8192).overwrite((query) => query.replace(/^\?/, ""))),
  type: clearable(EventType),
  headers: z.record(HeaderName, z.string().trim()).nullable().optional(),
  body: z.unknown().optional(),
});

export const PreviewRequest = z.strictObject({
  event_id: Reference.optional(),
  request: OwnRequest.optional(),
  code: clearable(TransformCode),
  transformation_env: TransformEnv.nullable().optional(),
});

export const Preview = z.object({
  headers: TextMap,
  body: z.string(),
  body_base64: z.string().optional(),
  cancelled: z.boolean(),
  ignored_fields: z.array(z.string()),
  logs: z.array(z.string()),
});

export const PreviewReply = z.object({ preview: Preview });
