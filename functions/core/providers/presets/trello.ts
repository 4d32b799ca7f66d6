/**
 * Written from Trello's "Webhooks" guide.
 * Not confirmed by the provider: the scheme, which was read in third parties' copies of those pages.
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { compact, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Trello",
  secret: ["Application secret", "Beside the API key that created the webhook. It is neither that key nor a token."],
  mistake: [/^ATTA/, "an API token"],
  schemes: [
    signature({ header: "X-Trello-Webhook", algorithm: hmac("sha1"), encoding: "base64", template: "{body}{url}" }),
  ],
  type: read.field("action.type"),
  notes: [NOTES.signsUrl],
  sample: [
    "updateCard",
    ({ type, id, now }) => ({
      body: { action: { id: compact(id), type, date: isoTime(now) }, model: { name: "Orders" } },
    }),
  ],
});
