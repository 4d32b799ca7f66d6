/**
 * Written from the @notionhq/client package and Notion's "Webhooks" reference.
 * Not confirmed by the provider: that the dedupe key is the same on a retry.
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { EMPTY } from "../replies.ts";
import { signature } from "../schemes/signature.ts";
import type { Content, Failure, Preset } from "../types.ts";

/** A person must paste the token back into Notion. A saved secret cannot be read, so the request goes to quarantine. */
const TOKEN_HAS_COME: Failure = {
  stage: "absent",
  reason: "This is Notion's handshake. Paste its verification_token into Notion, and save it as the source's secret.",
};

function bringsToken({ view }: Content): boolean {
  return view.at("verification_token") !== undefined;
}

export const preset = (): Preset => ({
  name: "Notion",
  secret: ["Verification token", "Leave it blank, and create the subscription. The token then waits in quarantine."],
  mistake: [/^ntn_/, "an API token"],
  schemes: [signature({ header: "X-Notion-Signature", prefix: "sha256=" })],
  credentialsInBody: /"verification_token"\s*:\s*"([^"]{1,255})"/g,
  type: read.field("type"),
  dedupeKey: "id",
  sendsSecret: true,
  probe: (request) => (bringsToken(request) ? TOKEN_HAS_COME : undefined),
  isRoutineTest: bringsToken,
  refusalReply: (request, isKept) => (isKept && bringsToken(request) ? EMPTY : undefined),
  notes: [
    "An editor can read the verification_token in the quarantined handshake. Paste it into Notion, save it as the " +
      "secret, and discard the request.",
  ],
  sample: [
    "page.created",
    ({ type, id, now }) => ({
      body: { id, timestamp: isoTime(now), type, attempt_number: 1, entity: { id, type: "page" } },
    }),
  ],
});
