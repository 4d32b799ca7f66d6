/**
 * Written from the `@paddle/paddle-node-sdk` package.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */

import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { seconds } from "../schemes/families.ts";
import { SEMICOLONS } from "../schemes/pairs.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Paddle Billing",
  secret: ["Secret key", "On the notification destination. It starts with pdl_ntfset_."],
  schemes: [
    signature({
      header: "Paddle-Signature",
      syntax: SEMICOLONS,
      key: "h1",
      template: "{timestamp}:{body}",
      time: seconds({ key: "ts" }),
    }),
  ],
  mistake: [/^pdl_(live|sdbx)_apikey_/, "an API key"],
  type: read.field("event_type"),
  dedupeKey: "event_id",
  sample: [
    "transaction.completed",
    ({ type, id, now }) => ({
      body: { event_id: `evt_${compact(id)}`, event_type: type, occurred_at: isoTime(now), data: { id: "txn_1" } },
    }),
  ],
});
