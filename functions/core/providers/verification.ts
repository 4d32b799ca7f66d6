/** All that the rest of the gateway asks about a source's provider and signatures. */
import type { Event } from "../domain/event.ts";
import type { Headers } from "../domain/headers.ts";
import type { Source } from "../domain/model.ts";
import type { Scope } from "../store/scope.ts";
import { hmacScheme } from "./hmac.ts";
import type { Inbound, ProviderReply, Verification } from "./types.ts";

export interface SourceVerification extends Verification {
  /** Names a secret together with the source's scheme, without revealing it. */
  proofOf(secret: string): string;
}

export type Verdict =
  | { outcome: "accepted"; proof?: string; type?: string; reply?: ProviderReply }
  | { outcome: "refused"; reason: string }
  /** Answered, and neither stored nor delivered. */
  | { outcome: "handshake"; reply: ProviderReply };

export function ingestUrl(project: Scope, token: string): string {
  return `${project.runtime.settings.ingestUrl}/ingest/${token}`;
}

export function verificationOf(project: Scope, { provider, hmac, secrets }: Source): SourceVerification {
  const { token, ...own } = project.open(secrets);
  const scheme = JSON.stringify([provider, Object.entries({ ...hmac, toleranceSeconds: 0 }).sort()]);
  const proofOf = (secret: string): string => project.runtime.vault.digest(scheme + secret).slice(0, 11);
  return { ...own, provider, hmac, url: ingestUrl(project, token), proofOf };
}

export function verify(verification: SourceVerification, request: Inbound): Verdict {
  if (verification.secret === undefined) return { outcome: "accepted" };
  const scheme = hmacScheme(verification.hmac);
  const checks = secretsOf(verification).map((secret) => ({
    secret,
    reason: scheme.check(request, secret, verification.url),
  }));
  const passed = checks.find(({ reason }) => reason === undefined);
  if (passed) return { outcome: "accepted", proof: verification.proofOf(passed.secret) };
  return { outcome: "refused", reason: checks[0]?.reason ?? "" };
}

/** Provider timestamps go stale while we retry. These headers sign an unchanged event again, as of `now`. */
export function freshSignature(verification: SourceVerification, event: Event, body: Buffer, now: number): Headers {
  const secret = secretsOf(verification).find((candidate) => verification.proofOf(candidate) === event.proof);
  return (secret !== undefined && hmacScheme(verification.hmac).refresh?.(event.headers, body, secret, now)) || {};
}

/** Lower-case names of the headers in which this source's provider sends a credential. */
export function secretHeaders(_verification: Verification): string[] {
  return [];
}

/** Space around a pasted secret is almost never meant, but it can be, so both readings verify. */
export function secretsOf({ secret, previousSecret }: Verification): string[] {
  return [...new Set([secret, previousSecret].flatMap((each) => (each === undefined ? [] : [each.trim(), each])))];
}
