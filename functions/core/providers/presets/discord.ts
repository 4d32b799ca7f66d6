/**
 * Written from the `discord-interactions` package.
 * Not confirmed by the provider: the timestamp's unit; whether a retry carries a new timestamp (the tolerance allows
 * for an old one).
 */

import { isoTime } from "../../platform/clock.ts";
import { sha256 } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { type Answer, jsonReply } from "../replies.ts";
import { hexEd25519 } from "../schemes/algorithms.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Inbound, Preset, ProviderReply } from "../types.ts";
import { NOTES } from "./shared.ts";

const DISCORD_INTERACTIONS = new Map<string | undefined, string>([
  ["2", "APPLICATION_COMMAND"],
  ["3", "MESSAGE_COMPONENT"],
  ["4", "APPLICATION_COMMAND_AUTOCOMPLETE"],
  ["5", "MODAL_SUBMIT"],
]);

/** Discord wants a content type even on an empty reply. */
const DISCORD_ACKNOWLEDGED: ProviderReply = { status: 204, headers: { "content-type": "application/json" } };

/** By the interaction's type: "thinking…" for a command or a modal, no change for a button, no suggestions. */
const DISCORD_DEFERRALS = new Map<string | undefined, object>([
  ["2", { type: 5 }],
  ["3", { type: 6 }],
  ["4", { type: 8, data: { choices: [] } }],
  ["5", { type: 5 }],
]);

const discordInteraction: read.Reader = ({ view }) => DISCORD_INTERACTIONS.get(view.textAt("type"));

/** Type 1 is a ping among interactions, but an event among webhook events. Only the latter has `event`. */
function discordPing({ view }: Inbound): Answer {
  if (view.at("event")?.kind === "object") return undefined;
  if (view.textAt("type") === "0") return DISCORD_ACKNOWLEDGED;
  return view.textAt("type") === "1" ? jsonReply(200, { type: 1 }) : undefined;
}

function discordReply({ view }: Inbound): Answer {
  const deferral = DISCORD_DEFERRALS.get(view.textAt("type"));
  return deferral ? jsonReply(200, deferral) : DISCORD_ACKNOWLEDGED;
}

export const preset = (): Preset => ({
  name: "Discord",
  secret: ["Public key", "Under General Information in the developer portal."],
  schemes: [
    signature({
      header: "X-Signature-Ed25519",
      algorithm: hexEd25519,
      template: "{timestamp}{body}",
      // It retries for ten minutes.
      time: seconds({ header: "X-Signature-Timestamp" }, 900),
    }),
  ],
  type: read.firstOf(read.field("event.type"), discordInteraction),
  dedupeKey: "id",
  // A webhook event has no id, but its body holds the time to the microsecond.
  dedupeFallback: ({ body }) => sha256(body),
  handshake: discordPing,
  isRoutineTest: (request) => discordPing(request) !== undefined,
  reply: discordReply,
  notes: [
    "Save the public key before you give Discord the URL, because its ping is signed.",
    "An interaction is answered with a deferral, so your receiver answers with the interaction's token. " +
      "Autocomplete gets no choices.",
    NOTES.keepsOldTimestamp,
  ],
  sample: [
    "APPLICATION_AUTHORIZED",
    ({ type, now }) => ({
      body: { version: 1, application_id: "1", type: 1, event: { type, timestamp: isoTime(now), data: {} } },
    }),
  ],
});
