import { MAX_BODY_BYTES } from "../../../core/message/body-view.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { MEMORY_LIMIT_BYTES, TIME_LIMIT_MS } from "../../../core/payload/sandbox/protocol.ts";
import { Preview, PreviewRequest } from "../../previews/schema.ts";
import { duration, size, type Topic } from "../topic.ts";

export const transforms: Topic = {
  title: "Transforms",
  about: `A connection's \`transformation\` defines \`transform(request, env)\`, which runs for each attempt.
    \`request\` has \`headers\`, in which look-ups ignore case, and \`body\`, which is decompressed, and parsed if it is
    JSON. It also has \`fields\` (also of a form or XML), \`method\`, \`path\`, \`query\` and \`type\`, which are
    read-only.

    It returns \`headers\`, \`body\` or both, or a promise of them, and what it leaves out stays as it was. \`{cancel:
    true}\` cancels the delivery, and uses no attempt. An object with only other fields fails the attempt.

    - **Body.** If it is left out or is the text that came in, the event's bytes are sent, so binary bodies are safe.
      JSON that comes back unchanged keeps its original text. Any other object, list, number or boolean is sent as JSON,
      a string as UTF-8, and \`null\` as nothing. A new body with text that could not be decoded fails the attempt.
    - **Headers.** They replace the event's, so spread \`request.headers\` to keep those, and leave one out to remove
      it. The gateway decides \`Host\`, \`Content-Length\`, \`Content-Encoding\`, hop-by-hop headers, \`webhook-*\` and
      \`X-Hookrail-*\`. A value that holds \`${REDACTED}\` is left out, and one with a line break fails the attempt.
      With a new body, the sender's signature is dropped unless the code sets it anew.
    - **Numbers.** An integer beyond 2^53 is a \`BigInt\`, which keeps every digit, also through \`JSON.stringify\` and
      \`JSON.parse\`. A number that stays under its own name keeps its spelling, as \`10.50\` does.
    - **Helpers.** \`crypto.hash(algorithm, data, encoding)\` and \`crypto.hmac(algorithm, key, data, encoding)\` take
      \`md5\`, \`sha1\`, \`sha256\`, \`sha384\` or \`sha512\`, and give \`hex\` (the default), \`base64\` or
      \`base64url\`. There are also \`crypto.randomUUID\`, \`atob\`, \`btoa\`, \`TextEncoder\`, \`TextDecoder\`,
      \`URL\`, \`URLSearchParams\` and \`console\`.
    - **Limits.** A run has ${duration(TIME_LIMIT_MS)} of processor time and ${size(MEMORY_LIMIT_BYTES)} of memory, and
      its body may take ${size(MAX_BODY_BYTES)}. It has no network, files, timers, modules, \`Buffer\` or \`Intl\`, and
      nothing survives it.
    - **Secrets.** Values of \`env\` are masked in attempts, previews, logs and errors, unless they are very short or
      the code has encoded them. So an editor, who can change the code, can learn them.`,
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
