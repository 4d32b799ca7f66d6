/**
 * Written from recurly/recurly-client-ruby, and Recurly's "Signature verification".
 * Not confirmed by the provider: where the type is; that a retry carries a new timestamp (inferred from its own check,
 * which refuses an old one).
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { respelled } from "../schemes/respelled.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { compact } from "./shared.ts";

const named = signature({
  header: "Recurly-Signature",
  key: "v1",
  template: "{timestamp}.{body}",
  time: { key: "t", format: TIME_FORMATS.milliseconds, toleranceSeconds: 300 },
});

export const preset = (): Preset => ({
  name: "Recurly",
  secret: ["Secret key", "On the Webhook Endpoints page. The endpoint must send JSON, because XML is not signed."],
  // The header is the time and then the signatures, without names.
  schemes: [
    respelled(named, "recurly-signature", {
      read: (value) => `t=${value.replaceAll(",", ",v1=")}`,
      write: (value) => value.replace(/t=|v1=/g, ""),
    }),
  ],
  type: read.dotted(read.field("object_type"), read.field("event_type")),
  sample: [
    "subscription.created",
    ({ subject, action, id, now }) => ({
      body: { id: compact(id), object_type: subject, event_type: action, event_time: isoTime(now) },
    }),
  ],
});
