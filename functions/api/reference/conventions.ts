/** What holds for every call: the document's introduction, the error reply, and fields that many schemas share. */
import { REDACTED } from "../../core/message/headers.ts";
import { REFUSAL_STATUSES, type RefusalCode } from "../../core/platform/refusal.ts";
import { MAX_KEY_LENGTH } from "../http/idempotency.ts";
import { MAX_REQUEST_BYTES } from "../http/input.ts";
import { KEY_LIFE } from "../http/keyed-call-store.ts";
import { MAX_READ } from "../http/paging.ts";
import { ApiError, MAX_IDS } from "../http/schema.ts";
import { count, duration, size, type Topic, values } from "./topic.ts";

export const INTRODUCTION = `Hookrail receives webhooks, stores them, and delivers them with retries. A source takes
  webhooks in, a destination is where they go, and a connection joins the two. Each stored webhook is an event, which
  gets one delivery for each connection that it matches. A delivery is made of attempts.

  Everything that the app does is a call on this API. Outside it, \`/up\` answers 200 once the gateway is ready.`;

const ERRORS: Record<RefusalCode, string> = {
  bad_request: "The body is not a JSON object in UTF-8.",
  unauthorized: "The credential is missing, unknown, revoked or expired.",
  session_expired: "A portal token has expired. Make a new link for its tenant.",
  forbidden: "The caller's role, or this kind of credential, may not make the call.",
  not_found: "There is no such route or record. A record of another project counts as missing.",
  in_progress:
    "A call with the same `Idempotency-Key`, or other work on the same records, is still running. Try again.",
  stale: "The record has changed since the `ETag` in `If-Match` was read. Nothing was changed.",
  payload_too_large: "The body is larger than the call allows.",
  validation_failed: "A field or a parameter is wrong, or the call does not fit the record's state.",
  not_retryable: "The delivery is neither dead nor waiting after a failed attempt.",
  not_cancellable: "The delivery has already succeeded or is dead.",
  connection_not_active: "The connection is paused or disabled.",
  transformation_failed: "The transform or the refetch of a preview failed.",
  rate_limited: "A portal token has reached one of its limits. `Retry-After` says how many seconds to wait.",
};

const errorCodes = Object.entries(ERRORS).map(([code, meaning]) => [
  code,
  `HTTP ${REFUSAL_STATUSES[code as RefusalCode]}. ${meaning}`,
]);

export const conventions: Topic = {
  title: "Conventions",
  about: `**Credentials.** Send an API key as \`Authorization: Bearer <key>\`. The app uses a session cookie instead,
    and the tenants' portal uses a portal token. The API sends no CORS headers, so only pages of the gateway's own
    origin can call it from a browser.

    **Projects and roles.** \`X-Hookrail-Project\` chooses the project, by default the oldest that you may see. Each
    call names the least role that may make it, also as \`x-permission\`. In a project, a viewer reads and an editor
    also writes. Admins and the owner are editors of every project. Viewers see no credential: an ingest token is masked
    for them even in a body that repeats it.

    **Requests.** A body is a JSON object of up to ${size(MAX_REQUEST_BYTES)}, unless the call says otherwise. A
    record's fields may be sent bare or wrapped as in a reply: \`{"source": {…}}\`. Names, URLs and header names are
    trimmed, choices ignore letter case, and numbers may be quoted. Unknown fields and parameters are refused, and so is
    a blank filter such as \`?tenant=\`, so a typing mistake or an unset variable never matches everything.

    **Changes.** \`PATCH\` changes only the fields that it names, and \`PUT\` is the same call. A nested object or a
    list is replaced whole, and \`null\` clears a field or restores its default. Read-only fields are ignored, so a
    reply can be edited and sent back. A stored secret reads as \`${REDACTED}\`, and sending that back keeps it.

    **Lists.** A page may be short, or even empty, because one call looks through only about ${count(MAX_READ)} records.
    Only a null \`next_cursor\` ends a list. Ids are opaque, and times are ISO 8601 in UTC.

    **Repeating a call.** Send an \`Idempotency-Key\` of up to ${MAX_KEY_LENGTH} characters with a \`POST\`. For
    ${duration(KEY_LIFE)}, a repeat does nothing new and gets the first reply, marked \`Idempotent-Replayed: true\`. The
    same key with other content is refused with 422, and a refused call does not use up its key. A key belongs to one
    credential, project and path.

    **Changing what others may change.** A call that takes \`If-Match\` has a matching read that gives an \`ETag\`. If
    the record has been changed since that read, the reply is 412 and nothing changes. Traffic, such as a connection's
    failure count, does not change an \`ETag\`.`,
  operations: {},
  schemas: [
    {
      of: [ApiError],
      about: "The body of every reply with a status of 400 or above.",
      fields: {
        "error.code": values("What went wrong, for a program to act on.", {
          ...Object.fromEntries(errorCodes),
          unavailable: `HTTP 503. A fault in the gateway. The call may or may not have taken effect, so repeat it under
            the same \`Idempotency-Key\`.`,
        }),
        "error.message": "The same for a person to read. Its wording may change.",
        "error.fields": "The problem with each field at fault, by the field's dot path.",
        "error.logs": "With `transformation_failed`: what the transform logged before it failed.",
      },
    },
  ],
};

/** By field name. These apply wherever a topic says nothing more particular. */
export const COMMON_FIELDS: Record<string, string> = {
  limit: "The most items in one page.",
  cursor: "The `next_cursor` of the previous page. Send the same filters with it.",
  next_cursor: "Send it as `cursor` to get the next page. Only null ends the list, since a page may be short or empty.",
  searched_to: "The time that the search has got back to. Null once nothing is left to search.",
  manager: `The configuration file or CDK stack that applied this record, whose next apply undoes other changes. Null if
    it was made by hand.`,
  retiring: "True once its manager has pruned it. It takes no new events, but finishes the deliveries that it has.",
};

/** The filters that the lists of sources, destinations and connections share. */
export const LOOK_UP = {
  name: "Only those with exactly this name, in any letter case.",
  q: "Only those whose name holds this text, in any letter case.",
  ids: `Only those with these ids: up to ${MAX_IDS}, separated by commas.`,
};

export const CONFIGURATION_KEY = `The name by which a configuration document knows this record, unique for its kind in
  the project. It is up to 100 letters, digits, \`.\`, \`-\` and \`_\`, and starts with a letter or a digit. Changing or
  removing it frees the record from its \`manager\`.`;

/** How a tenant's id or an event type's name is written in a path. */
export const IN_A_PATH = `If it holds \`/\`, \`?\`, \`#\` or \`%\`, starts with \`~\`, or is \`.\` or \`..\`, write it
  as \`~\` followed by its base64url.`;
