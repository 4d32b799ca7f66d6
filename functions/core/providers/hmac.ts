import { createHmac } from "node:crypto";
import { type Headers, headerValue } from "../domain/headers.ts";
import type { HmacSettings } from "../domain/model.ts";
import { epochSeconds, SECOND } from "../runtime/clock.ts";
import { sameSecret } from "../runtime/vault.ts";
import type { Scheme } from "./types.ts";

/** The scheme that a source's own `verification_*` settings describe. */
export function hmacScheme(settings: HmacSettings): Scheme {
  const { header = "", algorithm = "sha256", encoding = "hex", signaturePrefix = "", signatureKey = "v1" } = settings;
  const { headerFormat, timestampKey, timestampHeader, payloadTemplate = "{body}", toleranceSeconds } = settings;
  const isKv = headerFormat === "kv";
  const signsTime = payloadTemplate.includes("{timestamp}");

  function sign(secret: string, body: Buffer, timestamp = ""): string {
    const hmac = createHmac(algorithm, secret);
    for (const part of payloadTemplate.split(/(\{body\}|\{timestamp\})/)) {
      hmac.update(part === "{body}" ? body : part === "{timestamp}" ? timestamp : part);
    }
    return hmac.digest(encoding);
  }

  function timestampIn(headers: Headers): string | undefined {
    const inSignature =
      isKv && timestampKey ? valuesOf(headerValue(headers, header) ?? "", timestampKey)[0] : undefined;
    return inSignature ?? (timestampHeader && headerValue(headers, timestampHeader)?.trim());
  }

  return {
    check(request, secret) {
      const value = headerValue(request.headers, header);
      if (!value) return `The signature header ${header} is missing.`;
      const signatures = isKv ? valuesOf(value, signatureKey) : [value.trim()];
      if (signatures.length === 0) return `The signature header ${header} has no ${signatureKey} signature.`;
      const timestamp = timestampIn(request.headers);
      if (!timestamp && (signsTime || toleranceSeconds !== undefined)) return "The timestamp is missing.";

      const expected = sign(secret, request.body, timestamp);
      const matches = signatures
        .map((text) => (text.startsWith(signaturePrefix) ? text.slice(signaturePrefix.length).trim() : text))
        .some((signature) => sameSecret(encoding === "hex" ? signature.toLowerCase() : signature, expected));
      if (!matches && !request.headerIs(header, signaturePrefix + expected)) return "The signature does not match.";

      if (toleranceSeconds === undefined) return undefined;
      const age = (request.receivedAt - parseTimestamp(timestamp ?? "")) / SECOND;
      if (Number.isNaN(age)) return "The timestamp is not a time.";
      return Math.abs(Math.trunc(age)) > toleranceSeconds
        ? `The timestamp is outside the tolerance of ${toleranceSeconds} seconds.`
        : undefined;
    },

    refresh(headers, body, secret, now) {
      if (!signsTime) return {};
      const timestamp = spelledLike(timestampIn(headers) ?? "", now);
      const signature = signaturePrefix + sign(secret, body, timestamp);
      const pairs = `${timestampKey ? `${timestampKey}=${timestamp},` : ""}${signatureKey}=${signature}`;
      return {
        [header.toLowerCase()]: isKv ? pairs : signature,
        ...(timestampHeader && { [timestampHeader.toLowerCase()]: timestamp }),
      };
    },
  };
}

function valuesOf(header: string, key: string): string[] {
  return header.split(",").flatMap((pair) => {
    const equals = pair.indexOf("=");
    return equals > 0 && pair.slice(0, equals).trim() === key ? [pair.slice(equals + 1).trim()] : [];
  });
}

/** Unix seconds, Unix milliseconds, or a date. */
function parseTimestamp(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) return Date.parse(text);
  return Number(text) >= 1e12 ? Number(text) : Number(text) * SECOND;
}

function spelledLike(original: string, now: number): string {
  if (!/^\d+(\.\d+)?$/.test(original)) return new Date(now).toISOString();
  return String(Number(original) >= 1e12 ? now : epochSeconds(now));
}
