/**
 * Written from the `openai` package.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */
import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { standard } from "../schemes/families.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "OpenAI",
  secret: [
    "Signing secret",
    "Shown once, when you create the webhook in the project's settings. It starts with whsec_.",
  ],
  schemes: [standard("webhook")[0]],
  mistake: [/^sk-/, "an API key"],
  type: read.field("type"),
  dedupeKey: "webhook-id",
  sample: [
    "response.completed",
    ({ type, id, now }) => ({
      headers: { "webhook-id": `wh_${compact(id)}` },
      body: { id: `evt_${compact(id)}`, object: "event", type, created_at: epochSeconds(now), data: { id: "resp_1" } },
    }),
  ],
});
