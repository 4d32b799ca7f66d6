/**
 * Addresses and signs a payload for one attempt, and chooses what the attempt's record keeps of the request and the
 * reply. The destination's own headers go on top of the event's or the transform's, and ours on top of both.
 */
import type { Auth } from "../config/auth.ts";
import type { Route } from "../config/connection.ts";
import type { Destination } from "../config/destination.ts";
import type { Attempt } from "../deliveries/attempt.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import { webhookId } from "../deliveries/webhook-id.ts";
import type { Event } from "../events/event.ts";
import { refetches } from "../events/refetched.ts";
import { MAX_REPLY_BYTES, type Reply } from "../http/exchange.ts";
import { forwardedUrl } from "../http/forwarding.ts";
import { basicLogin, requestTarget } from "../http/url.ts";
import { BodyView } from "../message/body-view.ts";
import { inUtf8 } from "../message/charset.ts";
import {
  type Headers,
  hopsOf,
  likelyCredentials,
  lowerCaseNames,
  REDACTED,
  redact,
  withUserAgent,
} from "../message/headers.ts";
import { omitted } from "../message/message.ts";
import { maskSecrets, secretParts } from "../message/token-mask.ts";
import type { Project } from "../project.ts";
import { freshSignature, verificationOf } from "../providers/verification.ts";
import { confirmingUrl } from "./chat.ts";
import type { Payload } from "./prepare.ts";
import { signatureHeaders } from "./signing.ts";

/** A payload, addressed and signed for one attempt. */
export interface Envelope extends Payload {
  url: string;
  /** What the attempt's record keeps of the request. */
  record: Pick<Attempt, "requestHeaders" | "transformedHeaders" | "sentBody" | "refetched">;
  /** What viewers must not see, should the reply repeat it. */
  credentials: string[];
  /** Those of the credentials that editors may not read either. */
  writeOnly?: string[];
}

/** Call it just before sending: the signatures carry the time. */
export function enclose(
  project: Project,
  { connection, source, destination }: Route,
  { event, body, delivery }: { event: Event; body: Buffer; delivery: Delivery },
  payload: Payload,
): Envelope {
  const now = project.now();
  const secrets = project.open("destination", destination.secrets);
  const own = lowerCaseNames(secrets.headers);
  const hops = hopsOf(event.headers);
  const isUnchanged = payload.body.equals(body);
  const refreshed = isUnchanged ? freshSignature(verificationOf(project, source), event, body, now) : {};
  const headers = withUserAgent({
    ...(secrets.auth?.type === "aws_sigv4" ? withoutAwsCommands(payload.headers, event) : payload.headers),
    // Only where the provider's original is being forwarded: a transform may have dropped or replaced it.
    ...Object.fromEntries(Object.entries(refreshed).filter(([name]) => payload.headers[name] === event.headers[name])),
    // A reply that becomes an event has to be read, whatever encodings the sender would have taken.
    ...(connection.replySourceId && { "accept-encoding": "identity" }),
    ...own,
    "x-hookrail-event-id": event.id,
    "x-hookrail-attempt": String(delivery.attempts + 1),
    ...(delivery.run > 0 && { "x-hookrail-replay": "true" }),
    ...(event.test && { "x-hookrail-test": "true" }),
    ...(hops > 0 && { "x-hookrail-hops": String(hops + 1) }),
    ...signatureHeaders(secrets, webhookId(delivery), payload.body, now, source.svixHeaders),
  });
  const { transformedHeaders } = payload;
  const set = Object.entries(transformedHeaders ?? {}).filter(
    ([name, value]) => event.headers[name.toLowerCase()] !== value,
  );
  return {
    ...payload,
    headers,
    url: urlFor(destination, secrets.url, event),
    record: {
      requestHeaders: { ...redact(headers, Object.keys(own)), ...(secrets.auth && { authorization: REDACTED }) },
      transformedHeaders,
      sentBody: isUnchanged ? undefined : payload.body.toString("latin1"),
      // An attempt that sends the event as it came needs no mark, and every byte of it is paid for.
      refetched: refetches(connection, event) || (isUnchanged && !transformedHeaders ? undefined : false),
    },
    credentials: [
      ...urlCredentials(secrets.url),
      ...hiddenFromViewers(secrets.auth),
      ...Object.values(own),
      ...set.map(([, value]) => value),
    ],
    writeOnly: likelyCredentials(own),
  };
}

function urlFor({ listener, format, forwardPath }: Destination, url: string, event: Event): string {
  return listener ? url : confirmingUrl(format, forwardPath ? forwardedUrl(url, event) : url);
}

/**
 * AWS takes orders from headers such as X-Amz-Target and X-Amz-Copy-Source, so a sender's must not travel under our
 * signature. Those of SNS only describe its message.
 */
function withoutAwsCommands(headers: Headers, event: Event): Headers {
  const isSenders = (name: string): boolean => /^x-amz-(?!sns-)/.test(name) && headers[name] === event.headers[name];
  return omitted(headers, Object.keys(headers).filter(isSenders));
}

/** The secrets of `auth` are masked for everyone, by the transport. These are the parts that editors may read. */
function hiddenFromViewers(auth: Auth | undefined): string[] {
  if (auth?.type === "basic") return [auth.username];
  return auth?.type === "oauth2" ? urlCredentials(auth.tokenUrl) : [];
}

/** What the attempt's record keeps of the reply. */
export function replyRecord(
  { credentials, writeOnly = [] }: Pick<Envelope, "credentials" | "writeOnly">,
  reply: (Pick<Reply, "status" | "body"> & Partial<Reply>) | undefined,
  error = "",
): Pick<Attempt, "responseStatus" | "responseBody" | "responseTruncated" | "secrets"> {
  const text = reply && new BodyView(inUtf8({ headers: {}, ...reply }).body).text;
  const responseBody = text?.slice(0, MAX_REPLY_BYTES);
  const echoed = secretParts(credentials).filter((part) => `${responseBody}${error}`.includes(part));
  return {
    responseStatus: reply?.status,
    responseBody: responseBody && maskSecrets(secretParts(writeOnly), responseBody),
    responseTruncated: reply?.ending === "capped" || responseBody !== text || undefined,
    secrets: echoed.length > 0 ? echoed : undefined,
  };
}

function urlCredentials(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  return [requestTarget(text), url.pathname + url.search, url.password, basicLogin(url) ?? ""];
}
