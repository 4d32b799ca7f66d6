/**
 * Written from Front's "Application webhooks" and "Rule webhooks", and frontapp/dynamic-objects-handler.
 * Not confirmed by the provider: where the type is; whether a retry carries a new timestamp (the tolerance allows for
 * an old one); how long it retries; that it takes its challenge back as plain text.
 */
import * as read from "../event-types.ts";
import { type Answer, echo } from "../replies.ts";
import { hmac } from "../schemes/algorithms.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Inbound, Preset } from "../types.ts";
import { compact } from "./shared.ts";

/** The challenge's header is not signed, so the body decides whether this is a handshake. */
function frontChallenge({ headers, view }: Inbound): Answer {
  return view.at("type")?.string === "sync" ? echo(headers["x-front-challenge"]) : undefined;
}

export const preset = (): Preset => ({
  name: "Front",
  secret: [
    "Signing key or API secret",
    "An app's signing key, or for a rule's webhook the API secret of the Webhooks app.",
  ],
  schemes: [
    signature({
      header: "X-Front-Signature",
      encoding: "base64",
      template: "{timestamp}:{body}",
      time: { header: "X-Front-Request-Timestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 24 * 3600 },
    }),
    { ...signature({ header: "X-Front-Signature", algorithm: hmac("sha1"), encoding: "base64" }), name: "rule" },
  ],
  type: read.field("type"),
  handshake: frontChallenge,
  notes: ["Save the key before you give Front the URL, because its challenge is signed."],
  sample: [
    "inbound_received",
    ({ type, id }) => ({ body: { type, authorization: { id: "cmp_1" }, payload: { id: `evt_${compact(id)}` } } }),
  ],
});
