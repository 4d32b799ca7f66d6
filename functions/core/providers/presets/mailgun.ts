/**
 * Written from Mailgun's "Securing webhooks".
 * Not confirmed by the provider: where the type is.
 */

import { randomBytes } from "node:crypto";
import { epochSeconds } from "../../platform/clock.ts";
import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { postedField, withField } from "../schemes/body-fields.ts";
import { MISMATCH, NOT_A_TIME } from "../schemes/failures.ts";
import { readTime, TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Content, Preset, Scheme } from "../types.ts";
import { compact, EMAIL, NOTES } from "./shared.ts";

/** Mailgun signs a timestamp and a random token, and puts all three in the body. The event itself is not signed. */
const mailgunScheme: Scheme = {
  name: "body",
  // Its last retry comes 8 hours and 5 minutes after the first attempt, and still carries that attempt's signature.
  toleranceSeconds: 9 * 3600,

  check(request, secret) {
    const field = fieldsOf(request);
    const [timestamp, token] = [field("timestamp"), field("token")];
    const given = [field("signature"), field("parent-signature")].flatMap((text) => text || []);
    if (!timestamp || !token || given.length === 0) {
      return { stage: "absent", reason: "The signature, its timestamp or its token is missing from the body." };
    }
    const expected = digest(secret, timestamp, token);
    if (!given.some((text) => sameSecret(text.toLowerCase(), expected))) return MISMATCH;
    const signed = readTime(timestamp, TIME_FORMATS.seconds);
    return signed ? { signedAt: signed.at, token: timestamp + token } : NOT_A_TIME;
  },

  sign(request, secret, now) {
    const [timestamp, token] = [TIME_FORMATS.seconds.write(now), randomBytes(25).toString("hex")];
    const signature = { timestamp, token, signature: digest(secret, timestamp, token) };
    return { ...request, body: withField(request.body, "signature", JSON.stringify(signature)) };
  },
};

function mailgunToken(request: Content): string | undefined {
  return fieldsOf(request)("token");
}

function digest(secret: string, timestamp: string, token: string): string {
  return hmac("sha256").sign(secret, [timestamp, token]).toString("hex");
}

/** Events are JSON. Inbound mail is a form, which is multipart if it has attachments. */
function fieldsOf(request: Content): (name: string) => string | undefined {
  const { view } = request;
  if (view.isObject) return (name) => view.textAt(`signature.${name}`);
  const text = view.content.toString("latin1");
  const part = (name: string): RegExp =>
    new RegExp(`; name="${name}"\r\n(?:[^\r\n]{1,200}\r\n){0,3}\r\n([^\r\n]{1,200})\r\n--`);
  return (name) => postedField(request, name) ?? part(name).exec(text)?.[1];
}

export const preset = (): Preset => ({
  name: "Mailgun",
  secret: ["HTTP webhook signing key", "On the Webhooks page. It is not the API key."],
  schemes: [mailgunScheme],
  type: read.firstOf(read.field("event-data.event"), read.formField("event")),
  dedupeKey: "signature.token",
  dedupeFallback: mailgunToken,
  finalRefusalStatus: 406,
  notes: [
    "It signs a timestamp and a token, but not the event, so a token admits only the first body that comes with it.",
    "A request that is kept in quarantine gets 406, which stops Mailgun's retries.",
    NOTES.keepsOldTimestamp,
  ],
  sample: [
    "delivered",
    ({ type, id, now }) => ({
      body: { "event-data": { id: compact(id), event: type, recipient: EMAIL, timestamp: epochSeconds(now) } },
    }),
  ],
});
