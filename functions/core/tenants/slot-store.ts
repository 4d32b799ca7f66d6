/**
 * Limits how many endpoints a tenant can make. Counting them would not do, because concurrent calls would all see the
 * same count. So there are as many numbered slots as the limit allows, and each new endpoint first takes one by a
 * conditional write.
 */
import { LONGEST_REQUEST } from "../platform/clock.ts";
import type { Item } from "../platform/item.ts";
import { connectionsOf } from "./endpoints.ts";
import type { TenantScope } from "./scope-store.ts";

export const MAX_ENDPOINTS = 20;

interface Slot extends Item {
  connectionId: string;
  takenAt: number;
}

/** False if the tenant has no room. The same connection can take its slot again. */
export async function takeSlot(scope: TenantScope, connectionId: string): Promise<boolean> {
  // In this order, every endpoint that is counted and has a slot is seen to have it.
  const existing = new Set((await connectionsOf(scope)).map(({ id }) => id));
  const slots = await scope.items<Slot>("slot");
  if (existing.has(connectionId)) return true;

  // An older slot whose endpoint is not there was left by a crash, or by a deletion through another route.
  const isTaken = (slot: Slot): boolean =>
    slot.connectionId !== connectionId &&
    (existing.has(slot.connectionId) || scope.now() < slot.takenAt + LONGEST_REQUEST);
  const taken = slots.filter(isTaken);
  // Endpoints that the operator made have no slot, and leave fewer for the rest.
  const unslotted = existing.size - taken.filter((slot) => existing.has(slot.connectionId)).length;
  const free = Array.from({ length: MAX_ENDPOINTS }, (_, number) => scope.key("slot", String(number)))
    .filter(({ sk }) => !taken.some((slot) => slot.sk === sk))
    .slice(unslotted);

  for (const key of free) {
    const rev = slots.find(({ sk }) => sk === key.sk)?.rev;
    if (await scope.table.save<Slot>({ ...key, rev, kind: "slot", connectionId, takenAt: scope.now() })) return true;
  }
  return false;
}

export async function freeSlot(scope: TenantScope, connectionId: string): Promise<void> {
  const own = (await scope.items<Slot>("slot")).filter((slot) => slot.connectionId === connectionId);
  await Promise.all(own.map((slot) => scope.table.removeUnchanged(slot)));
}
