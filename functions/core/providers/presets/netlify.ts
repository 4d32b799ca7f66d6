/**
 * Written from "Payload signature" in Netlify's "Deploy notifications".
 * Not confirmed by the provider: where the type is; the scheme, which was read in third parties' copies of those pages.
 */
import { hash } from "node:crypto";
import { BodyView } from "../../message/body-view.ts";
import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { MISMATCH, missingHeader } from "../schemes/failures.ts";
import type { Preset, Scheme } from "../types.ts";
import { CHOSEN, compact } from "./shared.ts";

const HEADER = "x-webhook-signature";

/** A JWS whose claims hold the body's hash. It is always checked as HS256, whatever algorithm it names. */
const jws: Scheme = {
  name: HEADER,

  check({ headers, body }, secret) {
    const token = headers[HEADER]?.trim();
    if (!token) return missingHeader("X-Webhook-Signature");
    const [head = "", payload = ""] = token.split(".");
    if (!sameSecret(token, sealed(`${head}.${payload}`, secret))) return MISMATCH;
    const claims = new BodyView(Buffer.from(payload, "base64url"));
    return claims.textAt("iss") === "netlify" && claims.textAt("sha256") === hash("sha256", body)
      ? {}
      : { stage: "mismatch", reason: "The body or the issuer does not match the signature's claims." };
  },

  sign(request, secret) {
    const parts = [
      { alg: "HS256", typ: "JWT" },
      { iss: "netlify", sha256: hash("sha256", request.body) },
    ].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
    return { ...request, headers: { ...request.headers, [HEADER]: sealed(parts.join("."), secret) } };
  },
};

function sealed(text: string, secret: string): string {
  return `${text}.${hmac("sha256").sign(secret, [text]).toString("base64url")}`;
}

export const preset = (): Preset => ({
  name: "Netlify",
  secret: ["JWS secret token", CHOSEN],
  mistake: [/^nfp_/, "a personal access token"],
  schemes: [jws],
  type: read.header("X-Netlify-Event"),
  sample: [
    "deploy_created",
    ({ type, id }) => ({
      headers: { "x-netlify-event": type },
      body: { id: compact(id), site_id: id, state: "ready", branch: "main", context: "production" },
    }),
  ],
});
