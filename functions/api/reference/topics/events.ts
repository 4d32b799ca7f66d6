import { MAX_TYPES } from "../../../core/admission/labels.ts";
import type { EventStatus } from "../../../core/events/event.ts";
import { NOTICE } from "../../../core/events/layout-store.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { MAX_CHARACTERS } from "../../bodies/routes.ts";
import { BodyViewReply } from "../../bodies/schema.ts";
import { EventLog, EventLogUpdate } from "../../event-log/schema.ts";
import { PREVIEW } from "../../events/presenter.ts";
import * as Schema from "../../events/schema.ts";
import { MAX_IDS } from "../../http/schema.ts";
import { QuarantineList, QuarantineQuery } from "../../quarantine/schema.ts";
import { count, duration, type Topic, values } from "../topic.ts";

/** The statuses that follow from deliveries, which are all that a tenant's event can have. */
export const PROGRESS = {
  delivered: "All of its deliveries have succeeded.",
  pending: "A delivery is unfinished, and its latest attempt has not failed.",
  partial: "Some deliveries have succeeded, and the others have failed.",
  failed: "All of its deliveries have failed. Retries may still be to come.",
  undelivered: "It has no delivery, or only cancelled ones.",
};

/** What is stored of a request, whether it became an event or was quarantined. */
export const REQUEST = {
  http_method: "The method that it came with.",
  path: `The path after the source's URL. It is stored decoded, as API Gateway hands it over: \`%2F\` is \`/\`, and what
    follows \`%3F\` is lost.`,
  query_string: "The query, exactly as it was sent.",
  headers: `Its headers, with names in lower case. One that was sent twice has both values, joined by a comma.
    \`Authorization\`, \`Proxy-Authorization\`, \`Cookie\` and any header with the source's secret or token are stored
    as \`${REDACTED}\`, and are not forwarded. Any other whose name suggests a credential, such as \`X-Api-Key\`, is stored
    and forwarded, and masked for viewers.`,
  size: "The body's size in bytes.",
};

export const BODY = {
  body: "The body, if it is UTF-8 text that fits in a reply.",
  body_base64: "The body otherwise. Both are absent if thousands of deliveries leave no room for it.",
};

export const BODY_PREVIEW = `The first ${PREVIEW.characters} characters of a small text body, on one line. Null for
  other bodies, and for an event that has a \`type\`.`;

export const events: Topic = {
  title: "Events",
  about: `An event is one stored webhook: received, published, released from quarantine, or made as a test. Its body is
    kept byte for byte.`,
  operations: {
    "GET /events": `An event must match all of the filters. \`key\`, \`webhook_id\`, \`event_id\`, \`batch_id\`,
      \`tenant\`, \`from\` and \`to\` are look-ups, which take the same time however much is stored. The other filters
      read every event between \`from\` and \`to\`. One call searches for ${duration(PAGE_SIZES.searchTime)}, so a page
      can be short or empty and still have a \`next_cursor\`. A viewer's search finds nothing that is masked from
      them.

      To keep a list current, repeat the call with the last reply's \`as_of\`, less a margin, as \`since\`, and its
      \`unfinished\` as \`recheck\`.`,
    "GET /events/{id}": `It also says why each of the source's other connections got nothing. Start here when a webhook
      did not arrive.`,
    "GET /events/{id}/body": `The reply is always \`application/octet-stream\`, and is still compressed if the sender
      compressed it. Credentials in the body are masked for viewers.`,
    "GET /events/{id}/view":
      "Shows the body as rules and transforms see it: decompressed, decoded by its charset, and parsed.",
    "GET /event_log": `A project's events are spread over several partitions of the table, and their number limits how
      many it can take in a second.`,
    "PATCH /event_log": `It cannot be undone. It takes effect after ${duration(NOTICE)}, and another change is refused
      until then.`,
  },
  schemas: [
    {
      of: [Schema.Event, Schema.EventDetail, Schema.ListedEvent],
      about: "One stored webhook.",
      fields: {
        ...REQUEST,
        body_preview: BODY_PREVIEW,
        received_at: "When it first arrived. Dedupe, time filters and metrics go by this.",
        released_at:
          "When it came out of quarantine, if it did. Its place in lists and in line, and its retention, go by this.",
        body_erased: "True for a batch whose body went with the erasure of one of its items.",
        type: `Its type, as it was published or as the preset or \`type_key\` read it. It is \`batch\` for a list whose
          items differ.`,
        types: `Its type, or the types of all its items, up to ${MAX_TYPES}.`,
        tenant: "The customer that it was published for.",
        test: "True for a test event.",
        batch_size: "On a batch that was split: how many items it has.",
        batch_id: "On an item of such a batch: the id of the batch's event.",
        duplicate: "True if it repeats an earlier event, and so got no deliveries. It can be replayed.",
        duplicate_of: "The id of that earlier event.",
        status: values<EventStatus>(
          "Follows from its deliveries. Cancelled ones do not count, nor do a listener's if there are others.",
          {
            ...PROGRESS,
            duplicate: "It repeats an earlier event, and has not been replayed.",
            split: "It is a batch whose items are events of their own.",
          },
        ),
        details: `Only with \`include=details\`. It is absent if the page had no room for it, or the body cannot be
          read: then read the event by its id.`,
      },
    },
    {
      of: [Schema.EventDetail, Schema.EventDetails],
      fields: {
        ...BODY,
        deliveries: "One for each connection that it matched or was replayed to.",
        skipped: "The connections that got nothing.",
        "skipped.reason":
          "Why, such as the criterion of a routing rule that did not hold and the value that was found.",
      },
    },
    {
      of: [Schema.EventQuery, QuarantineQuery],
      fields: {
        include: "`details` adds each event's deliveries and body, which saves a call for each.",
        scan_limit: "Ends the page after looking at this many, if time has not run out first.",
        since: "Searches only what has arrived or been released since this time.",
        recheck: `Up to ${MAX_IDS} ids from before \`since\`, separated by commas. Those that match follow the last
          page, beyond \`limit\`. One that is absent has stopped matching.`,
      },
    },
    {
      of: [Schema.EventList, QuarantineList],
      fields: {
        unfinished: `The ids of events that may yet change. Under a filter such as \`status=failed\`, it includes those
          that do not match yet.`,
        as_of: "When the search began. A request is dated by its arrival, and can be stored up to a minute later.",
      },
    },
    {
      of: [BodyViewReply],
      within: "view",
      fields: {
        format: `What \`fields\` were read from: \`json\`, \`json_lines\`, a \`form\`, a \`multipart\` body or \`xml\`.
          Null if it has none.`,
        fields: `The body as rules read it under \`"body_format": "auto"\`, as JSON text. Null if it has no fields, or
          too many.`,
        problem: "Why it has no fields.",
        text: "The body decompressed and decoded. Null if it is binary.",
        truncated: `True if \`text\` was cut, or \`fields\` left out, at ${count(MAX_CHARACTERS)} characters.`,
      },
    },
    {
      of: [EventLog, EventLogUpdate],
      fields: {
        partitions: `16, 32, 48 or 64. It can only rise. Each 16 take about 4,500 events a second, and add to the price
          of every list.`,
        since: "From when events go to that many partitions. Null if they always have.",
      },
    },
  ],
};
