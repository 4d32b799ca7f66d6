/**
 * Written from FastSpring's "Message Security" and "Webhooks Overview".
 * Not confirmed by the provider: where the type is; the name of its list.
 */

import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { EVENT_LIST } from "./lists.ts";
import { CHOSEN, compact } from "./shared.ts";

export const preset = (): Preset => ({
  name: "FastSpring",
  secret: ["HMAC SHA256 secret", CHOSEN],
  schemes: [signature({ header: "X-FS-Signature", encoding: "base64" })],
  type: read.eachItem("type", "events"),
  ...EVENT_LIST,
  sample: [
    "order.completed",
    ({ type, id, now }) => ({
      body: { events: [{ id: compact(id), type, live: false, created: now, data: { total: 42 } }] },
    }),
  ],
});
