/**
 * Written from razorpay/markdown-docs, "Validate and Test Webhooks".
 * Not confirmed by the provider: where the type is.
 */

import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { CHOSEN, compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Razorpay",
  secret: ["Webhook secret", CHOSEN],
  schemes: [signature({ header: "X-Razorpay-Signature" })],
  mistake: [/^rzp_(live|test)_/, "an API key's id"],
  type: read.field("event"),
  dedupeKey: "X-Razorpay-Event-Id",
  sample: [
    "payment.captured",
    ({ type, subject, id }) => ({
      headers: { "x-razorpay-event-id": compact(id) },
      body: { entity: "event", event: type, payload: { [subject]: { entity: { amount: 4200, currency: "INR" } } } },
    }),
  ],
});
