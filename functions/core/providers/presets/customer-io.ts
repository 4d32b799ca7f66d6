/**
 * Written from the `customerio-node` package, and Customer.io's "Reporting Webhooks".
 * Not confirmed by the provider: where the type is; the timestamp's unit; whether a retry carries a new timestamp (the
 * tolerance allows for an old one); that the dedupe key is the same on a retry.
 */

import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact, EMAIL } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Customer.io",
  secret: ["Webhook signing key", "On the Reporting Webhooks page, where you enter the URL."],
  schemes: [
    signature({
      header: "X-CIO-Signature",
      template: "v0:{timestamp}:{body}",
      // It retries for seven days.
      time: { header: "X-CIO-Timestamp", toleranceSeconds: 8 * 24 * 3600 },
    }),
  ],
  type: read.dotted(read.field("object_type"), read.field("metric")),
  dedupeKey: "event_id",
  sample: [
    "email.opened",
    ({ subject, action, id, now }) => ({
      body: {
        event_id: compact(id),
        object_type: subject,
        metric: action,
        timestamp: epochSeconds(now),
        data: { recipient: EMAIL },
      },
    }),
  ],
});
