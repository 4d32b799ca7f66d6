import { MAX_BODY_BYTES } from "../../../core/message/body-view.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { MEMORY_LIMIT_BYTES, TIME_LIMIT_MS } from "../../../core/payload/sandbox/protocol.ts";
import { Preview, PreviewRequest } from "../../previews/schema.ts";
import { duration, size, type Topic } from "../topic.ts";

export const transforms: Topic = {
  title: "Transforms",
  about: `A connection's \`transformation\` defines \`transform(request, env)\`. \`request\` has \`headers\`, \`body\`
    (parsed if it is JSON), \`fields\` (also of a form or XML), \`method\`, \`path\`, \`query\` and \`type\`.

    It returns \`headers\`, \`body\` or both, and what it leaves out stays as it was. An object as \`body\` is sent as
    JSON, a string as it is, and \`null\` as nothing. \`{cancel: true}\` cancels the delivery. A run has
    ${duration(TIME_LIMIT_MS)} of processor time and ${size(MEMORY_LIMIT_BYTES)} of memory, and no network, files,
    timers or modules. Its body may take ${size(MAX_BODY_BYTES)}.`,
  operations: {
    "POST /connections/{id}/transformation_preview": `Nothing is saved or delivered, but a stored event's refetch is
      really made. If the transform fails, the reply is 422 \`transformation_failed\`, and its \`error\` holds the
      \`logs\`.`,
    "POST /sources/{id}/transformation_preview": `The same as \`POST /connections/{id}/transformation_preview\`, for a
      connection of this source that has no settings yet.`,
  },
  schemas: [
    {
      of: [PreviewRequest],
      fields: {
        event_id: "The stored event to try it on. Give this or `request`.",
        request: "A made-up request to try it on. Nothing is refetched for it.",
        "request.method": "Its HTTP method, `POST` unless given.",
        "request.path": "Its path after the source's URL, `/` unless given.",
        "request.query": "Its query string.",
        "request.type": "Its event type.",
        "request.headers": "Its headers. Credentials among them are redacted, as a real event's are.",
        "request.body": "Text is the body itself. Anything else stands for its JSON.",
        code: "Runs in place of the saved transform. Null or a blank previews without one.",
        transformation_env: `Secrets in place of the saved ones. \`${REDACTED}\` stands for a saved value, and null for
          none at all.`,
      },
    },
    {
      of: [Preview],
      fields: {
        headers: "The headers that would be sent, before the gateway adds its own. Secrets are masked.",
        body: "The body that would be sent. Empty if it comes as `body_base64`.",
        body_base64: "The body, if it is not UTF-8 text or is too large to fit as text.",
        cancelled: "True if the transform cancels the delivery. Then there are no headers and no body.",
        ignored_fields: "Fields that the transform returned, and that have no effect.",
        logs: "One entry for each call of `console.log`.",
      },
    },
  ],
};
