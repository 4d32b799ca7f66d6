/** DynamoDB on loopback and on disk. This reaches into dynalite, so its version is pinned. */
import type { Server, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { type Listening, listen } from "./listen.ts";
import { StartupError } from "./startup-error.ts";

interface Level {
  open(options: object): Promise<void>;
  get(key: string, done: (error: null, value: unknown) => void): void;
  put(key: string, value: object, done: () => void): void;
  getSync(key: string): unknown;
  values(range: object): AsyncIterable<unknown>;
  createValueStream(range: object): Readable;
  batch(operations: object[], done: (error?: Error) => void): void;
}

interface TableDescription {
  TableName: string;
  GlobalSecondaryIndexes?: object[];
}

type Row = object | null | undefined;

interface Internals {
  create(options: object): { db: Level };
  createKey(item: Row, table: TableDescription): string;
  getIndexActions(
    indexes: object[],
    before: Row,
    after: Row,
    table: TableDescription,
  ): Record<"puts" | "deletes", { index: string; key: string; item?: object }[]>;
  updateIndexes(store: { db: Level }, table: TableDescription, before: Row, after: Row, done: () => void): void;
}

const require = createRequire(import.meta.url);
const dynalite: (options: object) => Server = require("dynalite");
const internals: Internals = require("dynalite/db");

const writtenWithIndex = new WeakSet<object>();

// dynalite writes an item's index entries and then the item. Killed in between, it would leave unfinished work
// out of the due index for ever. This writes them as one batch, which makes its own write of the item needless.
internals.updateIndexes = (store, table, before, after, done) => {
  const { TableName, GlobalSecondaryIndexes = [] } = table;
  const { puts, deletes } = internals.getIndexActions(GlobalSecondaryIndexes, before, after, table);
  const had = new Set(
    internals.getIndexActions(GlobalSecondaryIndexes, null, before, table).puts.map(({ key }) => key),
  );
  if (deletes.length === 0 && puts.every(({ key }) => had.has(key))) return done();
  const inIndex = (index: string, key: string): string => `index-global~${TableName}~${index}~${key}`;
  const itemKey = `item-${TableName}~${internals.createKey(after ?? before, table)}`;
  if (after) writtenWithIndex.add(after);
  store.db.batch(
    [
      ...deletes.map(({ index, key }) => ({ type: "del", key: inIndex(index, key) })),
      ...puts.map(({ index, key, item }) => ({ type: "put", key: inIndex(index, key), value: item })),
      after ? { type: "put", key: itemKey, value: after } : { type: "del", key: itemKey },
    ],
    done,
  );
};

/** LevelDB's lock is also the lock on the whole data folder. The system lifts it when a process dies. */
export async function startDynalite(path: string, dataDir: string): Promise<Listening> {
  const { server, level } = createServer(path);
  // dynalite's own streams never close their iterators, so each query would leak one.
  level.createValueStream = (range) => Readable.from(level.values(range));
  try {
    // LevelDB maps each open file into memory, so by default the process would grow with the table.
    await level.open({ maxOpenFiles: 74 });
  } catch (error) {
    if ((error as { cause?: { code?: string } }).cause?.code !== "LEVEL_LOCKED") throw error;
    throw new DataFolderInUse(
      `Another Hookrail is already using the data folder ${dataDir}. Stop it, or set HOOKRAIL_DATA_DIR to another folder.`,
    );
  }
  // Every call reads the table's description and then its items. A trip to another thread costs more than the read.
  level.get = (key, done) => void setImmediate(done, null, level.getSync(key));
  const { put } = level;
  level.put = (key, value, done) => (writtenWithIndex.has(value) ? done() : put(key, value, done));
  // Its listener rethrows, so a client that hung up halfway through a request would end the process.
  server.on("request", (request) => request.removeAllListeners("error"));
  const drain = drainer(server);
  const { port, stop } = await listen(server);
  return { port, stop: () => drain().then(stop) };
}

/** dynalite throws an uncaught error if its store closes under a request, so those that it has begun must end first. */
function drainer(server: Server): () => Promise<void> {
  const begun = new Set<ServerResponse>();
  server.prependListener("request", (request, response) => {
    request.once("end", () => begun.add(response));
    response.once("finish", () => begun.delete(response));
  });
  return async () => {
    server.on("connection", (socket) => socket.destroy()).closeAllConnections();
    do await setTimeout(10);
    while ([...begun].some((response) => !response.writableEnded));
  };
}

export class DataFolderInUse extends StartupError {}

function createServer(path: string): { server: Server; level: Level } {
  const { create } = internals;
  const store = create({ path, createTableMs: 0 });
  internals.create = () => store;
  try {
    return { server: dynalite({}), level: store.db };
  } finally {
    internals.create = create;
  }
}
