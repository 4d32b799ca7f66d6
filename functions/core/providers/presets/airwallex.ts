/**
 * Written from Airwallex's "Webhooks overview", and airwallex/paymentacceptance-plugin-magento.
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one).
 */

import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

const signed = signature({
  header: "X-Signature",
  template: "{timestamp}{body}",
  // It retries for about three days.
  time: { header: "X-Timestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 4 * 24 * 3600 },
});

export const preset = (): Preset => ({
  name: "Airwallex",
  secret: ["Secret key", "On the webhook's page under Developer, Webhooks."],
  // A test event from the sandbox carries the key that signed it.
  schemes: [{ ...signed, credentialHeader: "client-secret-key" }],
  type: read.field("name"),
  dedupeKey: "id",
  notes: ["A test event from the sandbox that is signed with a key of its own goes to quarantine."],
  sample: [
    "payment_intent.succeeded",
    ({ type, id }) => ({
      body: { id: `evt_${compact(id)}`, name: type, data: { object: { amount: 42, currency: "USD" } } },
    }),
  ],
});
