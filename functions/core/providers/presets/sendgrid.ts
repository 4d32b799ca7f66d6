/**
 * Written from the `@sendgrid/eventwebhook` package.
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one).
 */

import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { ecdsaP256 } from "../schemes/algorithms.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact, EMAIL, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "SendGrid",
  secret: ["Verification key", "The public key shown once Signed Event Webhook is on."],
  schemes: [
    signature({
      header: "X-Twilio-Email-Event-Webhook-Signature",
      algorithm: ecdsaP256,
      encoding: "base64",
      template: "{timestamp}{body}",
      // It retries for 24 hours.
      time: seconds({ header: "X-Twilio-Email-Event-Webhook-Timestamp" }, 25 * 3600),
    }),
  ],
  type: read.eachItem("event"),
  batchPath: "",
  notes: [NOTES.keepsOldTimestamp],
  sample: [
    "delivered",
    ({ type, id, now }) => ({
      body: [{ email: EMAIL, event: type, sg_event_id: compact(id), timestamp: epochSeconds(now) }],
    }),
  ],
});
