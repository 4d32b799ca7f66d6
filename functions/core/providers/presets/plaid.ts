/**
 * Written from Plaid's "Webhooks" and "Verify webhooks".
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one).
 */
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Plaid",
  secret: ["API secret", "Under Developers, Keys, with the client ID. Each environment has its own."],
  schemes: [],
  fetchedKey: {
    required: ["clientId", "environment"],
    needsSecret: true,
    // It retries for a day, and does not say that it signs each retry afresh.
    toleranceSeconds: 25 * 3600,
    load: () => import("../fetched/plaid.ts"),
  },
  type: read.dotted(read.field("webhook_type"), read.field("webhook_code")),
  notes: [
    "Its signature names no customer, so another Plaid customer who learns the URL could have webhooks sent to " +
      "it. Keep the URL secret, and have your receiver check that it knows the item_id.",
    NOTES.keepsOldTimestamp,
  ],
  sample: [
    "TRANSACTIONS.SYNC_UPDATES_AVAILABLE",
    ({ subject, action, id }) => ({ body: { webhook_type: subject, webhook_code: action, item_id: id } }),
  ],
});
