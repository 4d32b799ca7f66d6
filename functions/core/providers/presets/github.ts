/** Written from GitHub's "Validating webhook deliveries", and `@octokit/webhooks-methods`. */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { CHOSEN } from "./shared.ts";

export const preset = (): Preset => ({
  name: "GitHub",
  secret: ["Secret", CHOSEN],
  schemes: [signature({ header: "X-Hub-Signature-256", prefix: "sha256=" })],
  type: read.dotted(read.header("X-GitHub-Event"), read.firstOf(read.field("action"), read.payloadField("action"))),
  dedupeKey: "X-GitHub-Delivery",
  notes: ["With the suggested dedupe key, the Redeliver button makes a duplicate within the window."],
  sample: [
    "pull_request.opened",
    ({ subject, action, id }) => ({
      headers: { "x-github-event": subject, "x-github-delivery": id },
      body: {
        action,
        ...(subject === "push" ? { ref: "refs/heads/main" } : { [subject]: { number: 1, title: "Add a cart" } }),
        repository: { full_name: "example/shop" },
        sender: { login: "octocat" },
      },
    }),
  ],
});
