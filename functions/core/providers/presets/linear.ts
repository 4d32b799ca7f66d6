/**
 * Written from the `@linear/sdk` package.
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one); that
 * the dedupe key is the same on a retry.
 */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Linear",
  secret: ["Signing secret", "On the webhook's page in the API settings."],
  schemes: [
    signature({
      header: "Linear-Signature",
      // Its last retry comes after waits of a minute, an hour and six hours, and is reported to repeat the first body.
      time: { field: "webhookTimestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 8 * 3600 },
    }),
  ],
  type: read.dotted(read.field("type"), read.field("action")),
  dedupeKey: "Linear-Delivery",
  notes: [NOTES.keepsOldTimestamp],
  sample: [
    "Issue.create",
    ({ subject, action, id }) => ({
      headers: { "linear-delivery": id, "linear-event": subject },
      body: { type: subject, action, data: { id, title: "Add a cart" } },
    }),
  ],
});
