/**
 * Written from Persona's "Webhook Best Practices".
 * Not confirmed by the provider: where the type is; whether a retry carries a new timestamp (the tolerance allows for
 * an old one); how long it retries; that the dedupe key is the same on a retry.
 */

import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { seconds } from "../schemes/families.ts";
import { COMMAS } from "../schemes/pairs.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Persona",
  secret: ["Webhook secret", "On the webhook's page under Integration, Webhooks."],
  schemes: [
    signature({
      header: "Persona-Signature",
      // While a secret is being rotated, the header holds two sets of pairs with a space between them.
      syntax: { ...COMMAS, splitAt: /[, ]/ },
      key: "v1",
      template: "{timestamp}.{body}",
      time: seconds({ key: "t" }, 3 * 24 * 3600),
    }),
  ],
  mistake: [/^persona_(sandbox|production)_/, "an API key"],
  type: read.field("data.attributes.name"),
  dedupeKey: "data.id",
  sample: [
    "inquiry.completed",
    ({ type, id, now }) => ({
      body: {
        data: {
          type: "event",
          id: `evt_${compact(id)}`,
          attributes: { name: type, "created-at": isoTime(now), payload: {} },
        },
      },
    }),
  ],
});
