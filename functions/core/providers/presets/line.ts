/** Written from the `@line/bot-sdk` package. */
import * as read from "../event-types.ts";
import { EMPTY } from "../replies.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { hasNoEvents } from "./lists.ts";
import { compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "LINE",
  secret: ["Channel secret", "On the channel's Basic settings tab. It is not the channel access token."],
  schemes: [signature({ header: "X-Line-Signature", encoding: "base64" })],
  type: read.eachItem("type", "events"),
  batchPath: "events",
  // It checks the URL with an empty list of events.
  handshake: (request) => (hasNoEvents(request) ? EMPTY : undefined),
  notes: ["Save the secret before you verify the URL, because that check is signed."],
  sample: [
    "message",
    ({ type, id, now }) => ({
      body: {
        destination: "U1",
        events: [{ type, webhookEventId: compact(id), timestamp: now, message: { type: "text", text: "Hello" } }],
      },
    }),
  ],
});
