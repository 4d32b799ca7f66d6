/**
 * Written from Bitbucket Data Center's "Event payload", and third parties' accounts of the signature and of Cloud.
 * Not confirmed by the provider: the signature's form, and Cloud's header names; that the dedupe key is the same on a
 * retry.
 */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";
import { CHOSEN } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Bitbucket",
  secret: ["Secret", CHOSEN],
  schemes: [signature({ header: "X-Hub-Signature", prefix: "sha256=" })],
  type: read.header("X-Event-Key"),
  dedupeKey: "X-Request-UUID",
  dedupeFallback: read.header("X-Request-Id"),
  sample: [
    "repo:push",
    ({ type, id }) => ({
      headers: { "x-event-key": type, "x-request-uuid": id },
      body: { repository: { full_name: "example/shop" }, push: { changes: [{ new: { name: "main" } }] } },
    }),
  ],
});
