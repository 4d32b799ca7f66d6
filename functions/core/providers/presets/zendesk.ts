/**
 * Written from Zendesk's "Verifying webhook authenticity" and "Webhook event types".
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one); how
 * long it retries; that its tests use the published secret.
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";

/** Nothing separates the time from the body, so its Z is required to show where it ends. */
const UTC = { ...TIME_FORMATS.iso, pattern: /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/ };

export const preset = (): Preset => ({
  name: "Zendesk",
  secret: ["Signing secret", "On the webhook's page in Admin Center, once the webhook is created."],
  schemes: [
    signature({
      header: "X-Zendesk-Webhook-Signature",
      encoding: "base64",
      template: "{timestamp}{body}",
      time: { header: "X-Zendesk-Webhook-Signature-Timestamp", format: UTC, toleranceSeconds: 24 * 3600 },
    }),
  ],
  mistake: [/^dGhpc19zZWNyZXRfaXNfZm9yX3Rlc3Rpbmdfb25seQ/, "the published secret for tests"],
  // There is no dedupe key, because a trigger's body is the user's own, and its `id` is often the ticket's.
  type: read.field("type"),
  notes: [
    "The test of an unsaved webhook is signed with a secret that Zendesk has published, so it goes to quarantine.",
  ],
  sample: [
    "zen:event-type:ticket.created",
    ({ type, id, now }) => ({ body: { type, id, time: isoTime(now), subject: "zen:ticket:1", detail: { id: "1" } } }),
  ],
});
