/**
 * Counts what AWS would bill for each call. `units.ts` has DynamoDB's rules for one item. A batch rounds up each item,
 * found or not, and a query rounds up the total of its whole items once. SQS counts sends, and the receives and deletes
 * that Lambda makes for a worker. A call that the meter has no rule for is an error, never free.
 */
import { GetItemCommand } from "@aws-sdk/client-dynamodb";
import type { AwsCall, Interceptor } from "../../support/aws-calls.ts";
import { itemBytes } from "../../support/aws-limits.ts";
import { range } from "../../support/samples.ts";
import type { Deployment } from "../rig/deployment.ts";
import { sum } from "../rig/statistics.ts";
import { combined, type Usage } from "./prices.ts";
import { indexUnits, readUnits, units, writeUnits } from "./units.ts";

const FLAT_RATES: Record<string, Usage> = {
  PutObject: { s3Writes: 1 },
  ListObjectsV2: { s3Writes: 1 },
  GetObject: { s3Reads: 1 },
  DeleteObjects: {},
  // When it fires, it sends a message.
  CreateSchedule: { schedules: 1, sqsRequests: 1 },
  // Once for each cold start, which comes with time and not with events.
  GetSecretValue: {},
};

/** What DynamoDB adds to each item when it bills for storage. */
const ITEM_OVERHEAD = 100;

export class Meter {
  /** A copy of the table, for each item's size before a write. So the meter must see the table's first write. */
  readonly #items = new Map<string, object>();
  readonly #readItem: (key: object) => Promise<object | undefined>;
  #usage: Record<string, Usage> = {};
  #objectBytes = 0;

  /** `readItem` is for the result of an update, and must not pass through the meter. */
  constructor(readItem: (key: object) => Promise<object | undefined>) {
    this.#readItem = readItem;
  }

  readonly intercept: Interceptor = async (call, proceed) => {
    const output = await proceed().catch((error) => {
      if (error.name === "ConditionalCheckFailedException") this.#add(call.user, this.#refused(call.input));
      throw error;
    });
    this.#add(call.user, await this.#usageOf(call, output));
    return output;
  };

  invoked(name: string, event) {
    this.#add(name, { invocations: 1 });
    if (!event.Records && !event.requestContext) this.#add(name, { schedules: 1 });
    if (event.requestContext) this.#add(name, { apiRequests: units(Buffer.byteLength(event.body ?? ""), 512 * 1024) });
  }

  /** What each function has used since the last call. */
  take() {
    const usage = this.#usage;
    this.#usage = {};
    return usage;
  }

  storedBytes() {
    const table = sum([...this.#items.values()].map((item) => itemBytes(item) + ITEM_OVERHEAD));
    return { table, s3: this.#objectBytes };
  }

  count(kind: string) {
    return [...this.#items.values()].filter((item) => item.kind?.S === kind).length;
  }

  #add(user: string, usage: Usage) {
    this.#usage[user] = combined(this.#usage[user], usage);
  }

  async #usageOf({ user, service, command, input }: AwsCall, output): Promise<Usage> {
    // Lambda's own empty receives come with time and not with events, so the idle bill has them. A worker's count.
    if (user === "host" && command === "ReceiveMessage" && !output.Messages?.length) return {};
    if (service === "sqs") return queueUsage(input, output);
    if (command === "PutObject") this.#objectBytes += input.Body.length;
    const [table] = Object.keys(input.RequestItems ?? {});
    switch (command) {
      case "PutItem":
        return this.#written(input.Item, input.Item);
      case "UpdateItem":
        return this.#written(input.Key, await this.#readItem(input.Key));
      case "DeleteItem":
        return this.#written(input.Key, undefined);
      case "BatchWriteItem": {
        const keyOf = ({ PutRequest, DeleteRequest }) => PutRequest?.Item ?? DeleteRequest.Key;
        const left = (output.UnprocessedItems?.[table] ?? []).map((request) => nameOf(keyOf(request)));
        const done = input.RequestItems[table].filter((request) => !left.includes(nameOf(keyOf(request))));
        return combined(...done.map((request) => this.#written(keyOf(request), request.PutRequest?.Item)));
      }
      case "GetItem":
        return { reads: readUnits([output.Item ?? {}], input.ConsistentRead) };
      case "BatchGetItem": {
        const { Keys, ConsistentRead } = input.RequestItems[table];
        const read = Keys.length - (output.UnprocessedKeys?.[table]?.Keys.length ?? 0);
        const found = output.Responses?.[table] ?? [];
        return { reads: sum(range(read).map((index) => readUnits([found[index] ?? {}], ConsistentRead))) };
      }
      case "Query": {
        // What a filter hides is billed too, and cannot be seen from here. What a projection hides is looked up.
        if (input.FilterExpression || input.Select) break;
        const whole = ({ pk, sk }) => this.#items.get(nameOf({ pk, sk })) ?? this.#readItem({ pk, sk });
        const items = input.ProjectionExpression ? await Promise.all(output.Items.map(whole)) : output.Items;
        return { reads: readUnits(items, input.ConsistentRead) };
      }
    }
    if (!FLAT_RATES[command]) throw new Error(`The meter has no rule for this ${service} ${command}`);
    return FLAT_RATES[command];
  }

  #written(key: object, after: object | undefined): Usage {
    const before = this.#items.get(nameOf(key));
    if (after) this.#items.set(nameOf(key), after);
    else this.#items.delete(nameOf(key));
    return { tableWrites: writeUnits(before, after), indexWrites: indexUnits(before, after) };
  }

  #refused({ Item, Key }): Usage {
    return { tableWrites: writeUnits(this.#items.get(nameOf(Item ?? Key)), Item) };
  }
}

/** Call it before the deployment is opened. */
export function attachMeter({ dynamodb, runtime, interceptors, observer }: Deployment) {
  const read = { TableName: runtime.settings.tableName, ConsistentRead: true };
  const meter = new Meter(async (Key) => (await dynamodb.send(new GetItemCommand({ ...read, Key }))).Item);
  interceptors.push(meter.intercept);
  observer.onInvoke = (name, event) => meter.invoked(name, event);
  return meter;
}

function nameOf({ pk, sk }) {
  return `${pk.S}\n${sk.S}`;
}

function queueUsage(input, output): Usage {
  const messages = output.Messages ?? input.Entries ?? [input];
  const bytes = sum(messages.map(({ Body, MessageBody }) => Buffer.byteLength(Body ?? MessageBody ?? "")));
  return { [input.QueueUrl.endsWith(".fifo") ? "sqsFifoRequests" : "sqsRequests"]: units(bytes, 64 * 1024) };
}
