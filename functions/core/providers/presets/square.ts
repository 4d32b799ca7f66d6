/** Written from the `square` package. */

import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Square",
  secret: ["Signature key", "On the webhook subscription in the Developer Console."],
  schemes: [signature({ header: "X-Square-HmacSha256-Signature", encoding: "base64", template: "{url}{body}" })],
  type: read.field("type"),
  dedupeKey: "event_id",
  notes: [NOTES.signsUrl],
  sample: [
    "payment.created",
    ({ type, id, now }) => ({
      body: { type, event_id: id, created_at: isoTime(now), data: { type: "payment", id: "1" } },
    }),
  ],
});
