/**
 * Only for data that release 0.1.0 stored (format 1). It gave every target its delivery item at once, and while it
 * wrote those one by one it kept an "intake" item beside the event, so that a worker could finish the job after a
 * crash. Nothing new gets one.
 */
import type { Item } from "../platform/item.ts";
import { packJson, unpackJson } from "../platform/packing.ts";
import type { Scope } from "../platform/scope.ts";
import { sha256 } from "../platform/vault.ts";
import type { Event, Skip, Target } from "./event.ts";
import type { Identity } from "./identity-store.ts";
import { detailKey } from "./keys.ts";

/** It is due on the jobs queue until all of its event's deliveries exist. */
export interface Intake extends Item {
  kind: "intake";
  eventId: string;
  once?: Identity;
  dedupe?: Identity;
  /** The other event that holds one of those keys, if this has been decided. */
  verdict?: { repeats?: string; duplicates?: string };
  /** Absent when the deliveries come from walking the source's subscribers. */
  targets?: Target[];
  /** The last subscriber that has been reached. */
  cursor?: string;
}

interface SkipPage extends Item {
  skips: Uint8Array;
}

export class Intakes {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  async skips(eventId: string): Promise<Skip[]> {
    const pages = this.#scope.table.walk<SkipPage>(detailKey(this.#scope, eventId).pk, { from: "skips#" });
    return (await Array.fromAsync(pages)).flatMap((page) => unpackJson<Skip[]>(page.skips));
  }

  async saveSkips({ eventId, cursor = "" }: Intake, skips: Skip[]): Promise<void> {
    const key = detailKey(this.#scope, eventId, `skips#${cursor}`);
    await this.#scope.table.put<SkipPage>({ ...key, kind: "skips", skips: packJson(skips) });
  }

  /** A walk that ran out of time also left a pointer to itself. */
  async remove(intake: Intake, event?: Event): Promise<void> {
    const { table } = this.#scope;
    if (event) await table.remove(this.#scope.key(`fanning#${event.sourceId}#${sha256(event.tenant ?? "")}`, event.id));
    await table.remove(intake);
  }
}
