/**
 * Written from PayPal's "Integrate webhooks".
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one).
 */
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "PayPal",
  secret: ["Webhook ID", "Under your app in the developer dashboard, once the webhook has been added."],
  schemes: [],
  fetchedKey: {
    required: ["webhookId"],
    // It retries for three days, and does not say that it signs each retry afresh.
    toleranceSeconds: 73 * 3600,
    load: () => import("../fetched/paypal.ts"),
  },
  type: read.field("event_type"),
  dedupeKey: "id",
  notes: [
    "It signs only a checksum of the body, so a signature admits only the first body that comes with it.",
    NOTES.keepsOldTimestamp,
  ],
  sample: ["PAYMENT.CAPTURE.COMPLETED", ({ type, id }) => ({ body: { id: `WH-${id}`, event_type: type } })],
});
