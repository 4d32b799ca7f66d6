/**
 * Written from the `@sanity/webhook` package.
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one).
 */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { CHOSEN } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Sanity",
  secret: ["Secret", CHOSEN],
  schemes: [
    signature({
      header: "Sanity-Webhook-Signature",
      key: "v1",
      encoding: "base64url",
      template: "{timestamp}.{body}",
      time: { key: "t", format: TIME_FORMATS.milliseconds, toleranceSeconds: 24 * 3600 },
    }),
  ],
  // The body is whatever the webhook's projection makes, so nothing is read from it.
  type: read.header("Sanity-Operation"),
  dedupeKey: "Idempotency-Key",
  sample: [
    "update",
    ({ type, id }) => ({
      headers: { "sanity-operation": type, "idempotency-key": id },
      body: { _id: id, _type: "product", title: "Kettle" },
    }),
  ],
});
