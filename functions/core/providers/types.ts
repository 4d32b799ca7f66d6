import type { BodyView } from "../domain/body-view.ts";
import type { Headers } from "../domain/headers.ts";
import type { HmacSettings, RequestHead, SourceSecrets } from "../domain/model.ts";

/** All that a source knows about checking its requests. */
export interface Verification extends Omit<SourceSecrets, "token"> {
  provider?: string;
  hmac: HmacSettings;
  /** The source's public ingest URL, without a path. */
  url: string;
}

export interface Inbound extends RequestHead {
  body: Buffer;
  view: BodyView;
  receivedAt: number;
  /** Compares in constant time. It also works on a quarantined request, whose credentials are only digests. */
  headerIs(name: string, expected: string): boolean;
}

/** One way of signing requests. */
export interface Scheme {
  /** Why the request fails under this secret, or undefined if it passes. */
  check(request: Inbound, secret: string, url: string): string | undefined;
  /** Headers that sign the same request as of `now`. Only for an HMAC over the body with its time in a header. */
  refresh?(headers: Headers, body: Buffer, secret: string, now: number): Headers;
}

export interface ProviderReply {
  status: number;
  headers?: Headers;
  body?: string;
}
