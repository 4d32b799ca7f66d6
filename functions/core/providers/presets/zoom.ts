/**
 * Written from zoom/webhook-sample.
 * Not confirmed by the provider: the timestamp's unit; whether a retry carries a new timestamp (the tolerance allows
 * for an old one).
 */
import * as read from "../event-types.ts";
import { type Answer, jsonReply } from "../replies.ts";
import { hmac } from "../schemes/algorithms.ts";
import { v0 } from "../schemes/families.ts";
import type { Inbound, Preset } from "../types.ts";

/** The reply is a signature over text that the caller chose, so it must only ever follow verification. */
function zoomValidation({ view }: Inbound, secret: string): Answer {
  if (view.at("event")?.string !== "endpoint.url_validation") return undefined;
  const plainToken = view.textAt("payload.plainToken") ?? "";
  return jsonReply(200, { plainToken, encryptedToken: hmac("sha256").sign(secret, [plainToken]).toString("hex") });
}

export const preset = (): Preset => ({
  name: "Zoom",
  secret: ["Secret token", "On the app's Features page. Save it here before you validate the URL."],
  // Its last retry comes 85 minutes after the first attempt.
  schemes: [v0("Zm", 2 * 3600)],
  type: read.field("event"),
  handshake: zoomValidation,
  sample: [
    "meeting.started",
    ({ type, now }) => ({
      body: { event: type, event_ts: now, payload: { object: { id: "1", topic: "Planning" } } },
    }),
  ],
});
