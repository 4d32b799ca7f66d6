/**
 * The event index: for each term, the ids of the events that have it, in order of arrival. An event names its terms,
 * and an entry is written after its event and deleted before it. So the event alone leads to all of its entries, and
 * the recount of its slice can see whether a crash has left one unwritten.
 *
 * A term's partition can be too busy to take an entry. The entry then goes into the term's overflow partition, which
 * look-ups read too, and expires there long after the recount has written the real one.
 */
import pMap from "p-map";
import { HOUR } from "../platform/clock.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import { bestEffort, reportFault } from "../platform/runtime.ts";
import type { Scope } from "../platform/scope.ts";
import type { Page, Range } from "../platform/table.ts";
import { logKey } from "./keys.ts";
import { isBeingPruned } from "./pruning-store.ts";
import { arrivalOf, type EventItem } from "./store.ts";

export type Indexed = Pick<EventItem, "sk" | "terms" | "release">;

/** Its sort key is its event's id. */
export interface TermEntry extends Item {
  /** If the event came out of quarantine, so that a time filter need not read the event. */
  receivedAt?: number;
}

const AT_ONCE = { concurrency: 16 };

const OVERFLOW_KEPT_FOR = HOUR;

export class EventIndex {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Where an event's entries are. */
  keys({ sk: eventId, terms }: Indexed): Key[] {
    return [...new Set(terms)].map((term) => ({ pk: this.#partition(term), sk: eventId }));
  }

  async add(event: Indexed): Promise<void> {
    await Promise.all(this.#entries(event).map((entry) => this.#scope.table.put(entry)));
  }

  /** For an event that is being admitted. It never throws, since the sender's retry would make a second event. */
  async addOrOverflow(event: Indexed): Promise<void> {
    const { table, runtime } = this.#scope;
    const overflow = async (entry: TermEntry, error: unknown): Promise<void> => {
      reportFault(runtime, error);
      const expiry = expiresAt(this.#scope.now() + OVERFLOW_KEPT_FOR);
      await bestEffort(runtime, table.put({ ...entry, ...expiry, pk: overflowOf(entry.pk) }));
    };
    await Promise.all(this.#entries(event).map((entry) => table.put(entry).catch((error) => overflow(entry, error))));
  }

  /** One call for each entry, so that it needs no more rights than `add`. `Log.remove` deletes them in bulk. */
  async remove(event: Indexed): Promise<void> {
    await Promise.all(this.keys(event).map((key) => this.#scope.table.remove(key)));
  }

  /**
   * Adds the entries that stored events lack. The pruner may have read an event before that, and would leave them
   * behind. They are then withdrawn, and false says to try again later.
   */
  async restore(events: Indexed[]): Promise<boolean> {
    const restoreOne = async (event: Indexed): Promise<boolean> => {
      await this.add(event);
      if (!(await isBeingPruned(this.#scope, event.sk))) return true;
      await this.remove(event);
      return false;
    };
    return (await pMap(await this.missing(events), restoreOne, AT_ONCE)).every(Boolean);
  }

  /** Gives a stored event more terms. Their entries are still to be added. */
  async extend(eventId: string, terms: string[]): Promise<void> {
    await this.#scope.table.update(logKey(this.#scope, eventId), {
      expression: "SET #terms = list_append(if_not_exists(#terms, :none), :terms)",
      condition: "attribute_exists(#head)",
      values: { ":none": [], ":terms": terms },
    });
  }

  /** The ids of a term's events. A crash can leave one whose event is gone. */
  async page(term: string, range: Range, isWanted = (_entry: TermEntry) => true): Promise<Page<string>> {
    const pages = await Promise.all(this.#partitions(term).map((pk) => this.#scope.table.query<TermEntry>(pk, range)));
    const inOrder = (ids: string[]): string[] => (range.descending ? ids.sort().reverse() : ids.sort());
    // The merged page ends where the shorter of the two does. The next page reads the rest of the other again.
    const [next] = inOrder(pages.flatMap((page) => page.next ?? []));
    const ids = new Set(pages.flatMap(({ items }) => items.filter(isWanted).map(({ sk }) => sk)));
    const isReached = (id: string): boolean => next === undefined || (range.descending ? id >= next : id <= next);
    return { items: inOrder([...ids]).filter(isReached), next };
  }

  async all(term: string): Promise<string[]> {
    const walks = this.#partitions(term).map((pk) => Array.fromAsync(this.#scope.table.walk(pk), ({ sk }) => sk));
    return [...new Set((await Promise.all(walks)).flat())];
  }

  /**
   * The events that seem to lack entries, each with only those terms. They should be close in time, as each term is
   * read in one sweep. The read may be stale, which halves its price: adding an entry again does no harm.
   */
  async missing(events: Indexed[]): Promise<Indexed[]> {
    const wanted = events.flatMap(({ sk, terms = [], release }) => terms.map((term) => ({ sk, term, release })));
    const absent = await pMap(
      Map.groupBy(wanted, ({ term }) => term),
      async ([term, own]) => {
        const ids = own.map(({ sk }) => sk).sort();
        const entries = this.#scope.table.walk(this.#partition(term), { from: ids[0], to: ids.at(-1), mayLag: true });
        const present = new Set(await Array.fromAsync(entries, ({ sk }) => sk));
        return own.filter(({ sk }) => !present.has(sk));
      },
      AT_ONCE,
    );
    const byEvent = Map.groupBy(absent.flat(), ({ sk }) => sk);
    return [...byEvent].map(([sk, own]) => ({ sk, terms: own.map(({ term }) => term), release: own[0]?.release }));
  }

  #partition(term: string): string {
    return this.#scope.partition(`term#${term}`);
  }

  #partitions(term: string): string[] {
    return [this.#partition(term), overflowOf(this.#partition(term))];
  }

  #entries(event: Indexed): TermEntry[] {
    return this.keys(event).map((key) => ({ ...key, kind: "term", receivedAt: event.release && arrivalOf(event) }));
  }
}

function overflowOf(partition: string): string {
  return `${partition}#overflow`;
}
