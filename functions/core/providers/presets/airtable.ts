/**
 * Written from Airtable's "Webhooks overview".
 * Not confirmed by the provider: the scheme, which was read in third parties' copies of those pages.
 */
import { isoTime } from "../../platform/clock.ts";
import { EMPTY } from "../replies.ts";
import { hmacWithKeyIn } from "../schemes/algorithms.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset } from "../types.ts";

/** A request only says that a base has changed, so it has no type and no id. */
export const preset = (): Preset => ({
  name: "Airtable",
  secret: ["MAC secret", "The macSecretBase64 in the reply to the call that creates the webhook."],
  mistake: [/^pat\w{14}\./, "a personal access token"],
  schemes: [
    signature({ header: "X-Airtable-Content-MAC", prefix: "hmac-sha256=", algorithm: hmacWithKeyIn("base64") }),
  ],
  reply: () => EMPTY,
  notes: ["A request only says that a base has changed, so it has no type. Fetch the changes from Airtable's API."],
  sample: [
    "ping",
    ({ now }) => ({
      body: { base: { id: "app00000000000000" }, webhook: { id: "ach00000000000000" }, timestamp: isoTime(now) },
    }),
  ],
});
