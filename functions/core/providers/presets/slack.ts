/**
 * Written from the `@slack/bolt` package.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */
import * as read from "../event-types.ts";
import { type Answer, EMPTY, jsonReply } from "../replies.ts";
import { postedField } from "../schemes/body-fields.ts";
import { v0 } from "../schemes/families.ts";
import type { Inbound, Preset } from "../types.ts";
import { compact } from "./shared.ts";

const slackCommand: read.Reader = (request) =>
  postedField(request, "command") === undefined ? undefined : "slash_command";

function slackSslCheck(request: Inbound): Answer {
  // The check is a few bytes long, so a longer body need not be parsed before it is verified.
  const has = (name: string): boolean => postedField(request, name) !== undefined;
  return request.body.length < 200 && has("ssl_check") && !has("command") ? EMPTY : undefined;
}

function slackChallenge({ view }: Inbound): Answer {
  return view.at("type")?.string === "url_verification"
    ? jsonReply(200, { challenge: view.textAt("challenge") })
    : undefined;
}

/** Slack shows the reply to a command or an interaction to the person who made it. */
function slackReply({ view }: Inbound): Answer {
  return view.isObject ? undefined : EMPTY;
}

export const preset = (): Preset => ({
  name: "Slack",
  secret: ["Signing secret", "Under Basic Information, App Credentials."],
  schemes: [v0("Slack")],
  mistake: [/^(xox[bp]|xapp)-/, "an access token"],
  type: read.firstOf(read.field("event.type"), read.field("type"), read.payloadField("type"), slackCommand),
  dedupeKey: "event_id",
  probe: slackSslCheck,
  handshake: slackChallenge,
  reply: slackReply,
  notes: [
    "Save the secret before you give Slack the URL, because its challenge is signed.",
    "Commands and interactions get an empty 200. Your receiver can answer through response_url.",
  ],
  sample: [
    "app_mention",
    ({ type, id }) => ({
      body: { type: "event_callback", event_id: `Ev${compact(id)}`, event: { type, channel: "C1", text: "Hello" } },
    }),
  ],
});
