/**
 * dynalite's store, with the corrections that make it safe to keep real data in. An item and its index entries become
 * one write, writes are synced to the disk, and the iterators that dynalite would leak are closed. This builds on
 * dynalite's insides, so its version is pinned.
 */
import { createRequire } from "node:module";
import { Stream } from "node:stream";
import { ServiceError } from "./calls.ts";
import { flushFolder, makeFolder } from "./files.ts";
import { DataFolderInUse } from "./folder-lock.ts";
import { type Database, type Exclusively, LevelWriter, type Operation } from "./level.ts";
import { StartupError } from "./startup-error.ts";

type Done = (error?: Error | null, value?: unknown) => void;

interface Level {
  get(key: string, done: Done): void;
  put(key: string, value: object, done: Done): void;
  del(key: string, done: Done): void;
  getSync(key: string): unknown;
  values(range: object): AsyncIterable<unknown> & { nextv(most: number): Promise<unknown[]>; close(): Promise<void> };
  createValueStream(range: object): Stream;
  batch(operations: Operation[], done: Done): void;
}

interface TableDescription {
  TableName: string;
  TableStatus: string;
  GlobalSecondaryIndexes?: object[];
}

type Row = object | null | undefined;

export interface Store {
  db: Level;
  getTable(name: string, ...rest: unknown[]): void;
}

interface Internals {
  create(options: object): Store;
  createKey(item: Row, table: TableDescription): string;
  getIndexActions(
    indexes: object[],
    before: Row,
    after: Row,
    table: TableDescription,
  ): Record<"puts" | "deletes", { index: string; key: string; item?: object }[]>;
  updateIndexes(store: Store, table: TableDescription, before: Row, after: Row, done: Done): void;
}

const internals: Internals = createRequire(import.meta.url)("dynalite/db");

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
      ...deletes.map(({ index, key }) => ({ type: "del" as const, key: inIndex(index, key) })),
      ...puts.map(({ index, key, item }) => ({ type: "put" as const, key: inIndex(index, key), value: item })),
      after ? { type: "put", key: itemKey, value: after } : { type: "del", key: itemKey },
    ],
    done,
  );
};

export async function openStore(
  path: string,
  dataDir: string,
  exclusively: Exclusively,
): Promise<{ store: Store; writer: LevelWriter }> {
  await makeFolder(path);
  const store = internals.create({ path, createTableMs: 0 });
  const level = store.db;
  const database = databaseOf(level, path);
  await database.open().catch(({ cause }: { cause?: NodeJS.ErrnoException }) => {
    // Release 0.1.0 takes only this lock.
    if (cause?.code === "LEVEL_LOCKED") throw new DataFolderInUse(dataDir);
    throw new StartupError(`The table in ${path} cannot be opened: ${cause?.message}`);
  });
  await flushFolder(path);
  const writer = new LevelWriter(database, exclusively);

  // dynalite's own streams never close their iterators, so each query would leak one.
  level.createValueStream = (range) => streamValues(level, range);
  // A trip to another thread costs more than the read.
  level.get = (key, done) => {
    try {
      process.nextTick(done, null, level.getSync(key));
    } catch (error) {
      process.nextTick(done, storageError(error as Error));
    }
  };
  level.batch = (operations, done) =>
    void writer.write(operations).then(
      () => done(),
      (error: Error) => done(storageError(error)),
    );
  level.put = (key, value, done) =>
    writtenWithIndex.has(value) ? done() : level.batch([{ type: "put", key, value }], done);
  level.del = (key, done) => level.batch([{ type: "del", key }], done);

  cacheDescriptions(store);
  // A table is made in two writes. After a crash between them it would never become active, so it is made anew.
  for await (const table of level.values({ gt: "table~", lt: "table\x7f" })) {
    const { TableName, TableStatus } = table as TableDescription;
    if (TableStatus === "CREATING") await writer.write([{ type: "del", key: `table~${TableName}` }]);
  }
  return { store, writer };
}

/**
 * As much of a stream as dynalite uses: its events, and `destroy` once a page is full. A `Readable` over the iterator
 * costs more than most queries do, and makes a trip to another thread for the first value alone.
 */
function streamValues(level: Level, range: object): Stream {
  const stream = new Stream();
  let isWanted = true;

  async function emitAll(): Promise<void> {
    const values = level.values(range);
    try {
      while (isWanted) {
        const batch = await values.nextv(1000);
        if (batch.length === 0) return;
        for (const value of batch) if (isWanted) stream.emit("data", value);
      }
    } finally {
      await values.close();
    }
  }

  // A closed database fails the stream, which dynalite handles, and not its caller.
  emitAll().then(
    () => stream.emit("end"),
    (error: Error) => stream.emit("error", storageError(error)),
  );
  return Object.assign(stream, {
    destroy() {
      isWanted = false;
    },
  });
}

/** dynalite reads the table's description for every key of every call. Once the table is active it never changes. */
function cacheDescriptions(store: Store): void {
  const { getTable } = store;
  const active = new Map<string, TableDescription>();
  store.getTable = (name, ...rest) => {
    const done = rest.pop() as Done;
    if (active.has(name)) return done(null, active.get(name));
    getTable(name, ...rest, (error: Error | null, table?: TableDescription) => {
      if (table?.TableStatus === "ACTIVE") active.set(name, table);
      done(error, table);
    });
  };
}

/** LevelDB's own methods, which dynalite hides behind versions that take callbacks and cannot reopen. */
function databaseOf(level: Level, location: string): Database {
  const own = Object.getPrototypeOf(level);
  return {
    location,
    // LevelDB maps each open file into memory, so by default the process would grow with the table.
    open: () => own.open.call(level, { maxOpenFiles: 74 }),
    close: () => own.close.call(level),
    async batch(operations) {
      await own.batch.call(level, operations, { sync: true });
      // On macOS, LevelDB's sync stops at the drive's cache. Node's empties that cache.
      if (process.platform === "darwin") await flushFolder(location);
    },
  };
}

/** The SDK does not retry a 507. */
function storageError({ message }: Error): Error {
  return new ServiceError(507, "InsufficientStorage", `The data folder cannot be written to: ${message}`);
}
