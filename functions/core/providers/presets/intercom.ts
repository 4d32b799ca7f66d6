/**
 * Written from Intercom's "Signed notifications".
 * Not confirmed by the provider: that the key is the client secret.
 */
import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Intercom",
  secret: ["Client secret", "Under Basic information in the Developer Hub."],
  schemes: [signature({ header: "X-Hub-Signature", prefix: "sha1=", algorithm: hmac("sha1") })],
  type: read.field("topic"),
  dedupeKey: "id",
  sample: [
    "conversation.user.created",
    ({ type, id }) => ({
      body: { type: "notification_event", id: `notif_${id}`, topic: type, data: { item: { id: "1" } } },
    }),
  ],
});
