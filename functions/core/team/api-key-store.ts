/**
 * API keys. A key's item belongs to its organisation, and a pointer under the digest of its secret leads there. The
 * secret itself is never stored.
 */
import { BoundedMap } from "../platform/bounded-map.ts";
import { MINUTE } from "../platform/clock.ts";
import { isId, randomToken } from "../platform/ids.ts";
import type { Item, Key } from "../platform/item.ts";
import { perInstance } from "../platform/per-instance.ts";
import type { Runtime } from "../platform/runtime.ts";
import type { Page } from "../platform/table.ts";
import { installation, Organisation } from "./organisation-store.ts";
import type { Grant } from "./roles.ts";

export interface ApiKey extends Item {
  kind: "apiKey";
  id: string;
  name: string;
  createdAt: number;
  /** A user's id, another key's id, or `operator`. */
  createdBy: string;
  /** Absent on a key that acts as an admin. */
  limit?: Grant;
  /** It is refused from then on, and stays listed until it is revoked. */
  expiresAt?: number;
  lastUsedAt?: number;
  revokedAt?: number;
}

interface KeyPointer extends Item {
  organisationId: string;
  keyId: string;
}

export interface FoundKey {
  organisation: Organisation;
  key: ApiKey;
}

/** For each function instance, the keys that it has found, by the digest of their secret. */
const seenKeys = perInstance(() => new BoundedMap<string, FoundKey>(10_000));

/** `lastUsedAt` is written no more often than this. */
export const USED_WITHIN = 5 * MINUTE;

export const OPERATOR = "operator";

export function newApiKey(): string {
  return `hr_${randomToken(32)}`;
}

/** Only a digest of `secret` is stored. */
export async function registerApiKey(
  organisation: Organisation,
  secret: string,
  details: Pick<ApiKey, "name" | "createdBy" | "limit" | "expiresAt">,
  id = organisation.runtime.ids.short("key"),
): Promise<ApiKey> {
  const { runtime, table } = organisation;
  const key = await table.ensure<ApiKey>({
    ...organisation.key("keys", id),
    ...details,
    kind: "apiKey",
    id,
    createdAt: organisation.now(),
  });
  await table.put<KeyPointer>({
    ...pointerKey(runtime, secret),
    kind: "pointer",
    organisationId: organisation.id,
    keyId: id,
  });
  return key;
}

/** Revoked keys are found too. A secret names the same key for ever, so only its first use reads the pointer. */
export async function findApiKey(runtime: Runtime, secret: string): Promise<FoundKey | undefined> {
  const seen = lastSeenApiKey(runtime, secret);
  const pointer = seen
    ? { organisationId: seen.organisation.id, keyId: seen.key.id }
    : await runtime.table.get<KeyPointer>(pointerKey(runtime, secret));
  if (!pointer) return undefined;
  const organisation = new Organisation(runtime, pointer.organisationId);
  const key = await runtime.table.get<ApiKey>(organisation.key("keys", pointer.keyId));
  if (!key) return undefined;
  seenKeys(runtime).set(runtime.vault.digest(secret), { organisation, key });
  return { organisation, key };
}

/** The key as this instance last read it. It may have changed since, so it says what to read and grants nothing. */
export function lastSeenApiKey(runtime: Runtime, secret: string): FoundKey | undefined {
  return seenKeys(runtime).get(runtime.vault.digest(secret));
}

export function hasExpired({ expiresAt = Number.POSITIVE_INFINITY }: ApiKey, now: number): boolean {
  return now >= expiresAt;
}

/** Updates `lastUsedAt` if it is out of date. The write is conditional, so of many calls at once only one makes it. */
export async function noteUse(organisation: Organisation, key: ApiKey): Promise<void> {
  const now = organisation.now();
  if (now - (key.lastUsedAt ?? 0) < USED_WITHIN) return;
  await organisation.table.update(key, {
    expression: "SET #lastUsedAt = :now",
    condition: "attribute_not_exists(#lastUsedAt) OR #lastUsedAt <= :stale",
    values: { ":now": now, ":stale": now - USED_WITHIN },
  });
}

/** Undefined if it is revoked or has expired. */
export async function getApiKey(organisation: Organisation, id: string): Promise<ApiKey | undefined> {
  const key = await getEvenIfRevoked(organisation, id);
  return !key || key.revokedAt || hasExpired(key, organisation.now()) ? undefined : key;
}

export async function apiKeyName(organisation: Organisation, id: string): Promise<string | undefined> {
  return (await getEvenIfRevoked(organisation, id))?.name;
}

/** Those that are not revoked, oldest first. */
export async function apiKeys(
  organisation: Organisation,
  after: string | undefined,
  limit: number,
): Promise<Page<ApiKey>> {
  const page = await organisation.table.page<ApiKey>(organisation.partition("keys"), { after, limit });
  return { ...page, items: page.items.filter(({ revokedAt }) => !revokedAt) };
}

/** The item stays, so that the same secret cannot be registered again. Undefined if it was revoked already. */
export async function revokeApiKey(organisation: Organisation, id: string): Promise<ApiKey | undefined> {
  if (!isId("key", id)) return undefined;
  return organisation.table.mutate<ApiKey>(organisation.key("keys", id), (key) =>
    key && !key.revokedAt ? { ...key, revokedAt: organisation.now() } : undefined,
  );
}

async function getEvenIfRevoked(organisation: Organisation, id: string): Promise<ApiKey | undefined> {
  return isId("key", id) ? organisation.table.get<ApiKey>(organisation.key("keys", id)) : undefined;
}

function pointerKey(runtime: Runtime, secret: string): Key {
  return installation(runtime).key(`key#${runtime.vault.digest(secret)}`);
}
