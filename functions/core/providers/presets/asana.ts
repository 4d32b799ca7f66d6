/**
 * Written from Asana's "Webhooks" guide and the webhook server in Asana/devrel-examples.
 * Not confirmed by the provider: where the type is.
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { EMPTY } from "../replies.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { eachEvent, hasNoEvents } from "./lists.ts";
import { numeric } from "./shared.ts";

const SECRET_HEADER = "x-hook-secret";

export const preset = (): Preset => ({
  name: "Asana",
  secret: ["Hook secret", "Leave it blank. Asana sends it when you create the webhook, and the source keeps it."],
  mistake: [/^\d\/\d+[/:]/, "a personal access token"],
  schemes: [{ ...signature({ header: "X-Hook-Signature" }), credentialHeader: SECRET_HEADER }],
  type: eachEvent("events", read.dotted(read.field("resource.resource_type"), read.field("action"))),
  batchPath: "events",
  sendsSecret: true,
  offer({ headers }) {
    const secret = headers[SECRET_HEADER]?.trim() ?? "";
    return /^[!-~]{16,256}$/.test(secret)
      ? { secret, reply: { status: 200, headers: { [SECRET_HEADER]: secret } } }
      : undefined;
  },
  // An empty list is a heartbeat.
  handshake: (request) => (hasNoEvents(request) ? EMPTY : undefined),
  notes: [
    "The source keeps the first secret that Asana sends, and refuses any other. Give each webhook its own source, " +
      "or remove the secret before you create the webhook again.",
  ],
  sample: [
    "task.changed",
    ({ subject, action, id, now }) => ({
      body: {
        events: [{ action, created_at: isoTime(now), resource: { gid: String(numeric(id)), resource_type: subject } }],
      },
    }),
  ],
});
