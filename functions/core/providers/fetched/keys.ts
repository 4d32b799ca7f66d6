/** Finds a provider's public key: in memory, else in the table, else at the provider. */
import { createPublicKey, type KeyObject } from "node:crypto";
import { BoundedMap } from "../../platform/bounded-map.ts";
import { HOUR, MINUTE, SECOND } from "../../platform/clock.ts";
import { perInstance } from "../../platform/per-instance.ts";
import type { CheckedSource, Failure } from "../types.ts";
import { ask, type Question, unavailable } from "./ask.ts";
import { type KeySet, type PublishedKey, readKeySet, saveKeySet } from "./key-store.ts";

export interface WantedKey extends Question {
  id?: string;
  /** The key must not have expired by then. */
  usedAt: number;
  /** Throws if the reply is not what the provider publishes. */
  read(reply: string): PublishedKey[];
}

/** After a failed fetch, `set` is the last good one. */
interface Known {
  set?: KeySet;
  failure?: Failure;
  failedAt?: number;
}

const REFRESH_AFTER = HOUR;
/** A key that the set lacks may be a new one. */
const LOOK_FOR_NEW_KEY_AFTER = MINUTE;
/** Under the 20 seconds between SNS's retries, so that each of them gets a new try. */
const RETRY_AFTER = 10 * SECOND;

const memoryOf = perInstance(() => ({
  known: new BoundedMap<string, Known>(500),
  loading: new Map<string, Promise<Known>>(),
}));

export async function publishedKey(source: CheckedSource, wanted: WantedKey): Promise<KeyObject | Failure> {
  const { set, failure } = await lookUp(source, wanted);
  const key = keyIn(set, wanted);
  if (!key) return failure ?? { stage: "mismatch", reason: "The provider does not publish the key that signed it." };
  if (wanted.usedAt > (key.expiresAt ?? Infinity)) {
    return { stage: "mismatch", reason: "The key that signed it has expired." };
  }
  return createPublicKey({ key: key.jwk, format: "jwk" });
}

async function lookUp(source: CheckedSource, wanted: WantedKey): Promise<Known> {
  const { project, sourceId } = source;
  const { known, loading } = memoryOf(project.runtime);
  // Each source has its own entries, so that one which has used up its fetches fails no other.
  const name = project.runtime.vault.digest(JSON.stringify([project.id, sourceId, wanted.url, wanted.json]));
  const last = known.get(name) ?? {};
  const hasJustFailed = project.now() < (last.failedAt ?? -Infinity) + RETRY_AFTER;
  if (hasJustFailed || isFresh(last.set, wanted, project.now())) return last;

  const result = loading.get(name) ?? load(source, wanted, name).finally(() => loading.delete(name));
  loading.set(name, result);
  const loaded = await result;
  known.set(name, loaded);
  return loaded;
}

async function load(source: CheckedSource, wanted: WantedKey, name: string): Promise<Known> {
  const { project } = source;
  const stored = await readKeySet(project, name);
  if (isFresh(stored, wanted, project.now())) return { set: stored };

  const reply = await ask(source, wanted);
  const keys = typeof reply === "string" ? keysIn(reply, wanted) : reply;
  if ("reason" in keys) return { set: stored, failure: keys, failedAt: project.now() };
  const set = { keys, fetchedAt: project.now() };
  await saveKeySet(project, name, set);
  return { set };
}

function keysIn(reply: string, { url, read }: WantedKey): PublishedKey[] | Failure {
  try {
    const keys = read(reply);
    for (const { jwk } of keys) createPublicKey({ key: jwk, format: "jwk" });
    return keys;
  } catch {
    return unavailable(url, "answered with something other than a key");
  }
}

function isFresh(set: KeySet | undefined, wanted: WantedKey, now: number): boolean {
  return set !== undefined && now < set.fetchedAt + (keyIn(set, wanted) ? REFRESH_AFTER : LOOK_FOR_NEW_KEY_AFTER);
}

function keyIn(set: KeySet | undefined, { id }: WantedKey): PublishedKey | undefined {
  return set?.keys.find((key) => key.id === id);
}
