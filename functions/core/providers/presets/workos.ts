/**
 * Written from the `@workos-inc/node` package, and WorkOS's guide to webhooks.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { compact, EMAIL } from "./shared.ts";

export const preset = (): Preset => ({
  name: "WorkOS",
  secret: ["Webhook secret", "On the endpoint's page under Webhooks, once WorkOS has the URL."],
  schemes: [
    signature({
      header: "WorkOS-Signature",
      key: "v1",
      template: "{timestamp}.{body}",
      time: { key: "t", format: TIME_FORMATS.milliseconds, toleranceSeconds: 300 },
    }),
  ],
  mistake: [/^sk_/, "an API key"],
  type: read.field("event"),
  dedupeKey: "id",
  sample: [
    "user.created",
    ({ type, id, now }) => ({
      body: { id: `event_${compact(id)}`, event: type, created_at: isoTime(now), data: { email: EMAIL } },
    }),
  ],
});
