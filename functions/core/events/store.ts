/**
 * Events. One item holds all that an event was accepted with: its head, its body, and its routing, which lists the
 * connections that it is owed to. So an event is stored whole or not at all.
 *
 * The body is compressed (`platform/packing.ts`). A body or a routing that is still above 4 KB goes to S3, where it
 * costs less, and is written there before the item that names it.
 *
 * Events have no TTL. DynamoDB would go on expiring undelivered ones while the rest of the stack was down. Only pruning
 * and erasure delete an event, once they have seen that every delivery is finished.
 */
import { REDACTED } from "../message/headers.ts";
import { maskBody } from "../message/token-mask.ts";
import { type Blob, ifMissing } from "../platform/bucket.ts";
import { DAY } from "../platform/clock.ts";
import { isId, timeOf } from "../platform/ids.ts";
import { expiresAt, type Item } from "../platform/item.ts";
import { PACKING, type Packing, packBody, packJson, unpackBody, unpackJson } from "../platform/packing.ts";
import type { Scope } from "../platform/scope.ts";
import type { Sealed } from "../platform/vault.ts";
import type { Event, EventHead, Routing, Skip } from "./event.ts";
import type { Identity } from "./identity-store.ts";
import { Intakes } from "./intake-store.ts";
import { logKey, objectPrefix } from "./keys.ts";
import { eventMayHoldRefetched } from "./refetched.ts";
import { packRouting, unpackRouting } from "./routing-packing.ts";
import { copyTerm, RELEASED_TERM } from "./terms.ts";

export interface EventItem extends Item {
  kind: "event";
  sourceId: string;
  size: number;
  head: Uint8Array;
  body: Blob;
  /** How its body is compressed. */
  packing: Packing;
  /** Absent in format 1, where each target got its delivery item at once. */
  routing?: Blob;
  /** If another event holds this identity, this one comes from a repeated call, and is discarded. */
  once?: Identity;
  /** If another event holds this identity, this one is kept as its duplicate. */
  dedupe?: Identity;
  duplicateOf?: string;
  /** The quarantined request that it was, or that its batch was, and the job that released it. */
  release?: { requestId: string; jobId?: string };
  /** The job that is erasing it. To all other code it is gone already. */
  erasedBy?: string;
  /** It is a batch, and one of its items has been erased. */
  bodyErased?: true;
  /** What the index finds it by. */
  terms?: string[];
  /** Only before format 3: the `webhook-id` of its deliveries does not say when it arrived. */
  opaqueIds?: true;
  /** Its body is encrypted, because it has `secrets` or is a bot's reply, which can repeat what the bot was sent. */
  encrypted?: true;
  /** Credentials in its body, which a provider put there or a bot repeated. */
  secrets?: Sealed<"event-secrets", string[]>;
  /** Only in format 1: its skips are among its details. */
  fannedOut?: true;
}

export interface NewEvent
  extends Pick<EventItem, "sourceId" | "once" | "dedupe" | "terms" | "release" | "duplicateOf"> {
  id: string;
  head: EventHead;
  body: Uint8Array;
  /** Credentials in the body, which viewers must not see. */
  secrets?: string[];
}

/** What reading a body takes. A quarantined request has these too. */
export type StoredBody = Pick<EventItem, "body" | "packing" | "encrypted" | "secrets" | "head">;

const NO_ROUTING: Routing = { targets: [], skipped: [] };

/** The deliveries of one event are often read together, and a long list of targets is dear to unpack for each. */
const routings = new WeakMap<object, Promise<Routing>>();

/** An item that holds nothing, and only keeps an event from being stored under its id. */
export const RESERVED = "reserved";

/** Tells an event from a reserved id. */
const IS_EVENT = "attribute_exists(#head)";

export function eventOf(item: EventItem): Event {
  const { sk: id, sourceId, size, duplicateOf, bodyErased, head, release } = item;
  const times = { receivedAt: arrivalOf(item), releasedAt: release && timeOf(id) };
  return { ...unpackJson<EventHead>(head), id, sourceId, size, duplicateOf, bodyErased, ...times };
}

export function arrivalOf({ sk, release }: Pick<EventItem, "sk" | "release">): number {
  return timeOf(release?.requestId ?? sk);
}

export class Events {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Makes the item, without writing it. What is too large for it goes to S3 now. */
  async pack(
    { id, sourceId, head, body, once, dedupe, terms: given = [], secrets, release, duplicateOf }: NewEvent,
    routing: Routing,
  ): Promise<EventItem> {
    const scope = this.#scope;
    const { bucket, vault } = scope.runtime;
    const packed = await packBody(body);
    const encrypted = head.reply || secrets?.length ? true : undefined;
    const prefix = objectPrefix(scope, id);
    const terms = [given, release ? RELEASED_TERM : [], duplicateOf ? copyTerm(scope, duplicateOf) : []].flat();
    const [storedBody, storedRouting] = await Promise.all([
      bucket.store(`${prefix}/body`, encrypted ? vault.encrypt(scope.id, "event-body", packed) : packed),
      bucket.store(`${prefix}/routing`, packRouting(sourceId, routing)),
    ]);
    const item: EventItem = {
      ...logKey(scope, id),
      kind: "event",
      sourceId,
      size: body.length,
      head: packJson(head),
      body: storedBody,
      packing: PACKING,
      routing: storedRouting,
      once,
      dedupe: dedupe && release ? { ...dedupe, receivedAt: timeOf(release.requestId) } : dedupe,
      duplicateOf,
      release,
      terms: terms.length > 0 ? terms : undefined,
      encrypted,
      secrets: secrets?.length ? scope.seal("event-secrets", secrets) : undefined,
    };
    routings.set(item, Promise.resolve(routing));
    return item;
  }

  async add(item: EventItem): Promise<void> {
    await this.#scope.table.put(item);
  }

  async addUnlessStored(item: EventItem): Promise<boolean> {
    return (await this.#scope.table.create(item)) !== undefined;
  }

  async get(id: string): Promise<EventItem | undefined> {
    const item = await this.getEvenIfErased(id);
    return item?.erasedBy ? undefined : item;
  }

  async getEvenIfErased(id: string): Promise<EventItem | undefined> {
    const item = isId("evt", id) ? await this.#scope.table.get<EventItem>(logKey(this.#scope, id)) : undefined;
    return item?.kind === "event" ? item : undefined;
  }

  routing(item: Pick<EventItem, "sourceId" | "routing">): Promise<Routing> {
    const { sourceId, routing: blob } = item;
    const unpack = async (): Promise<Routing> =>
      blob ? unpackRouting(sourceId, await this.#scope.runtime.bucket.load(blob)) : NO_ROUTING;
    const routing = routings.get(item) ?? unpack();
    routings.set(item, routing);
    return routing;
  }

  async skips(item: EventItem): Promise<Skip[]> {
    if (item.routing) return (await this.routing(item)).skipped;
    return item.fannedOut ? new Intakes(this.#scope).skips(item.sk) : (eventOf(item).skipped ?? []);
  }

  async body(item: Pick<EventItem, "body" | "packing" | "encrypted">): Promise<Buffer> {
    const { bucket, vault } = this.#scope.runtime;
    const stored = await bucket.load(item.body);
    return unpackBody(item.encrypted ? vault.decrypt(this.#scope.id, "event-body", stored) : stored, item.packing);
  }

  /** For work on many events, which one body that is gone from the bucket must not stop. */
  bodyOrEmpty(item: StoredBody, { asViewer = false } = {}): Promise<Buffer> {
    return (asViewer ? this.bodyForViewers(item) : this.body(item)).catch(ifMissing(Buffer.alloc(0)));
  }

  /** Whatever a viewer reads, downloads or searches comes from here. */
  async bodyForViewers(item: StoredBody): Promise<Buffer> {
    const head = unpackJson<EventHead>(item.head);
    if (eventMayHoldRefetched(head)) return Buffer.from(REDACTED);
    return maskBody(this.#scope.id, this.secretsIn(item), await this.body(item), head.headers);
  }

  secretsIn({ secrets }: Pick<EventItem, "secrets">): string[] {
    return secrets ? this.#scope.open("event-secrets", secrets) : [];
  }

  async markDuplicate(id: string, originalId: string): Promise<void> {
    await this.#scope.table.update(logKey(this.#scope, id), {
      expression: "SET #duplicateOf = :originalId, #terms = list_append(if_not_exists(#terms, :none), :terms)",
      condition: IS_EVENT,
      values: { ":originalId": originalId, ":none": [], ":terms": [copyTerm(this.#scope, originalId)] },
    });
  }

  /** False if there is no such event, or if another job has marked it. */
  async markErased(id: string, jobId: string): Promise<boolean> {
    const marked = await this.#scope.table.update(logKey(this.#scope, id), {
      expression: "SET #erasedBy = :jobId",
      condition: `${IS_EVENT} AND (attribute_not_exists(#erasedBy) OR #erasedBy = :jobId)`,
      values: { ":jobId": jobId },
    });
    return marked !== undefined;
  }

  /** A split that has stalled could make an item again, so an item's id stays reserved. */
  async erase(item: EventItem): Promise<void> {
    const { table } = this.#scope;
    await (eventOf(item).batchId ? table.put(this.#reservation(item.sk)) : table.remove(item));
  }

  /** Unless an event has the id already. */
  async reserve(id: string): Promise<void> {
    await this.#scope.table.create(this.#reservation(id));
  }

  async eraseBody(id: string): Promise<void> {
    await this.#scope.table.update(logKey(this.#scope, id), {
      expression: "SET #body = :body, #packing = :packing, #size = :size, #bodyErased = :yes REMOVE #encrypted",
      condition: IS_EVENT,
      values: { ":body": await packBody(Buffer.alloc(0)), ":packing": PACKING, ":size": 0, ":yes": true },
    });
    await this.#scope.runtime.bucket.removeAll([`${objectPrefix(this.#scope, id)}/body`]);
  }

  #reservation(id: string): Item {
    return { ...logKey(this.#scope, id), ...expiresAt(this.#scope.now() + DAY), kind: RESERVED };
  }

  /** For the event of a repeated call. It leaves what the event has in S3. */
  async discard(item: EventItem): Promise<void> {
    await this.#scope.table.remove(item);
  }
}
