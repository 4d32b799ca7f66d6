/**
 * Requests that failed verification, or came damaged. They are kept so that they can be released once the source's
 * settings are right. They are not events: nothing delivers them, and metrics do not count them.
 */
import type { RequestHead } from "../message/request.ts";
import type { Blob } from "../platform/bucket.ts";
import { UnreadableItemError } from "../platform/formats.ts";
import { isId, timeOf } from "../platform/ids.ts";
import type { Item, Key } from "../platform/item.ts";
import { PACKING, type Packing, packBody, packJson, unpackJson } from "../platform/packing.ts";
import { reportFault } from "../platform/runtime.ts";
import type { Scope } from "../platform/scope.ts";
import { type Range, UNREADABLE } from "../platform/table.ts";
import type { EventItem } from "./store.ts";

export interface QuarantineHead extends RequestHead {
  reason: string;
  /** Keyed digests of the redacted headers, by name, so that a release can check them again. */
  digests: Record<string, string>;
  /** The bytes are not the ones that were sent, so it can never be released. */
  damaged?: true;
}

export interface QuarantineItem extends Item, Pick<EventItem, "encrypted" | "secrets"> {
  kind: "quarantined";
  sourceId: string;
  size: number;
  head: Uint8Array;
  body: Blob;
  packing: Packing;
}

export type Quarantined = QuarantineHead & { id: string; sourceId: string; size: number; receivedAt: number };

export function quarantinedOf({ sk: id, sourceId, size, head }: QuarantineItem): Quarantined {
  return { ...unpackJson<QuarantineHead>(head), id, sourceId, size, receivedAt: timeOf(id) };
}

/** One partition is enough, because each source may add only ten a second. */
export class Quarantine {
  readonly #scope: Scope;
  /** Every S3 object of the quarantine is named by this and its request's id. */
  readonly objectPrefix: string;

  constructor(scope: Scope) {
    this.#scope = scope;
    this.objectPrefix = `${scope.id}/quarantine/`;
  }

  /** `secrets` are credentials in the body. */
  async add(id: string, sourceId: string, head: QuarantineHead, body: Uint8Array, secrets: string[]): Promise<void> {
    const { bucket, vault } = this.#scope.runtime;
    const packed = await packBody(body);
    const encrypted = secrets.length > 0 || undefined;
    const stored = encrypted ? vault.encrypt(this.#scope.id, "event-body", packed) : packed;
    await this.#scope.table.put<QuarantineItem>({
      ...this.key(id),
      kind: "quarantined",
      sourceId,
      size: body.length,
      head: packJson(head),
      body: await bucket.store(this.objectPrefix + id, stored),
      encrypted,
      secrets: encrypted && this.#scope.seal("event-secrets", secrets),
      packing: PACKING,
    });
  }

  async get(id: string): Promise<QuarantineItem | undefined> {
    return isId("qrn", id) ? this.#scope.table.get<QuarantineItem>(this.key(id)) : undefined;
  }

  key(id: string): Key {
    return this.#scope.key("quarantine", id);
  }

  async getAll(ids: string[]): Promise<QuarantineItem[]> {
    return (await Promise.all(ids.map((id) => this.get(id)))).flatMap((item) => item ?? []);
  }

  /** One that a newer release has written is left out, so that the others can still be listed and pruned. */
  async *walk(range: Range): AsyncGenerator<QuarantineItem> {
    const scope = this.#scope;
    for await (const item of scope.table.walk(scope.partition("quarantine"), { ...range, tolerant: true })) {
      if (item.kind !== UNREADABLE) yield item as QuarantineItem;
      else reportFault(scope.runtime, new UnreadableItemError(`A newer Hookrail has written ${item.sk}`));
    }
  }

  /** Unlike `remove`, it leaves no object behind if it is cut off and repeated, and needs no item to be there. */
  async discard(ids: string[]): Promise<void> {
    await this.#scope.runtime.bucket.removeAll(ids.map((id) => this.objectPrefix + id));
    await this.#scope.table.removeAll(ids.map((id) => this.key(id)));
  }

  async remove(items: QuarantineItem[]): Promise<void> {
    await this.#scope.table.removeAll(items);
    await this.#scope.runtime.bucket.removeAll(items.flatMap(({ body }) => (typeof body === "string" ? body : [])));
  }
}
