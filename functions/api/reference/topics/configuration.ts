import { REDACTED } from "../../../core/message/headers.ts";
import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { DEFAULT_MANAGER } from "../../configuration/management.ts";
import * as Schema from "../../configuration/schema.ts";
import { count, duration, type Topic } from "../topic.ts";

export const configuration: Topic = {
  title: "Configuration",
  about: `One document can describe a project's sources, destinations and connections by their keys. \`hookrail
    export\`, \`plan\` and \`apply\` make these calls. Tenants' endpoints and listeners are never part of a document.`,
  operations: {
    "GET /configuration": `It has only the settings that differ from their defaults. Each secret is \`${REDACTED}\`, and
      so is a URL that may hold one. Signing secrets are left out.`,
    "PUT /configuration": `All of the document is checked first, and a 422 names each problem by its path, such as
      \`sources.stripe.name\`. Then:

      - A setting that is left out returns to its default. But \`status\`, \`url\`, \`arn\` and secrets are kept if they
        are left out or \`${REDACTED}\`, and only \`null\` removes a secret.
      - \`"status": "active"\` ends a person's pause, and leaves the breaker's alone.
      - A source with a provider or verification settings needs its secret, unless the provider sends that later.
      - A destination with a new \`url\` or \`arn\` is replaced. Its connections move with their backlog, and it gets a
        new signing secret and only the credentials in the document.
      - A connection with a new key and the same ends is renamed. A source or a destination with a new key is a new
        record.
      - A connection with a new \`source\` is replaced, which needs \`prune\`. Two connections of one source cannot swap
        destinations in one call.
      - Disabling a connection, or changing its \`tenant\`, cancels its unfinished deliveries.

      A call begins no more changes after ${duration(PAGE_SIZES.applyTime)}, and repeating it does the rest. A 409 means
      that others kept changing the same records.`,
  },
  schemas: [
    {
      of: [Schema.Document],
      about: `A project's records by their keys, up to ${count(Schema.MAX_ENTRIES)} of each kind.`,
      fields: {
        sources: `Each has the fields of \`POST /sources\`. An application's may also have a \`catalogue\`, with the
          \`description\`, \`schema\` and \`example\` of each event type by its name.`,
        destinations: "Each has the fields of `POST /destinations`.",
        connections: `Each has the fields of \`POST /connections\`, but with keys as \`source\`, \`destination\` and
          \`reply_source\` in place of ids.`,
      },
    },
    {
      of: [Schema.ConfigurationReply],
      fields: { unkeyed: "The ids of records that have no key, and so stand in the document under their id." },
    },
    {
      of: [Schema.ConfigurationInput],
      fields: {
        configuration:
          "The document, in the form that `GET /configuration` gives: `sources`, `destinations` and `connections`.",
        dry_run: "True checks the document and lists the changes, and makes none.",
        prune: `True also deletes this manager's records that the document no longer has. It never cancels a delivery: a
          connection with unfinished ones is kept with both its ends, takes no new events, and goes in a later prune.`,
        manager: `The name under which the document is applied, by default \`${DEFAULT_MANAGER}\`. Give each document of
          a project its own. A record that has one of the keys and no manager is adopted.`,
        take_over:
          "True takes the document's records from any other manager. Otherwise a change to one of those is refused.",
      },
    },
    {
      of: [Schema.ApplyReply],
      fields: {
        changes: "What was changed or, in a dry run, would be.",
        kept: "What `prune` cannot delete yet.",
        complete: "False if the call ran out of time. Repeat it for the rest.",
      },
    },
    {
      of: [Schema.Change, Schema.Kept],
      fields: {
        action: "Whether it is a `create`, an `update` or a `delete`.",
        kind: "Whether the record is a `source`, a `destination` or a `connection`.",
        key: "The record's key in the document.",
        id: "The record's id. Absent for one that a dry run would create.",
        fields: "The names of the settings that change.",
        diff: "In a dry run: the value `from` and `to` which each of `fields` changes, as a viewer would see it.",
        note: "What else follows from the change, such as cancelled deliveries.",
        reason: "Why it is kept.",
      },
    },
  ],
};
