/** Written from Microsoft's "Create an Outgoing Webhook" and OfficeDev/Microsoft-Teams-Samples. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { jsonReply } from "../replies.ts";
import { hmacWithKeyIn } from "../schemes/algorithms.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Microsoft Teams",
  aliases: ["teams"],
  secret: ["Security token", "Shown once, when you create the outgoing webhook under Manage team, Apps."],
  mistake: [/^https:/i, "the URL of an incoming webhook"],
  schemes: [
    signature({ header: "Authorization", prefix: "HMAC ", encoding: "base64", algorithm: hmacWithKeyIn("base64") }),
  ],
  type: read.field("type"),
  // Teams expects a message, which it posts in the thread.
  reply: () => jsonReply(200, { type: "message", text: "Received." }),
  notes: ['Teams posts the reply "Received." in the thread. Your receiver\'s own reply never reaches it.'],
  sample: [
    "message",
    ({ type, now }) => ({ body: { type, id: String(now), timestamp: isoTime(now), text: "<at>Orders</at> status" } }),
  ],
});
