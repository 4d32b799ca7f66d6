/** Written from WebhookActor.cpp in tdlib/telegram-bot-api. */

import { epochSeconds } from "../../platform/clock.ts";
import type * as read from "../event-types.ts";
import { credential } from "../schemes/credentials.ts";
import type { Preset } from "../types.ts";
import { NOTES, numeric } from "./shared.ts";

const telegramUpdate: read.Reader = ({ view }) =>
  view.isObject ? view.json?.entries().find(([name]) => name !== "update_id")?.[0] : undefined;

export const preset = (): Preset => ({
  name: "Telegram",
  secret: ["Secret token", "Choose one, and pass it to setWebhook as secret_token."],
  schemes: [credential("X-Telegram-Bot-Api-Secret-Token")],
  mistake: [/^\d+:/, "the bot's token"],
  type: telegramUpdate,
  dedupeKey: "update_id",
  notes: [NOTES.sendsOnlyCredential],
  sample: [
    "message",
    ({ type, id, now }) => ({
      body: { update_id: numeric(id), [type]: { chat: { id: 1 }, date: epochSeconds(now), text: "Hello" } },
    }),
  ],
});
