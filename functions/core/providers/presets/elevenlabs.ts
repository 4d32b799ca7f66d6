/**
 * Written from elevenlabs/elevenlabs-js.
 * Not confirmed by the provider: where the type is; that a retry carries a new timestamp (inferred from its own check,
 * which refuses an old one).
 */
import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "ElevenLabs",
  secret: ["Shared secret", "Shown once, when you create the webhook."],
  schemes: [
    signature({
      header: "ElevenLabs-Signature",
      key: "v0",
      template: "{timestamp}.{body}",
      time: seconds({ key: "t" }, 1800),
    }),
  ],
  mistake: [/^sk_/, "an API key"],
  type: read.field("type"),
  sample: [
    "post_call_transcription",
    ({ type, id, now }) => ({
      body: { type, event_timestamp: epochSeconds(now), data: { conversation_id: compact(id) } },
    }),
  ],
});
