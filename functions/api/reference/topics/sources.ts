import { MAX_ITEMS } from "../../../core/admission/split.ts";
import { MAX_VALUES_PER_KEY } from "../../../core/events/terms.ts";
import { MAX_BODY_BYTES } from "../../../core/message/body-view.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { TestEvent } from "../../publishing/schema.ts";
import { DEFAULT_DEDUPE_WINDOW } from "../../sources/input.ts";
import * as Schema from "../../sources/schema.ts";
import { CONFIGURATION_KEY, LOOK_UP } from "../conventions.ts";
import { count, size, type Topic, values } from "../topic.ts";

export const sources: Topic = {
  title: "Sources",
  about: `A source is one sender of webhooks. Give the sender the source's \`url\`, which takes any method, and any path
    and query after it. A \`HEAD\` request, a browser's CORS preflight and a provider's handshake are answered and make
    no event. A change to a source or to its connections applies to the very next request. The URL answers:

    - 200 with \`{"id": …}\`: the event is stored, with its deliveries. A duplicate gets this too. A preset or the
      source's \`reply\` may answer otherwise, but the header \`X-Hookrail-Event-Id\` always has the id.
    - 401: verification failed, and the request is in quarantine. Mailgun gets 406, which stops its retries.
    - 404: no source has this URL, or the source is an application's or is retiring.
    - 413: the body is above ${size(MAX_BODY_BYTES)}.
    - 422: the body's length differs from \`Content-Length\`, so it was damaged on the way. On AWS, an unsigned text
      body that holds U+FFFD gets this too, since API Gateway may have altered it. It is in quarantine.
    - 503: the sender should send it again. It may have been stored even so, and \`dedupe\` makes the repeat
      harmless.`,
  operations: {
    "GET /sources": "Gives the project's sources, oldest first.",
    "POST /sources": `Only \`name\` is needed. To verify requests, also give a \`provider\` and its
      \`verification_secret\`, or describe a custom HMAC. A source with neither accepts every request that reaches its
      URL. With \`event_types\`, it is an application's source, to which your own code publishes.`,
    "GET /sources/{id}": "Gives its settings and its URL. Its secrets are never shown.",
    "PATCH /sources/{id}": `A change is refused if it would leave one of the source's connections subscribed to an event
      type that can no longer come. Change that connection first.`,
    "POST /sources/{id}/token/rotation": `Use it when the URL has leaked. Events and connections stay, and a request
      that was quarantined under an old URL can still be released. It is refused for an application's source, which
      takes nothing at its URL.`,
    "DELETE /sources/{id}": `Its URL answers 404 at once, and its unfinished deliveries are cancelled. A request that is
      already being sent completes. Its events stay until retention removes them.`,
    "POST /sources/{id}/test": `The event is marked \`test\`, and is routed and delivered like any other, with
      \`X-Hookrail-Test: true\`. Its data is the type's \`example\` in the catalogue, or else a short message.`,
  },
  schemas: [
    {
      of: [Schema.Source, Schema.SourceCreate, Schema.SourceUpdate],
      about: "A sender of webhooks, with the settings by which its requests are verified and read.",
      fields: {
        name: "What it is called in the app and in alerts.",
        key: CONFIGURATION_KEY,
        token: "The secret last part of `url`. Null for viewers.",
        url: "The ingest URL, which the sender posts to. Treat it as a credential. Null for viewers.",
        previous_url_expires_at: "When the URL from before a rotation stops working. Null if none still works.",
        dedupe: `Drops repeats of an event. A duplicate is stored and answered with 200, but gets no deliveries. Of
          copies that arrive together, exactly one is the original. Off unless given.`,
        "dedupe.window": `For how many seconds after the original's arrival a copy is a duplicate. Copies do not extend
          it. It is ${DEFAULT_DEDUPE_WINDOW} if only \`key\` is given.`,
        "dedupe.key": `What makes two events the same: a header in any letter case or, if the request has no such
          header, a body path. Without it, whole bodies are compared. An event whose key is absent, empty or cannot be
          decoded is unique. Through a \`*\`, all the values must agree. \`GET /providers\` suggests a safe key for each
          preset.`,
        body_format: values(
          `Which bodies rules and keys can read. The default is \`auto\` with a \`provider\`, and \`json\` otherwise.
            The stored and forwarded bytes never change.`,
          {
            json: "Rules read only a JSON object. Keys also read a JSON array.",
            auto: "Both also read JSON arrays, JSON lines, forms, the text fields of multipart bodies, and XML.",
          },
        ),
        reply: "What the URL answers to an accepted event, in place of the usual reply or the preset's.",
        "reply.status": "The HTTP status, 200 unless given.",
        "reply.content_type": "The media type, `text/plain` unless given.",
        "reply.body": "The text, empty unless given. It must be empty with the status 204 or 205.",
        type_key: `Where an event's type is, for a source without a \`provider\`: a header or, if the request has no
          such header, a body path. A path such as \`events.*.type\` gives a batch the types of all its items.`,
        split: `Makes an event of each item in a batch. \`{}\` reads the list where the preset keeps it, or else a body
          that is a JSON array or JSON lines. The batch itself is stored and not delivered. A body with no list there,
          or with more than ${count(MAX_ITEMS)} items, is an ordinary event.

          Each item has its exact bytes as \`application/json\`, its own type or else the batch's, and none of the
          sender's signatures. Rules, \`type_key\` and all keys then read the item: write \`event\`, not \`*.event\`. A
          dedupe key that is a header names the whole batch. The sender is answered once the first ${PAGE_SIZES.split}
          items are stored, and the rest follow within seconds.`,
        "split.path": "The body path of the list, without `*`. What lies outside that list is delivered to nobody.",
        search_keys: `Headers or body paths whose values are indexed, so that the events filter \`key\` finds them at
          once. Through a \`*\`, the first ${MAX_VALUES_PER_KEY} different values of an event are indexed. A new key
          applies to stored events too, and a removed one still finds them. The index takes about 1,000 events a second
          with one value, so do not index a constant. A header that is stored as \`${REDACTED}\` is refused.`,
        event_types: `The types that your application may publish, up to ${size(Schema.MAX_TYPES_BYTES)} together.
          Giving them on create makes this an application's source, which takes nothing at its URL and has no provider,
          secret or dedupe. The list can change later, but a source cannot gain or lose it.`,
        envelope: `On an application's source. By default an event's body is \`{"type", "timestamp", "data"}\`. With
          false it is \`data\` alone, so rules, keys and transforms read \`id\` in place of \`data.id\`. It applies to
          events that are published afterwards.`,
        svix_headers: `On an application's source. True also signs each delivery with \`svix-id\`, \`svix-timestamp\`
          and \`svix-signature\`, for receivers that were written for Svix. False by default.`,
      },
    },
    {
      of: [Schema.SourceUpdate],
      fields: {
        token: "Accepted only as it was read. To change it, call `POST /sources/{id}/token/rotation`.",
        url: "Accepted only as it was read, like `token`.",
      },
    },
    { of: [Schema.SourceQuery], fields: LOOK_UP },
    {
      of: [Schema.TokenRotation],
      fields: {
        grace_seconds: `For how many seconds the old URL still works. After that it answers 404. A later rotation can
          shorten this time, and never lengthens it.`,
      },
    },
    {
      of: [TestEvent],
      fields: {
        type: "The event's type. By default it is the first of the source's `event_types`, or else `hookrail.test`.",
        tenant: "The tenant whose connections get it. Without one, it goes to the connections that have none.",
      },
    },
  ],
};
