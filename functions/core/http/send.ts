/** Every request to a user's URL goes through here: guarded, bounded, and never redirected. */
import { isIP } from "node:net";
import { perInstance } from "../platform/per-instance.ts";
import type { Runtime } from "../platform/runtime.ts";
import { LeaseLapsedError } from "../work/lease.ts";
import {
  BlockedAddressError,
  guardedLookup,
  isExhaustion,
  permittedAddresses,
  policyFor,
  type Reach,
  UnresolvedHostError,
} from "./address-guard.ts";
import { isSuccess, type OutboundRequest, type Reply, statusProblem } from "./exchange.ts";
import type { Failure } from "./failure.ts";
import { Pool } from "./pool.ts";
import { parsedTls, type Tls } from "./tls.ts";
import { hostOf, portOf } from "./url.ts";

export type { Reply };

export const MAX_TIMEOUT_SECONDS = 30;

/** A reply that is not a 2xx comes with a failure. */
export type Exchange = { reply: Reply; failure?: Failure } | { reply?: undefined; failure: Failure };

export interface GuardedRequest extends OutboundRequest {
  reach?: Reach;
  tls?: Tls;
}

const poolOf = perInstance(() => new Pool());

export async function send(runtime: Runtime, request: GuardedRequest): Promise<Exchange> {
  const url = new URL(request.url);
  const { reach = "team", tls } = request;
  const policy = policyFor(runtime.settings, reach);
  try {
    // A name is checked by the look-up of each new connection. A literal address has no look-up.
    if (isIP(hostOf(url))) await permittedAddresses(runtime, policy, url.hostname, portOf(url));
    const own = tls && parsedTls(runtime, tls);
    const options = { lookup: guardedLookup(runtime, policy, portOf(url)), secureContext: own?.context };
    const key = `${url.origin} ${reach} ${own?.digest ?? ""}`;
    const reply = await poolOf(runtime).request({ url, key, options }, request);
    if (isSuccess(reply.status)) return { reply };
    return { reply, failure: { code: "http_error", message: statusProblem(reply.status, reply.headers.location) } };
  } catch (error) {
    return { failure: nameFailure(error, url, request.deadline) };
  }
}

function nameFailure(error: unknown, url: URL, deadline: AbortSignal): Failure {
  if (error instanceof BlockedAddressError) return { code: "blocked_address", message: error.message };
  if (error instanceof UnresolvedHostError) return { code: "dns_lookup_failed", message: error.message };
  if (isExhaustion(error) || error instanceof LeaseLapsedError) throw error;
  const { code = "", name } = error as NodeJS.ErrnoException;
  if (deadline.aborted || code === "ETIMEDOUT") {
    return { code: "timeout", message: `${url.host} did not answer in time.` };
  }
  // The request itself was malformed, which is our fault and not the destination's.
  if (error instanceof TypeError) throw error;
  if (/TLS|SSL|CERT|^UNABLE_TO_|^EPROTO$|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$/.test(code)) {
    return { code: "tls_failed", message: `The TLS handshake with ${url.host} failed (${code}).${tlsAdvice(code)}` };
  }
  return { code: "connection_failed", message: `The connection to ${url.host} failed (${code || name}).` };
}

function tlsAdvice(code: string): string {
  if (/^UNABLE_TO_|SELF_SIGNED/.test(code)) return " Its certificate is not from a trusted authority.";
  if (/ALERT_CERTIFICATE_REQUIRED/.test(code)) return " It asks for a client certificate.";
  return /ALERT_(UNKNOWN_CA|BAD_CERTIFICATE|CERTIFICATE_)/.test(code) ? " It refused the client certificate." : "";
}
