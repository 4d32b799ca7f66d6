/**
 * Written from the `@mux/mux-node` package.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Mux",
  secret: ["Signing secret", "Next to the webhook under Settings, Webhooks. Each endpoint has its own."],
  schemes: [
    signature({ header: "Mux-Signature", key: "v1", template: "{timestamp}.{body}", time: seconds({ key: "t" }) }),
  ],
  type: read.field("type"),
  dedupeKey: "id",
  sample: [
    "video.asset.ready",
    ({ type, id, now }) => ({
      body: { type, id, created_at: isoTime(now), object: { type: "asset", id: "1" }, data: { status: "ready" } },
    }),
  ],
});
