/**
 * Written from Typeform's "Secure your webhooks".
 * Not confirmed by the provider: where the type is; that the dedupe key is the same on a retry.
 */

import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { CHOSEN, compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Typeform",
  secret: ["Secret", CHOSEN],
  schemes: [signature({ header: "Typeform-Signature", prefix: "sha256=", encoding: "base64" })],
  type: read.field("event_type"),
  dedupeKey: "event_id",
  sample: [
    "form_response",
    ({ type, id, now }) => ({
      body: { event_id: compact(id), event_type: type, form_response: { submitted_at: isoTime(now), answers: [] } },
    }),
  ],
});
