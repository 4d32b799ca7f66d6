/** API calls that carried an `Idempotency-Key`, each with its reply once it has one. */
import { parseExactly } from "../../core/events/rules/language.ts";
import { DAY, LONGEST_REQUEST } from "../../core/platform/clock.ts";
import { expiresAt, type Item } from "../../core/platform/item.ts";
import type { Scope } from "../../core/platform/scope.ts";
import type { Sealed } from "../../core/platform/vault.ts";

/** How long a repeat gets the first call's reply. */
export const KEY_LIFE = DAY;

export interface StoredReply {
  json: unknown;
  etag?: string;
}

export interface KeyedCall extends Item {
  kind: "keyedCall";
  /** A keyed digest of the call's body, which can hold secrets. */
  content: string;
  /** The ids of what the call creates follow from this, so a run after a crash finds what the first one made. */
  callId: string;
  endsAt: number;
  /** A request is running the call until then. */
  leaseUntil?: number;
  /** An earlier run broke off, and may have taken effect. */
  resumed?: true;
  /** As JSON text, so that a rule in it keeps every digit. Earlier releases stored the value. */
  reply?: Sealed<"api-reply", StoredReply | string>;
}

export type Begun =
  | { state: "leased"; call: KeyedCall }
  | { state: "answered"; reply: StoredReply }
  | { state: "running" | "other_content" };

export class KeyedCalls {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** `identity` is the key, with all that it belongs to. Only a `leased` call may be run. */
  async begin(identity: unknown[], body: string): Promise<Begun> {
    const { table, runtime } = this.#scope;
    const key = this.#scope.key(`call#${runtime.vault.digest(JSON.stringify(identity))}`);
    const content = runtime.vault.digest(body);
    const stored = await table.get<KeyedCall>(key);
    const now = this.#scope.now();
    const earlier = stored && now < stored.endsAt ? stored : undefined;
    if (earlier && earlier.content !== content) return { state: "other_content" };
    if (earlier?.reply) {
      const reply = this.#scope.open("api-reply", earlier.reply);
      return { state: "answered", reply: typeof reply === "string" ? parseExactly(reply) : reply };
    }
    if (now < (earlier?.leaseUntil ?? 0)) return { state: "running" };

    const endsAt = now + KEY_LIFE;
    const next: KeyedCall = {
      ...key,
      ...expiresAt(endsAt),
      kind: "keyedCall",
      content,
      callId: earlier?.callId ?? runtime.ids.position(),
      endsAt,
      leaseUntil: now + LONGEST_REQUEST,
      resumed: earlier && true,
    };
    const call = await (stored ? table.replace({ ...next, rev: stored.rev }) : table.create(next));
    return call ? { state: "leased", call } : { state: "running" };
  }

  async answer(call: KeyedCall, reply: StoredReply): Promise<void> {
    const sealed = this.#scope.seal("api-reply", JSON.stringify(reply));
    await this.#scope.table.replace({ ...call, leaseUntil: undefined, reply: sealed });
  }

  /** Lets a repeat run the call again at once, under the same id. */
  async release(call: KeyedCall): Promise<void> {
    await this.#scope.table.replace({ ...call, leaseUntil: undefined });
  }

  /** Frees the key of a call that changed nothing. */
  async forget(call: KeyedCall): Promise<void> {
    await this.#scope.table.removeUnchanged(call);
  }
}
