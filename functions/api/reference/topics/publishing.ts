import { MAX_JSON_BYTES } from "../../catalogue/input.ts";
import { EventTypeEntry, EventTypeInput, EventTypeQuery } from "../../catalogue/schema.ts";
import { KEY_LIFE } from "../../http/keyed-call-store.ts";
import { Publication } from "../../publishing/schema.ts";
import { EventTypeList, EventTypeQuery as TenantTypeQuery } from "../../tenants/schema.ts";
import { duration, size, type Topic } from "../topic.ts";

const ENTRY = {
  description: "What the type means, for the tenants who choose among the types.",
  schema: `A JSON Schema of the event's \`data\`, up to ${size(MAX_JSON_BYTES)}. It is shown, and not enforced.`,
  schema_json: "`schema` as JSON text, for a parser that would round large numbers.",
  example: `Any JSON, up to ${size(MAX_JSON_BYTES)}. It is the \`data\` of this type's test events.`,
  example_json: "`example` as JSON text, for a parser that would round large numbers.",
};

export const publishing: Topic = {
  title: "Publishing",
  about: `Your own application sends webhooks by publishing to a source that has \`event_types\`. The catalogue says
    what each of those types means.`,
  operations: {
    "POST /sources/{id}/events": `Once this answers, the event is as safe as a received one. Subscribers get a signed
      \`POST\` of \`{"type", "timestamp", "data"}\`, or of \`data\` alone if the source has \`"envelope": false\`.

      Here an \`Idempotency-Key\` belongs to the source, whichever credential sends it. A repeat within
      ${duration(KEY_LIFE)} gets the first event, or a 422 if its content differs.`,
    "GET /sources/{id}/event_types": "The list is empty for a source that is not an application's.",
    "GET /sources/{id}/event_types/{name}": "Answers 404 unless the source lists the type.",
    "PATCH /sources/{id}/event_types/{name}":
      "Refused for a source that is not an application's. Numbers in `schema` and `example` keep every digit.",
    "DELETE /sources/{id}/event_types/{name}": `Leaving the type out of the source's \`event_types\` does the same. Both
      are refused for the last type, and while a connection depends on this one.`,
  },
  schemas: [
    {
      of: [Publication],
      fields: {
        type: "One of the source's `event_types`. Any other is refused.",
        data: "Any JSON. It is delivered exactly as it is written here, with every digit and in the same order.",
        tenant: `The customer that the event is for. It reaches only connections with the same \`tenant\`. An event
          without one reaches only connections without one.`,
      },
    },
    { of: [EventTypeEntry, EventTypeInput], about: "What the catalogue says about one event type.", fields: ENTRY },
    { of: [EventTypeList], within: "event_types", fields: ENTRY },
    {
      of: [EventTypeQuery, TenantTypeQuery],
      fields: {
        q: "Only types with this text in their name or description, in any letter case.",
        name: "Only the type with exactly this name.",
        source_id: "Only the types of this source.",
      },
    },
  ],
};
