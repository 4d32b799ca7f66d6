/** Keeps each destination's access token in the memory of a function instance. It is never stored. */
import type { OAuth } from "../../config/auth.ts";
import type { Destination } from "../../config/destination.ts";
import type { Failure } from "../../http/failure.ts";
import type { GuardedRequest } from "../../http/send.ts";
import { BoundedMap } from "../../platform/bounded-map.ts";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { perInstance } from "../../platform/per-instance.ts";
import { deadlineIn, waitUntil } from "../../platform/running-time.ts";
import type { Runtime } from "../../platform/runtime.ts";
import { sha256 } from "../../platform/vault.ts";
import { authFailed, bearer, type Login } from "./login.ts";
import { type Grant, requestToken, type TokenRequest } from "./token-request.ts";

/** A token is replaced this long before it expires, or half way if it lives for less than twice that. */
const MARGIN = MINUTE;

/** For a server that does not say how long its token lives. */
const ASSUMED_LIFE = 10 * MINUTE;

class TokenCache {
  #grant: Grant | undefined;
  #usableUntil = 0;
  #fetching: Promise<Grant | Failure> | undefined;

  /** Deliveries that need a token at the same time share one request, and its failure too. No failure is kept. */
  async get(runtime: Runtime, request: () => TokenRequest): Promise<Grant | Failure> {
    if (this.#grant && runtime.clock.now() < this.#usableUntil) return this.#grant;
    this.#fetching ??= this.#fetch(runtime, request()).finally(() => (this.#fetching = undefined));
    return this.#fetching;
  }

  /** Many open requests can be refused for the same token. Only the first refusal costs a new one. */
  discard(refused: Grant): void {
    if (this.#grant === refused) this.#usableUntil = 0;
  }

  async #fetch(runtime: Runtime, request: TokenRequest): Promise<Grant | Failure> {
    const askedAt = runtime.clock.now();
    const grant = await requestToken(runtime, { ...request, place: this.#grant?.place });
    if ("code" in grant) return grant;
    const life = grant.seconds === undefined ? ASSUMED_LIFE : grant.seconds * SECOND;
    this.#grant = grant;
    this.#usableUntil = askedAt + life - Math.min(MARGIN, life / 2);
    return grant;
  }
}

const cachesOf = perInstance(() => new BoundedMap<string, TokenCache>(1000));

export function oauthLogin(
  runtime: Runtime,
  destination: Destination,
  auth: OAuth,
  { reach, tls, deadline }: GuardedRequest,
): Promise<Login | Failure> {
  const cache = cacheFor(runtime, sha256(JSON.stringify([destination.pk, auth, reach, tls])));
  // A shared request has a deadline of its own, so that it does not end with the delivery that happened to start it.
  const request = (): TokenRequest => ({ auth, reach, tls, deadline: deadlineIn(destination.timeoutSeconds * SECOND) });

  async function login(): Promise<Login | Failure> {
    const late = authFailed(`No token came from ${new URL(auth.tokenUrl).host} in time.`);
    const grant = await waitUntil(deadline, cache.get(runtime, request), late);
    if ("code" in grant) return grant;
    return {
      headers: bearer(grant).headers,
      secrets: [grant.token, auth.clientSecret],
      renew() {
        cache.discard(grant);
        return login();
      },
    };
  }
  return login();
}

function cacheFor(runtime: Runtime, key: string): TokenCache {
  const caches = cachesOf(runtime);
  const cache = caches.get(key) ?? new TokenCache();
  caches.set(key, cache);
  return cache;
}
