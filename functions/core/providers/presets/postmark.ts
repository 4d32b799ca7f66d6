/** Written from Postmark's "Webhooks overview", and the `postmark` package. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";
import { BASIC, EMAIL, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Postmark",
  secret: [
    "User name and password",
    "Choose them, and enter user:password here. Give Postmark the URL as https://user:password@…",
  ],
  ...BASIC,
  type: read.field("RecordType"),
  notes: [NOTES.sendsOnlyCredential],
  sample: [
    "Delivery",
    ({ type, id, now }) => ({
      body: { RecordType: type, MessageID: id, Recipient: EMAIL, DeliveredAt: isoTime(now) },
    }),
  ],
});
