/** Parts that several presets have in common. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { jsonReply } from "../replies.ts";
import { basicScheme } from "../schemes/credentials.ts";
import { standard } from "../schemes/families.ts";
import type { Preset, Sample } from "../types.ts";

/** The help for a secret that the user makes up. */
export const CHOSEN = "Choose one, and enter the same text here and in the provider's webhook settings.";

export const NOTES = {
  signsUrl:
    "It signs the URL, so give it the source's URL exactly as shown. A receiver that checks the signature again " +
    "must use that URL too.",
  keepsOldTimestamp:
    "Its signature cannot be renewed for a late delivery, so have your receiver allow old timestamps, or check " +
    "Hookrail's signature.",
  sendsOnlyCredential:
    "It sends a credential and does not sign the body. The credential is not forwarded, so have your receiver " +
    "check Hookrail's signature.",
};

export const SVIX = {
  schemes: [...standard("svix"), ...standard("webhook")],
  type: read.field("type"),
  dedupeKey: "svix-id",
  dedupeFallback: read.header("webhook-id"),
};

const CHALLENGE = { "www-authenticate": 'Basic realm="Hookrail", charset="UTF-8"' };

export const BASIC = {
  schemes: [basicScheme],
  refusalHeaders: CHALLENGE,
  // Some senders present their credentials only after a challenge, so the first half of each webhook has none.
  probe({ headers }) {
    const reply = jsonReply(401, { error: { code: "unauthorized", message: "The header Authorization is missing." } });
    return "authorization" in headers ? undefined : { ...reply, headers: { ...reply.headers, ...CHALLENGE } };
  },
} satisfies Partial<Preset>;

/* The rest is for samples. */

export const EMAIL = "customer@example.com";

/** Makes an id in a provider's style from a UUID. */
export const compact = (id: string): string => id.replaceAll("-", "").slice(0, 24);
export const numeric = (id: string): number => Number.parseInt(id.slice(0, 7), 16);

export function standardSample(family: "webhook" | "svix", usual: string, data: object): Sample {
  return [
    usual,
    ({ type, id, now }) => ({
      headers: { [`${family}-id`]: `msg_${compact(id)}` },
      body: { type, timestamp: isoTime(now), data },
    }),
  ];
}

export const GENERIC_SAMPLE: Sample = [
  "order.created",
  ({ type, id }) => ({ body: { id, type, data: { total: 4200 } } }),
];
