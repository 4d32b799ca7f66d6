/** Written from GitLab's web_hook_service.rb. */
import * as read from "../event-types.ts";
import { credential } from "../schemes/credentials.ts";
import { standard } from "../schemes/families.ts";
import type { Preset, Scheme } from "../types.ts";

/** GitLab's other mode takes any text as a token, so only the prefix says that a secret is for signing. */
function gitLabSigning(): Scheme {
  const [scheme] = standard("webhook");
  return { ...scheme, keyProblem: (key) => (key.startsWith("whsec_") ? scheme.keyProblem?.(key) : "lacks whsec_") };
}

export const preset = (): Preset => ({
  name: "GitLab",
  secret: ["Secret token or signing token", "Either the secret token that you chose, or the whsec_ signing token."],
  schemes: [gitLabSigning(), credential("X-Gitlab-Token")],
  type: read.firstOf(read.field("object_kind"), read.field("event_name"), read.header("X-Gitlab-Event")),
  dedupeKey: "Idempotency-Key",
  notes: [
    "A secret token does not sign the body, and is not forwarded. The tolerance applies only to a signing token.",
  ],
  sample: [
    "push",
    ({ type, id }) => ({
      headers: {
        "x-gitlab-event": `${type.replaceAll("_", " ").replace(/\b\w/g, (letter) => letter.toUpperCase())} Hook`,
        "idempotency-key": id,
        "webhook-id": id,
      },
      body: { object_kind: type, ref: "refs/heads/main", project: { path_with_namespace: "example/shop" } },
    }),
  ],
});
