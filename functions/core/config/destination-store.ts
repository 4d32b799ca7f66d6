import { ConfigCache } from "./cache-store.ts";
import type { Destination } from "./destination.ts";
import { RecordStore } from "./record-store.ts";

export class Destinations extends RecordStore<Destination> {
  protected readonly prefix = "dst";

  /** Makes `checkHoldUntil` cover a hold. Of many workers that say so at once, only one raises the version. */
  async noteHold(id: string, heldUntil: number, checkHoldUntil: number): Promise<void> {
    const noted = await this.scope.table.update(this.key(id), {
      expression: "SET #checkHoldUntil = :checkHoldUntil",
      condition: "attribute_exists(#pk) AND (attribute_not_exists(#checkHoldUntil) OR #checkHoldUntil <= :heldUntil)",
      values: { ":checkHoldUntil": checkHoldUntil, ":heldUntil": heldUntil },
    });
    if (noted) await new ConfigCache(this.scope).raiseVersion();
  }

  /** Leaves the configuration's version alone, since nothing that is cached depends on this. */
  async markListenerSeen(id: string, seenAt: number): Promise<void> {
    await this.scope.table.mutate<Destination>(
      this.key(id),
      (current) => current && { ...current, listener: { seenAt } },
    );
  }
}
