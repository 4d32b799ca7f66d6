/**
 * All that the tests know of how things are stored, so a change of format is followed here. `gateway.stored` has the
 * queries, and interceptors recognise a call with the functions below them.
 */
import { isFinished } from "../../functions/core/deliveries/delivery.ts";
import { itemId } from "../../functions/core/events/split-store.ts";
import { ownerOf } from "../../functions/core/platform/item.ts";
import { Project } from "../../functions/core/project.ts";
import type { AwsCall } from "./aws-calls.ts";

/** `read` gives items as they are in the table, and `runtime` gives a runtime that can read their objects. */
export function inspector(read, runtime) {
  const all = async () => withUnstarted(await read(), runtime());
  const where = (matches) => async () => (await all()).filter(matches);
  const ofKind = (wanted: string) => where(({ kind }) => kind === wanted);
  const deliveries = (matches) => where((item) => item.kind === "delivery" && matches(item));
  const jobsOf = (type: string) => where(({ task }) => task?.type === type);

  return {
    /** Every item, and the deliveries that have none yet. */
    all,
    /** All of that as one string, to search for an id or a secret. */
    text: async () => JSON.stringify((await all()).flatMap(Object.values).map(asText)),
    /** Whatever is unfinished, due or in a lane. Marks are left out: they lapse by themselves. */
    work: where(isWork),
    leased: where(({ leaseUntil }) => leaseUntil),
    /** What is left of these resources, apart from the record of their deliveries and jobs. */
    tracesOf: (...ids: string[]) =>
      where(
        (item) => !["job", "delivery"].includes(item.kind) && ids.some((id) => JSON.stringify(item).includes(id)),
      )(),
    /** Likewise, but only what has the id in its key. */
    keyedBy: (id: string) => where(({ kind, pk, sk }) => kind !== "delivery" && `${pk}${sk}`.includes(id))(),
    /** All of these organisations and projects, except what scheduled tasks write. */
    ownedBy: (...ids: string[]) =>
      where((item) => ids.includes(ownerOf(item)) && !["dirty", "tally", "pruning"].includes(item.kind))(),
    /** Changes with any write to a source, a destination, a connection or the log. */
    async revisions() {
      const items = await where(({ pk }) => /#(src|dst|list|pairs|subscribers|events)/.test(pk))();
      return items.map(({ pk, sk, rev }) => `${pk} ${sk} ${rev}`).sort();
    },

    /** Without what traffic and scheduled tasks write beside it: a key's last use, and the watchlist. */
    async configuration() {
      const kinds = /^(source|destination|connection|organisation|project|pointer|pair|apiKey)$/;
      const items = await where(({ kind, pk }) => kinds.test(kind) && !pk.endsWith("#watchlist"))();
      return items.map((item) => (item.kind === "apiKey" ? { ...item, lastUsedAt: 0, rev: "" } : item));
    },
    sources: ofKind("source"),
    subscriptions: where(({ pk }) => pk.includes("#subscribers#")),
    health: ofKind("health"),

    events: ofKind("event"),
    logPartitions: async () => new Set((await ofKind("event")()).map(({ pk }) => pk)),
    /** Of an event or a quarantined request: the packed bytes, or the name of the object that has them. */
    bodyOf: async (id: string) => (await where(({ sk }) => sk === id)())[0].body,
    /** Without those in an overflow partition, which expire by themselves. */
    indexEntries: where(({ kind, ttl }) => kind === "term" && !ttl),
    /** Dedupe and idempotency keys. */
    identities: ofKind("claim"),
    /** The key and the format of the event, source or the like with this id. */
    async formatOf(id: string) {
      const { pk, sk, v } = (await all()).find((item) => item.id === id || (item.sk === id && item.kind !== "pointer"));
      return { key: { pk, sk }, version: v };
    },

    deliveries: ofKind("delivery"),
    succeeded: deliveries(({ status }) => status === "succeeded"),
    /** Neither sent successfully nor cancelled. */
    undelivered: deliveries(({ status }) => status !== "succeeded" && status !== "cancelled"),
    held: deliveries(({ status }) => status === "held"),
    underAttempt: deliveries(({ status }) => status === "delivering"),
    parked: deliveries(({ parkedIn }) => parkedIn),
    dueDeliveries: deliveries(({ due }) => due),
    waitingInLane: deliveries(({ parkedIn, leaseId }) => parkedIn && !leaseId),
    retriesAfter: (time: number) => deliveries(({ nextAttemptAt }) => nextAttemptAt > time)(),
    /** Of the one delivery. */
    leaseEnd: async () => (await ofKind("delivery")())[0].leaseUntil,
    faults: async () => (await ofKind("delivery")())[0].faults,
    /** Those that a worker has yet to deal with: on their way, or waiting for a retry, but not waiting in a lane. */
    moving: deliveries((item) => !item.parkedIn && isWork(item)),

    awakeLanes: where(({ kind, due }) => kind === "lane" && due),
    /** Those that wait for a permit of a destination with `max_concurrency`. */
    lanesInLine: async () => (await ofKind("throttle")()).flatMap(({ waiters = [] }) => [...waiters]),
    lanesAsleepPast: (time: number) =>
      where(({ kind, wakeAt, leaseUntil }) => kind === "lane" && wakeAt > time && !leaseUntil)(),

    jobs: ofKind("job"),
    runningJobs: where((item) => item.state === "running" && !waitsToCountDeaths(item)),
    runningBackfills: where(({ task, state }) => task?.type === "backfill" && state === "running"),
    pruningJobs: jobsOf("prune"),
    pruningMarks: ofKind("pruning"),
    /** All that pruning deletes or writes. */
    history: where(({ pk, rev }) => rev && /#(events|term|details|tallies|quarantine|job_)/.test(pk)),
    quarantined: ofKind("quarantined"),
    /** Oldest first. `owed` lists the notices that are still to be sent. */
    async alerts() {
      const jobs = (await jobsOf("alert")()).toSorted((a, b) => a.id.localeCompare(b.id));
      return jobs.map(({ task, state, cursor, notBefore, dueAt, leaseUntil }) => ({
        type: task.alert.type,
        count: task.alert.data.count,
        isSent: state === "done",
        isLeased: leaseUntil !== undefined,
        owed: state === "done" ? [] : cursor && JSON.parse(cursor),
        overdueAt: notBefore && dueAt,
      }));
    },

    /** Of the slices that are still to be looked over. */
    marks: ofKind("dirty"),
    tallies: ofKind("tally"),
    dayTallies: where(({ pk }) => pk.endsWith("#tallies#day")),
  };
}

async function withUnstarted(items, runtime) {
  const stored = new Set(items.map(({ sk }) => sk));
  const events = items.filter(({ routing }) => routing);
  const owed = await Promise.all(events.map((event) => new Project(runtime, ownerOf(event)).deliveries.owedBy(event)));
  return [...items, ...owed.flat().filter(({ sk }) => !stored.has(sk))];
}

/** That job can wait a quarter of an hour for its turn, and holds up no delivery. */
const waitsToCountDeaths = (item) => item.task?.type === "count_deaths" && item.notBefore && !item.leaseUntil;

function isWork(item) {
  if (item.kind === "delivery" && !isFinished(item)) return true;
  if (waitsToCountDeaths(item)) return false;
  return item.kind !== "dirty" && Boolean(item.due || item.parkedIn || item.kind === "entry" || item.kind === "lane");
}

/** A place in the line of a slow or rate-limited destination. The delivery that waits there is an item of its own. */
export const isPaceEntry = (item) => item.pk.includes("#lane#pace:");

const asText = (value: unknown) => (value instanceof Uint8Array ? String(Buffer.from(value)) : value);

/** The key, as DynamoDB has it, of the one item that a call writes. */
export function keyWrittenBy({ command, input }: AwsCall) {
  if (command !== "PutItem" && command !== "UpdateItem") return undefined;
  const { pk, sk } = input.Item ?? input.Key;
  return { pk, sk };
}

/** The attributes that a write touches. Unlike keys and values, they are the same in every run. */
export const attributesOf = ({ input }: AwsCall): string | undefined =>
  input.Item ? `${input.Item.kind.S}: ${Object.keys(input.Item).sort()}` : input.UpdateExpression;

export const writesWhole = (kind: string) => (call: AwsCall) => call.input.Item?.kind.S === kind;
const writesIn = (partition: string) => (call: AwsCall) => keyWrittenBy(call)?.pk.S.includes(`#${partition}`) ?? false;

export const writesEvent = writesWhole("event");
export const writesItemOfBatch = (batchId: string, index: number) => (call: AwsCall) =>
  writesEvent(call) && call.input.Item.sk.S === itemId(batchId, index);
export const writesIdentity = writesWhole("claim");
export const writesIndexEntry = (call: AwsCall) => writesWhole("term")(call) && !call.input.Item.ttl;
export const writesSource = writesWhole("source");
export const writesConnection = writesWhole("connection");
export const writesMember = writesWhole("member");
export const writesKeyedCall = writesWhole("keyedCall");
export const writesAuditEvent = writesWhole("auditEvent");
export const notesKeyUse = ({ input }: AwsCall) => Boolean(input.UpdateExpression?.includes("#lastUsedAt"));
export const writesDelivery = writesWhole("delivery");
export const entersLane = writesWhole("entry");
export const entersPaceLane = writesIn("lane#pace:");
export const wakesLane = (call: AwsCall) => writesIn("lanes#")(call) && call.input.ReturnValues === "ALL_OLD";
export const raisesVersion = writesWhole("version");
export const touchesThrottle = ({ input }: AwsCall) => JSON.stringify(input).includes("#throttle#");
export const takesPermit = ({ input }: AwsCall) => Boolean(input.UpdateExpression?.includes("ADD #permits"));
export const marksSlice = writesIn("dirty");
export const writesTally = (level: string) => writesIn(`tallies#${level}`);

export const writesName = ({ input }: AwsCall, name: string) => input.Item?.name?.S === name;
export const deletesConnection = (call: AwsCall) => writesConnection(call) && Boolean(call.input.Item.deleted);
export const removesMember = (call: AwsCall) => writesMember(call) && Boolean(call.input.Item.removedAt);
export const savesKeyedReply = (call: AwsCall) => writesKeyedCall(call) && Boolean(call.input.Item.reply);

export const writesDeliveryOf = (call: AwsCall, eventId: string) =>
  writesDelivery(call) && call.input.Item.eventId.S === eventId;
export const parksDelivery = (call: AwsCall) => writesDelivery(call) && Boolean(call.input.Item.parkedIn);
export const recordsSuccess = (call: AwsCall) => writesDelivery(call) && call.input.Item.status.S === "succeeded";

/** The write with which a worker takes a delivery. */
export const takesLease = (call: AwsCall) => writesDelivery(call) && call.input.Item.status.S === "delivering";

/** Of a delivery or of a lane. */
export const renewsLease = ({ input }: AwsCall) =>
  input.ConditionExpression === "#leaseId = :id" && ":until" in input.ExpressionAttributeValues;

/** The partition of the event log, if the call reads a span of time in one. */
export function logPartitionReadBy({ command, input }: AwsCall) {
  const { ":pk": pk, ":to": to } = (command === "Query" && input.ExpressionAttributeValues) || {};
  return to?.S.endsWith("~") ? undefined : /#events#(\d+)$/.exec(pk?.S)?.[1];
}

/** All partitions of the log, or of the due index, are read at once, so the first can stand for the rest. */
export function readsLaterPartition(call: AwsCall) {
  const ofIndex = call.input.IndexName && call.input.ExpressionAttributeValues[":due"].S.split("#")[1];
  return Number(ofIndex ?? logPartitionReadBy(call)) > 0;
}
