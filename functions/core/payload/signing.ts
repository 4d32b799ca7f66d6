/** The signatures by which a receiver knows that a request is ours. */
import { createHmac, randomBytes } from "node:crypto";
import type { DestinationSecrets } from "../config/destination.ts";
import type { Headers } from "../message/headers.ts";
import { epochSeconds } from "../platform/clock.ts";

const PREFIX = "whsec_";

export function newSigningSecret(): string {
  return PREFIX + randomBytes(32).toString("base64");
}

/** Our own signature, and the Standard Webhooks one, which also carries a retired secret's until that lapses. */
export function signatureHeaders(
  { signingSecret, retired = [] }: Pick<DestinationSecrets, "signingSecret" | "retired">,
  id: string,
  body: Uint8Array,
  now: number,
  alsoAsSvix = false,
): Headers {
  const timestamp = String(epochSeconds(now));
  const secrets = [signingSecret, ...retired.filter(({ until }) => now < until).map((each) => each.signingSecret)];
  const standard = secrets.map((secret) => {
    const key = Buffer.from(secret.slice(PREFIX.length), "base64");
    return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
  });
  const own = createHmac("sha256", signingSecret).update(`${timestamp}.`).update(body).digest("hex");
  const named = (prefix: string): Headers => ({
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: timestamp,
    [`${prefix}-signature`]: standard.join(" "),
  });
  return {
    "x-hookrail-timestamp": timestamp,
    "x-hookrail-signature": `sha256=${own}`,
    ...named("webhook"),
    ...(alsoAsSvix && named("svix")),
  };
}
