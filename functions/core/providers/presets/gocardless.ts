/** Written from the `gocardless-nodejs` package. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { EVENT_LIST, eachEvent } from "./lists.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "GoCardless",
  secret: ["Webhook endpoint secret", "On the webhook endpoint's page in the dashboard, under Developers."],
  schemes: [signature({ header: "Webhook-Signature" })],
  mistake: [/^(live|sandbox)_[\w-]{40}$/, "an access token"],
  type: eachEvent("events", read.dotted(read.field("resource_type"), read.field("action"))),
  ...EVENT_LIST,
  notes: [
    "Hookrail's own webhook-signature replaces GoCardless's header of that name, so your receiver must check " +
      "Hookrail's signature.",
  ],
  sample: [
    "payments.confirmed",
    ({ subject, action, id, now }) => ({
      body: { events: [{ id: `EV${compact(id)}`, created_at: isoTime(now), resource_type: subject, action }] },
    }),
  ],
});
