import { setTimeout } from "node:timers/promises";
import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  PutItemCommand,
  QueryCommand,
  UpdateItemCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import { marshall, unmarshall } from "@aws-sdk/util-dynamodb";
import DataLoader from "dataloader";
import { currentVersion, UnreadableItemError, upgrade, versioned } from "./formats.ts";
import { randomToken } from "./ids.ts";
import { chunks, DUE_INDEX, type Item, type Key, keyOf } from "./item.ts";
import { everyItem } from "./paging.ts";
import { SharedCalls } from "./shared-calls.ts";

type Attributes = Record<string, AttributeValue>;
type Values = Record<string, unknown>;

export interface Range {
  /** Inclusive bounds on the sort key. */
  from?: string;
  to?: string;
  /** Exclusive start, in the direction of reading. */
  after?: string;
  descending?: boolean;
  limit?: number;
  /** Fetches only these attributes, with the key and the kind. That saves time, not read units. */
  only?: readonly string[];
  /** Fetches only items of this kind. That too saves only time, and `limit` counts the others. */
  kind?: string;
  /** An item of a newer format is given as its key with the kind `UNREADABLE`. Otherwise it fails the read. */
  tolerant?: boolean;
  /** Halves the price, and may miss the latest writes. */
  mayLag?: boolean;
}

export const UNREADABLE = "unreadable";

export interface Page<T> {
  items: T[];
  /** Pass as `after`. A page may be short or empty; only a missing `next` ends the range. */
  next?: string;
}

export interface Update {
  /** DynamoDB expressions, in which `#name` stands for the attribute `name`. This one needs a SET clause. */
  expression: string;
  condition?: string;
  values?: Values;
  /** The kind of item that this makes, if there is none yet. */
  creates?: string;
  returns?: "ALL_NEW" | "ALL_OLD";
}

const MAX_TRIES = 12;

/**
 * The DynamoDB table, whose keys `scope.ts` maps. Reads are consistent unless they say otherwise.
 *
 * Each write touches one item, and where it matters is conditional on what was read. There are no transactions or
 * streams, which cost double and which the embedded table lacks. There are no scans, so no call slows down as history
 * grows.
 */
export class Table {
  readonly #client: DynamoDBClient;
  readonly #name: string;
  // Reads made in one turn of the event loop travel as one BatchGetItem. Nothing is cached.
  readonly #reads = new DataLoader((keys: readonly Key[]) => this.#getAll(keys), {
    cache: false,
    maxBatchSize: 100,
    batchScheduleFn: setImmediate,
  });
  readonly shared = new SharedCalls();

  constructor(client: DynamoDBClient, name: string) {
    this.#client = client;
    this.#name = name;
  }

  /** What opens this table again. */
  get address(): [client: DynamoDBClient, name: string] {
    return [this.#client, this.#name];
  }

  get<T extends Item>(key: Key): Promise<T | undefined> {
    return this.#reads.load(keyOf(key)) as Promise<T | undefined>;
  }

  async put<T extends Item>(item: T): Promise<T> {
    const stamped = stamp(item);
    await this.#client.send(new PutItemCommand({ TableName: this.#name, Item: encode(stamped) }));
    return stamped;
  }

  /** Writes the item unless its key is taken. Undefined means that it was. */
  create<T extends Item>(item: T): Promise<T | undefined> {
    return this.putIf(item, "attribute_not_exists(#pk)");
  }

  /** Writes the item unless its key is taken, and gives what is stored afterwards. */
  async ensure<T extends Item>(item: T): Promise<T> {
    return (await this.create(item)) ?? (await this.get<T>(item)) ?? this.ensure(item);
  }

  /** Writes `item` unless the stored one has changed since `item.rev` was read. Undefined means that it has. */
  replace<T extends Item>(item: T): Promise<T | undefined> {
    return this.putIf(item, "#rev = :read", { ":read": item.rev });
  }

  /** `replace` for an item that was read from the table, and `create` for a new one. */
  save<T extends Item>(item: T): Promise<T | undefined> {
    return item.rev === undefined ? this.create(item) : this.replace(item);
  }

  /**
   * Reads, applies `change` and writes, again if another writer came between. `change` returns undefined to leave it.
   */
  async mutate<T extends Item>(
    key: Key,
    change: (current: T | undefined) => T | undefined | Promise<T | undefined>,
  ): Promise<T | undefined> {
    for (let tries = 0; ; tries++) {
      const current = await this.get<T>(key);
      const next = await change(current);
      if (!next) return undefined;
      const written = await this.save({ ...next, rev: current?.rev });
      if (written) return written;
      await backOff(tries, "An item kept changing under a write");
    }
  }

  /**
   * Undefined means that the condition failed. With `ALL_OLD`, an item that did not exist reads as empty. The item
   * keeps its version, because the attributes that this leaves alone keep their old shape.
   */
  async update<T extends Item>(key: Key, update: Update): Promise<Partial<T> | undefined> {
    const { creates: kind, condition } = update;
    const stamps = `#rev = :rev, ${kind ? "#kind = :kind, #v = if_not_exists(#v, :v), " : ""}`;
    const expression = update.expression.replace("SET ", `SET ${stamps}`);
    const values = { ...update.values, ":rev": newRev(), ...(kind && { ":kind": kind, ":v": currentVersion(kind) }) };
    const reply = await unlessRefused(
      this.#client.send(
        new UpdateItemCommand({
          TableName: this.#name,
          Key: encode(keyOf(key)),
          UpdateExpression: expression,
          ConditionExpression: condition,
          ReturnValues: update.returns,
          ...operands(`${expression} ${condition ?? ""}`, values),
        }),
      ),
    );
    return reply && decode<T>(reply.Attributes ?? {});
  }

  /** False means that the condition failed. */
  async remove(key: Key, condition?: string, values?: Values): Promise<boolean> {
    const command = new DeleteItemCommand({
      TableName: this.#name,
      Key: encode(keyOf(key)),
      ...(condition && { ConditionExpression: condition, ...operands(condition, values) }),
    });
    return (await unlessRefused(this.#client.send(command))) !== undefined;
  }

  /** Removes the item unless it has changed since it was read. */
  removeUnchanged(item: Item): Promise<boolean> {
    return this.remove(item, "#rev = :read", { ":read": item.rev });
  }

  putAll<T extends Item>(items: T[]): Promise<void> {
    return this.#writeAll(items.map((item) => ({ PutRequest: { Item: encode(stamp(item)) } })));
  }

  removeAll(keys: Key[]): Promise<void> {
    return this.#writeAll(keys.map((key) => ({ DeleteRequest: { Key: encode(keyOf(key)) } })));
  }

  async #writeAll(writes: WriteRequest[]): Promise<void> {
    for (let requests of chunks(writes, 25)) {
      for (let tries = 0; requests.length > 0; tries++) {
        if (tries > 0) await backOff(tries, "DynamoDB kept leaving writes unprocessed");
        const reply = await this.#client.send(new BatchWriteItemCommand({ RequestItems: { [this.#name]: requests } }));
        requests = reply.UnprocessedItems?.[this.#name] ?? [];
      }
    }
  }

  query<T extends Item>(pk: string, range: Range = {}): Promise<Page<T>> {
    return this.shared.run(JSON.stringify([pk, range]), () => this.#query<T>(pk, range));
  }

  async #query<T extends Item>(pk: string, range: Range): Promise<Page<T>> {
    // Sort keys are printable ASCII, so these defaults span them all.
    const { from = " ", to = "\x7f" } = range;
    const { after, descending } = range;
    if (from > to || (after !== undefined && (descending ? after <= from : after >= to))) return { items: [] };
    // DynamoDB refuses a start key outside the bounds.
    const start = after !== undefined && after >= from && after <= to ? { pk, sk: after } : undefined;
    const condition = "#pk = :pk AND #sk BETWEEN :from AND :to";
    const projection = range.only && ["pk", "sk", "kind", "v", ...range.only].map((name) => `#${name}`).join();
    const filter = range.kind && "#kind = :kind";
    const values = { ":pk": pk, ":from": from, ":to": to, ":kind": range.kind };
    const reply = await this.#client.send(
      new QueryCommand({
        TableName: this.#name,
        ConsistentRead: !range.mayLag,
        KeyConditionExpression: condition,
        ProjectionExpression: projection,
        FilterExpression: filter,
        ...operands([condition, projection, filter].join(" "), values),
        ScanIndexForward: !descending,
        Limit: range.limit,
        ExclusiveStartKey: start && encode(start),
      }),
    );
    const items = (reply.Items ?? []).map((item) => (range.tolerant ? decodeOrMark<T>(item) : decode<T>(item)));
    return { items, next: reply.LastEvaluatedKey?.sk?.S };
  }

  /** Every item of a range, fetched `range.limit` at a time. */
  walk<T extends Item>(pk: string, range: Range = {}): AsyncGenerator<T> {
    return everyItem((after) => this.query<T>(pk, { ...range, after }), range.after);
  }

  /** A page that is full unless the range ends, and whose `next` is set only if more follows. */
  async page<T extends Item>(pk: string, range: Range & { limit: number }): Promise<Page<T>> {
    const items: T[] = [];
    for await (const item of this.walk<T>(pk, { ...range, limit: range.limit + 1 })) {
      if (items.length === range.limit) return { items, next: items.at(-1)?.sk };
      items.push(item);
    }
    return { items };
  }

  /** Keys due by `time` in one partition of the index, oldest first. The index lags, so they are only candidates. */
  async *due(partition: string, time: number, pageSize: number): AsyncGenerator<Key & { dueAt: number }> {
    const condition = "#due = :due AND #dueAt <= :time";
    let start: Attributes | undefined;
    do {
      const reply = await this.#client.send(
        new QueryCommand({
          TableName: this.#name,
          IndexName: DUE_INDEX,
          KeyConditionExpression: condition,
          ...operands(condition, { ":due": partition, ":time": time }),
          Limit: pageSize,
          ExclusiveStartKey: start,
        }),
      );
      for (const item of reply.Items ?? []) yield unmarshall(item) as Key & { dueAt: number };
      start = reply.LastEvaluatedKey;
    } while (start);
  }

  /** Undefined means that the stored item did not meet `expected`. */
  async putIf<T extends Item>(item: T, expected: string, values?: Values): Promise<T | undefined> {
    const stamped = stamp(item);
    // If the SDK retries a write whose reply was lost, it finds its own revision and must not call that a conflict.
    const condition = `${expected} OR #rev = :written`;
    const command = new PutItemCommand({
      TableName: this.#name,
      Item: encode(stamped),
      ConditionExpression: condition,
      ...operands(condition, { ...values, ":written": stamped.rev }),
    });
    return (await unlessRefused(this.#client.send(command))) && stamped;
  }

  async #getAll(keys: readonly Key[]): Promise<(Item | Error | undefined)[]> {
    const nameOf = (key: Key): string => `${key.pk}\n${key.sk}`;
    const found = new Map<string, Item>();
    let wanted = [...new Map(keys.map((key) => [nameOf(key), key])).values()].map(encode);
    for (let tries = 0; wanted.length > 0; tries++) {
      if (tries > 0) await backOff(tries, "DynamoDB kept leaving reads unprocessed");
      const reply = await this.#client.send(
        new BatchGetItemCommand({ RequestItems: { [this.#name]: { Keys: wanted, ConsistentRead: true } } }),
      );
      const items = (reply.Responses?.[this.#name] ?? []).map((item) => unmarshall(item) as Item);
      for (const item of items) found.set(nameOf(item), item);
      if (items.length > 0) tries = 0;
      wanted = reply.UnprocessedKeys?.[this.#name]?.Keys ?? [];
    }
    // An error in the list fails only the read of that key.
    return keys.map((key) => found.get(nameOf(key))).map((item) => item && upgradeOrError(item));
  }
}

function newRev(): string {
  return randomToken(6);
}

function stamp<T extends Item>(item: T): T {
  return { ...versioned(item), rev: newRev() };
}

function encode(value: object): Attributes {
  return marshall(value, { removeUndefinedValues: true });
}

function decode<T extends Item>(attributes: Attributes): T {
  return upgrade(unmarshall(attributes) as Item);
}

function decodeOrMark<T extends Item>(attributes: Attributes): T {
  const stored = unmarshall(attributes) as Item;
  const item = upgradeOrError(stored);
  return (item instanceof Error ? { ...keyOf(stored), kind: UNREADABLE } : item) as T;
}

function upgradeOrError(stored: Item): Item | UnreadableItemError {
  try {
    return upgrade(stored);
  } catch (error) {
    if (error instanceof UnreadableItemError) return error;
    throw error;
  }
}

function operands(
  expressions: string,
  values?: Values,
): { ExpressionAttributeNames: Record<string, string>; ExpressionAttributeValues?: Attributes } {
  const names = expressions.match(/#\w+/g) ?? [];
  return {
    ExpressionAttributeNames: Object.fromEntries(names.map((name) => [name, name.slice(1)])),
    ExpressionAttributeValues: values && encode(values),
  };
}

async function unlessRefused<T>(write: Promise<T>): Promise<T | undefined> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof Error && error.name === "ConditionalCheckFailedException") return undefined;
    throw error;
  }
}

async function backOff(tries: number, reason: string): Promise<void> {
  if (tries >= MAX_TRIES) throw new Error(reason);
  await setTimeout(Math.random() * Math.min(500, 5 * 2 ** tries));
}
