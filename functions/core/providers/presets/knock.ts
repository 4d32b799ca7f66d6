/**
 * Written from knocklabs/docs, "Outbound webhooks".
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one); how
 * long it retries.
 */

import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Knock",
  secret: ["Secret key", "On the webhook's page under Platform, Webhooks. It is not an API key."],
  schemes: [
    signature({
      header: "X-Knock-Signature",
      key: "s",
      encoding: "base64",
      template: "{timestamp}.{body}",
      time: { key: "t", format: TIME_FORMATS.milliseconds, toleranceSeconds: 24 * 3600 },
    }),
  ],
  type: read.field("type"),
  sample: [
    "message.delivered",
    ({ type, id, now }) => ({
      headers: { "x-knock-event": type },
      body: { __typename: "Event", type, created_at: isoTime(now), data: { id } },
    }),
  ],
});
