import { randomToken } from "../domain/ids.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Item, Key } from "./item.ts";
import { installation, Organisation } from "./organisation.ts";

export interface ApiKey extends Item {
  kind: "apiKey";
  id: string;
  name: string;
  createdAt: number;
  /** A user's id, another key's id, or `operator`. */
  createdBy: string;
  /** Absent on a key that acts as an admin. */
  limit?: { projectId: string; role: "viewer" | "editor" };
  revokedAt?: number;
}

interface KeyPointer extends Item {
  organisationId: string;
  keyId: string;
}

export const OPERATOR = "operator";

export function newApiKey(): string {
  return `hr_${randomToken(32)}`;
}

/** Only a digest of `secret` is stored. */
export async function registerApiKey(
  organisation: Organisation,
  secret: string,
  details: Pick<ApiKey, "name" | "createdBy" | "limit">,
): Promise<ApiKey> {
  const { runtime, table } = organisation;
  const id = runtime.ids.short("key");
  const key = await table.put<ApiKey>({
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

/** Revoked keys are found too. */
export async function findApiKey(
  runtime: Runtime,
  secret: string,
): Promise<{ organisation: Organisation; key: ApiKey } | undefined> {
  const pointer = await runtime.table.get<KeyPointer>(pointerKey(runtime, secret));
  if (!pointer) return undefined;
  const organisation = new Organisation(runtime, pointer.organisationId);
  const key = await runtime.table.get<ApiKey>(organisation.key("keys", pointer.keyId));
  return key && { organisation, key };
}

function pointerKey(runtime: Runtime, secret: string): Key {
  return installation(runtime).key(`key#${runtime.vault.digest(secret)}`);
}
