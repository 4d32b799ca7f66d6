/** A destination's own authorities and client certificate. */
import { createSecureContext, type SecureContext } from "node:tls";
import { BoundedMap } from "../platform/bounded-map.ts";
import { perInstance } from "../platform/per-instance.ts";
import type { Runtime } from "../platform/runtime.ts";
import { sha256 } from "../platform/vault.ts";

/** In PEM. */
export interface Tls {
  /** Trusted in place of the public authorities. */
  ca?: string;
  /** The client's certificate, followed by its chain. */
  cert?: string;
  key?: string;
}

const MAX_CONTEXTS = 100;

const contextsOf = perInstance(() => new BoundedMap<string, SecureContext>(MAX_CONTEXTS));

/** A context takes 50 KB or more that the garbage collector does not count, so connections share one. */
export function parsedTls(runtime: Runtime, tls: Tls): { digest: string; context: SecureContext } {
  const contexts = contextsOf(runtime);
  const digest = sha256(JSON.stringify(tls));
  // As in curl, `ca` may be an intermediate authority or the server's own certificate, and not only a root.
  const context = contexts.get(digest) ?? createSecureContext({ ...tls, allowPartialTrustChain: tls.ca !== undefined });
  contexts.set(digest, context);
  return { digest, context };
}
