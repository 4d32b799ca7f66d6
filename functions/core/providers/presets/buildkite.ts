/** Written from buildkite/docs, "Pipelines webhooks". */
import * as read from "../event-types.ts";
import { credential } from "../schemes/credentials.ts";
import { seconds } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Buildkite",
  secret: ["Token", "On the webhook under Settings, Notification Services. Have it sent as a signature if you can."],
  schemes: [
    signature({
      header: "X-Buildkite-Signature",
      key: "signature",
      template: "{timestamp}.{body}",
      time: seconds({ key: "timestamp" }),
    }),
    credential("X-Buildkite-Token"),
  ],
  mistake: [/^bk(ua|ct)_/, "an API or agent token"],
  type: read.field("event"),
  notes: ["In token mode the body is unsigned, and X-Buildkite-Token is not forwarded. Choose the signature instead."],
  sample: [
    "build.finished",
    ({ type, id }) => ({
      headers: { "x-buildkite-event": type },
      body: { event: type, build: { id, state: "passed" }, pipeline: { slug: "shop" } },
    }),
  ],
});
