/** Recipes that several providers share. */
import type { Scheme } from "../types.ts";
import { standardEd25519, standardHmac } from "./algorithms.ts";
import { SPACES } from "./pairs.ts";
import { type Recipe, signature } from "./signature.ts";
import { TIME_FORMATS } from "./timestamps.ts";

/** The usual timestamp: Unix seconds, good for five minutes. */
export function seconds(place: { key: string } | { header: string }): Recipe["time"] {
  return { ...place, format: TIME_FORMATS.seconds, toleranceSeconds: 300 };
}

/** Slack's scheme, which Zoom copied. Zoom does not say which unit its timestamp has, so any will do. */
export function v0(vendor: string): Scheme {
  const time = { header: `X-${vendor}-Request-Timestamp`, toleranceSeconds: 300 };
  return signature({ header: `X-${vendor}-Signature`, prefix: "v0=", template: "v0:{timestamp}:{body}", time });
}

/** Standard Webhooks under one family of header names: with a shared secret, and with a public key. */
export function standard(family: "webhook" | "svix"): [shared: Scheme, publicKey: Scheme] {
  const recipe: Recipe = {
    header: `${family}-signature`,
    syntax: SPACES,
    encoding: "base64",
    template: "{id}.{timestamp}.{body}",
    idHeader: `${family}-id`,
    time: seconds({ header: `${family}-timestamp` }),
  };
  return [
    signature({ ...recipe, key: "v1", algorithm: standardHmac }),
    signature({ ...recipe, key: "v1a", algorithm: standardEd25519 }),
  ];
}

/** GitLab's other mode takes any text as a token, so only the prefix says that a secret is for signing. */
export function gitLabSigning(): Scheme {
  const [scheme] = standard("webhook");
  return { ...scheme, keyProblem: (key) => (key.startsWith("whsec_") ? scheme.keyProblem?.(key) : "lacks whsec_") };
}
