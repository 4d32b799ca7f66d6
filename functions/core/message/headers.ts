/** Which headers are stored, which are forwarded, and which only the gateway may set. The app imports this file too. */

/** Names are lower case. A header that was sent twice holds both values, joined by a comma. */
export type Headers = Record<string, string>;

export const REDACTED = "[redacted]";

const CREDENTIALS = ["authorization", "proxy-authorization", "cookie"];

/** They describe one connection or one message's framing, so nobody may set them on ours. */
const FRAMING = new Set([
  "host",
  "content-length",
  "connection",
  "keep-alive",
  "proxy-connection",
  "proxy-authenticate",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
  "expect",
  "http2-settings",
]);

const FROM_PROXIES =
  /^(forwarded|via|x-real-ip|true-client-ip|cdn-loop|x-original-forwarded-for|cf-(ray|connecting-ip|ipcountry|visitor|worker|warp-tag-id|ew-via)|(x-forwarded|x-amzn|x-amz-cf|cloudfront)-.*)$/;

/** IIS, Symfony and others route by these in place of the request's path, so a sender could choose any path. */
const PATH_OVERRIDES = /^x-(original-ur[il]|rewrite-url|envoy-original-path)$/;

const OURS = /^(x-hookrail-.*|webhook-(id|timestamp|signature))$/;

export function headerValue(headers: Headers, name: string): string | undefined {
  const lower = name.toLowerCase();
  return Object.hasOwn(headers, lower) ? headers[lower] : undefined;
}

export function lowerCaseNames(headers: Record<string, string>): Headers {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

export function isHeaderName(name: string): boolean {
  return /^[!#$%&'*+.^_`|~0-9a-z-]+$/i.test(name);
}

/** HTTP carries one byte for each character, and no line breaks or other controls. */
export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value);
}

export function isFramingHeader(name: string): boolean {
  return FRAMING.has(name);
}

/** Common firewall rules refuse a request that has no User-Agent. */
export function withUserAgent(headers: Headers): Headers {
  return headers["user-agent"]?.trim() ? headers : { ...headers, "user-agent": "Hookrail" };
}

/** Whether the gateway alone decides this header on an outbound request. */
export function isReservedHeader(name: string): boolean {
  return isFramingHeader(name) || OURS.test(name);
}

/** The sender's headers that travel on to a destination. */
export function forwardable(headers: Headers): Headers {
  const hopByHop = (headerValue(headers, "connection") ?? "").toLowerCase().split(/\s*,\s*/);
  return Object.fromEntries(
    Object.entries(headers).filter(
      ([name, value]) =>
        value !== REDACTED &&
        !isReservedHeader(name) &&
        !FROM_PROXIES.test(name) &&
        !PATH_OVERRIDES.test(name) &&
        !hopByHop.includes(name),
    ),
  );
}

/** How many Hookrail gateways a request has already left. */
export function hopsOf(headers: Headers): number {
  return headers["x-hookrail-event-id"] === undefined ? 0 : Number.parseInt(headers["x-hookrail-hops"] ?? "1", 10) || 1;
}

/** One of the usual credentials, or of the `named` ones of a source. */
export function isCredential(name: string, named: string[]): boolean {
  return CREDENTIALS.includes(name) || named.includes(name);
}

/** A guess from the name alone, such as X-Api-Key. It is enough to hide a value, but not to keep it from a receiver. */
export function looksLikeCredential(name: string): boolean {
  return /authorization|cookie|api[-_]?key|(?<!idempotency-)token|secret|password/i.test(name);
}

export function likelyCredentials(headers: Headers): string[] {
  return Object.entries(headers).flatMap(([name, value]) => (looksLikeCredential(name) ? value : []));
}

export function headersForViewers(headers: Headers): Headers {
  return redact(headers, Object.keys(headers).filter(looksLikeCredential));
}

/** Names of the headers that must not be stored: credentials, and any that carry a secret. */
export function credentialHeaders(headers: Headers, named: string[], secrets: string[]): string[] {
  // A short secret must stand alone in the value, or a secret such as "json" would take Content-Type with it.
  const carries = (value: string, secret: string): boolean =>
    secret.length >= 8 ? value.includes(secret) : value === secret || value.split(/[\s,;=]+/).includes(secret);
  return Object.entries(headers)
    .filter(([name, value]) => isCredential(name, named) || secrets.some((secret) => carries(value, secret)))
    .map(([name]) => name);
}

export function redact(headers: Headers, names: string[]): Headers {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, names.includes(name) ? REDACTED : value]),
  );
}
