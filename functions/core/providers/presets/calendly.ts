/**
 * Written from Calendly's "Webhooks" and "Webhook Errors".
 * Not confirmed by the provider: where the type is; whether a retry carries a new timestamp (the tolerance allows for
 * an old one).
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { EMAIL } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Calendly",
  secret: [
    "Webhook signing key",
    "The signing_key that you gave the subscription, or the one that came with your OAuth app.",
  ],
  // It retries for 24 hours.
  schemes: [
    signature({
      header: "Calendly-Webhook-Signature",
      key: "v1",
      template: "{timestamp}.{body}",
      time: seconds({ key: "t" }, 25 * 3600),
    }),
  ],
  mistake: [/^eyJ.+\..+\./, "an access token"],
  type: read.field("event"),
  sample: [
    "invitee.created",
    ({ type, now }) => ({ body: { event: type, created_at: isoTime(now), payload: { email: EMAIL } } }),
  ],
});
