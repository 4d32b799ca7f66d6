/** Written from the `chargebee` package. */
import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";
import { BASIC, compact, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Chargebee",
  secret: [
    "User name and password",
    "Choose them in the webhook's basic authentication, and enter user:password here.",
  ],
  ...BASIC,
  type: read.field("event_type"),
  dedupeKey: "id",
  notes: [NOTES.sendsOnlyCredential],
  sample: [
    "subscription_created",
    ({ type, id, now }) => ({
      body: { id: `ev_${compact(id)}`, object: "event", event_type: type, occurred_at: epochSeconds(now), content: {} },
    }),
  ],
});
