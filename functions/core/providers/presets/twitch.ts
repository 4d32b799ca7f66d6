/**
 * Written from Twitch's "Handling webhook events", and twitchdev/twitch-cli.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */
import * as read from "../event-types.ts";
import { type Answer, echo } from "../replies.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Inbound, Preset } from "../types.ts";

/** A revocation names the subscription's type too, and must not pass for one of its events. */
const twitchRevocation: read.Reader = ({ headers }) =>
  headers["twitch-eventsub-message-type"] === "revocation" ? "revocation" : undefined;

/** Twitch also names the kind of message in a header, but only the body is signed. */
function twitchChallenge({ view }: Inbound): Answer {
  return view.at("event")?.kind === "object" ? undefined : echo(view.textAt("challenge"));
}

export const preset = (): Preset => ({
  name: "Twitch EventSub",
  secret: ["Secret", "Choose 10 to 100 characters, and pass them as the subscription's transport secret."],
  schemes: [
    signature({
      header: "Twitch-Eventsub-Message-Signature",
      prefix: "sha256=",
      template: "{id}{timestamp}{body}",
      idHeader: "Twitch-Eventsub-Message-Id",
      time: { header: "Twitch-Eventsub-Message-Timestamp", format: TIME_FORMATS.iso, toleranceSeconds: 600 },
    }),
  ],
  type: read.firstOf(
    twitchRevocation,
    read.field("subscription.type"),
    read.header("Twitch-Eventsub-Subscription-Type"),
  ),
  dedupeKey: "Twitch-Eventsub-Message-Id",
  handshake: twitchChallenge,
  notes: ["Save the secret before you subscribe, because the challenge is signed."],
  sample: [
    "channel.follow",
    ({ type, id }) => ({
      headers: {
        "twitch-eventsub-message-id": id,
        "twitch-eventsub-message-type": "notification",
        "twitch-eventsub-subscription-type": type,
      },
      body: { subscription: { type, status: "enabled" }, event: { user_id: "1", broadcaster_user_id: "2" } },
    }),
  ],
});
