/**
 * Written from the `@contentful/node-apps-toolkit` package, and Contentful's "Request Verification".
 * Not confirmed by the provider: whether a retry carries a new timestamp (the tolerance allows for an old one); how
 * long it retries.
 */
import { escape as escapeQuery } from "node:querystring";
import { type Headers, headerValue } from "../../message/headers.ts";
import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { missingHeader, NOT_A_TIME, URL_MISMATCH } from "../schemes/failures.ts";
import { readTime, TIME_FORMATS } from "../schemes/timestamps.ts";
import { urlEndings } from "../schemes/urls.ts";
import type { Outgoing, Preset, Scheme } from "../types.ts";
import { compact } from "./shared.ts";

const SIGNATURE = "x-contentful-signature";
const SIGNED_HEADERS = "x-contentful-signed-headers";
const TIMESTAMP = "x-contentful-timestamp";

/** The list and the time count as signed even where the list leaves them out. */
function signedNames(headers: Headers): string[] {
  const listed = (headers[SIGNED_HEADERS] ?? "").split(",").filter((name) => Object.hasOwn(headers, name));
  return [...new Set([...listed, SIGNED_HEADERS, TIMESTAMP])].sort();
}

/** Contentful escapes a path once more than it travels, and a query twice more. */
function signedPath(url: string): string {
  const [path = "", query] = url
    .replace(/^\w+:\/\/[^/?]*/, "")
    .toWellFormed()
    .split("?");
  return encodeURI(query ? `${path}?${escapeQuery(query)}` : path);
}

function digest({ method, url, headers, body }: Outgoing, secret: string): string {
  const listed = signedNames(headers).map((name) => `${name}:${headerValue(headers, name)?.trim()}`);
  const head = [method, signedPath(url), listed.join(";")].join("\n");
  return hmac("sha256").sign(secret, [head, "\n", body]).toString("hex");
}

/** Each request lists the headers that its signature covers. */
const contentfulScheme: Scheme = {
  name: SIGNATURE,
  headers: [SIGNATURE, SIGNED_HEADERS, TIMESTAMP],
  toleranceSeconds: 24 * 3600,

  check(request, secret, url) {
    const absent = [SIGNATURE, SIGNED_HEADERS, TIMESTAMP].find((name) => !request.headers[name]);
    if (absent) return missingHeader(absent);
    const { [SIGNATURE]: given = "", [TIMESTAMP]: timestamp = "" } = request.headers;
    const matches = urlEndings(request).some((end) =>
      sameSecret(given, digest({ ...request, url: url + end }, secret)),
    );
    if (!matches) return URL_MISMATCH;
    const signed = readTime(timestamp, TIME_FORMATS.milliseconds);
    return signed ? { signedAt: signed.at } : NOT_A_TIME;
  },

  sign(request, secret, now) {
    const names = [...Object.keys(request.headers), SIGNED_HEADERS, TIMESTAMP].sort();
    const headers = { ...request.headers, [SIGNED_HEADERS]: names.join(","), [TIMESTAMP]: String(now) };
    return { ...request, headers: { ...headers, [SIGNATURE]: digest({ ...request, headers }, secret) } };
  },
};

export const preset = (): Preset => ({
  name: "Contentful",
  secret: ["Signing secret", "Shown once, when you enable request verification under Settings, Webhooks."],
  schemes: [contentfulScheme],
  mistake: [/^CFPAT-/, "an access token"],
  type: read.header("X-Contentful-Topic"),
  dedupeKey: "X-Contentful-Idempotency-Key",
  notes: [
    "It signs the URL's path, and headers that may not reach your receiver. Have the receiver check Hookrail's " +
      "signature.",
  ],
  sample: [
    "ContentManagement.Entry.publish",
    ({ type, id }) => ({
      headers: { "x-contentful-topic": type, "x-contentful-idempotency-key": id },
      body: { sys: { type: "Entry", id: compact(id) }, fields: { title: { "en-US": "Kettle" } } },
    }),
  ],
});
