/**
 * Ingest and the workers keep configuration in memory, behind a version number that each project has. Every change
 * raises the version before the API answers, and every use of the cache reads it, so a change still applies to the very
 * next request. A value is kept only if it was read after its version was seen, or it could be older than that version.
 *
 * The API can die between writing a change and raising the version. Entries therefore last a minute at most, and
 * whatever cannot be undone, such as cancelling or holding a delivery, is decided from the table and never from here.
 */
import { randomInt } from "node:crypto";
import { BoundedMap } from "../platform/bounded-map.ts";
import { MINUTE } from "../platform/clock.ts";
import type { Key } from "../platform/item.ts";
import { perInstance } from "../platform/per-instance.ts";
import type { Scope } from "../platform/scope.ts";

/** One key serves 3,000 reads a second, so the version has several copies. An instance always reads the same one. */
const COPIES = 4;

const LIFETIME = MINUTE;
const MAX_ENTRIES = 500;

interface Cached {
  /** The latest version seen. */
  version: string;
  /** Absent unless it was read after that version was seen. */
  valid?: { value: unknown; since: number };
}

const cacheOf = perInstance(() => ({ copy: randomInt(COPIES), entries: new BoundedMap<string, Cached>(MAX_ENTRIES) }));

export class ConfigCache {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Whether this instance found something under the name the last time it looked. It may have changed since. */
  knows(name: string): boolean {
    return cacheOf(this.#scope.runtime).entries.has(this.#nameOf(name));
  }

  /** `load` reads the table. What it does not find is not remembered. */
  async read<T>(name: string, load: () => Promise<T | undefined>): Promise<T | undefined> {
    const { entries } = cacheOf(this.#scope.runtime);
    const id = this.#nameOf(name);
    const now = this.#scope.now();
    const { version: known, valid } = entries.get(id) ?? {};
    const isFresh = valid !== undefined && now >= valid.since && now < valid.since + LIFETIME;

    // Without a value to confirm, the version is read alongside the load, which saves a round trip.
    const [version, loaded] = await Promise.all([this.#version(), isFresh ? undefined : load()]);
    if (isFresh && version === known) return valid.value as T;
    const value = isFresh ? await load() : loaded;

    entries.delete(id);
    const followsVersion = isFresh || version === known;
    if (value !== undefined) entries.set(id, { version, valid: followsVersion ? { value, since: now } : undefined });
    return value;
  }

  /** Call it after a change has been written. */
  async raiseVersion(): Promise<void> {
    const { table, id } = this.#scope;
    const copies = Array.from({ length: COPIES }, (_, copy) => ({ ...this.#key(copy), kind: "version" }));
    await table.shared.run(`version ${id}`, () => Promise.all(copies.map((copy) => table.put(copy))));
  }

  async #version(): Promise<string> {
    return (await this.#scope.table.get(this.#key(cacheOf(this.#scope.runtime).copy)))?.rev ?? "";
  }

  #key(copy: number): Key {
    return this.#scope.key(`version#${copy}`);
  }

  #nameOf(name: string): string {
    return `${this.#scope.id} ${name}`;
  }
}
