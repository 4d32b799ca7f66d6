/** What the planners of sources, destinations and connections share, and what they have found so far. */
import pMap from "p-map";
import type { z } from "zod";
import type { Connection } from "../../core/config/connection.ts";
import type { Destination } from "../../core/config/destination.ts";
import type { Source } from "../../core/config/source.ts";
import { bare } from "../../core/platform/ids.ts";
import { invalid, Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import { validateAsync } from "../http/input.ts";
import { DEFAULT_MANAGER, withoutSuffix } from "./management.ts";
import { type Change, type Document, ENTRIES, KINDS, type Kind } from "./schema.ts";
import { type AnyRecord, type Settings, settingsOf, withDefaults, withoutMasks } from "./settings.ts";

export interface Options {
  manager?: string;
  dry_run?: boolean;
  prune?: boolean;
  take_over?: boolean;
  /** With it, nothing is left behind in a project that is being deleted. */
  organisation?: Organisation;
  /** No change is begun after this time, except the first few. */
  deadline?: number;
  /** A pruned record for which this holds is only retired, so that a rollback can bring it back as it was. */
  keeps?(record: AnyRecord): boolean;
}

/** Some writes that are safe to repeat, and the change that they are part of. */
export interface Step {
  kind: Kind;
  key: string;
  change?: Change;
  run(): Promise<unknown>;
}

export interface Records {
  source: Source;
  destination: Destination;
  connection: Connection;
}

type ByKey = { [K in Kind]: Map<string, Records[K]> };

/** A change is a dozen calls in a row, so many must overlap. An instance has this many connections to DynamoDB. */
export const AT_ONCE = { concurrency: 50 };
const MAX_PROBLEMS = 50;

export class Plan {
  readonly project: Project;
  readonly options: Options;
  readonly manager: string;
  /** Every record that has a key, and those that the document names by their id. */
  readonly stored: ByKey = { source: new Map(), destination: new Map(), connection: new Map() };
  /** The document's records, as they will be. */
  readonly planned: ByKey = { source: new Map(), destination: new Map(), connection: new Map() };
  /** By id. */
  readonly keys = new Map<string, string>();
  /** The ids of the stored records that the document accounts for, or that have become a tenant's. */
  readonly spared = new Set<string>();
  /** By id: the connections that will differ from what is stored. One that will be gone is undefined. */
  readonly connections = new Map<string, Connection | undefined>();
  readonly #document: Document;
  readonly #problems = new Map<string, string>();

  private constructor(project: Project, document: Document, options: Options) {
    this.project = project;
    this.options = options;
    this.manager = options.manager ?? DEFAULT_MANAGER;
    this.#document = document;
  }

  static async open(project: Project, document: Document, options: Options): Promise<Plan> {
    const plan = new Plan(project, document, options);
    await Promise.all(KINDS.map((kind) => plan.#load(kind)));
    plan.refuseProblems();
    return plan;
  }

  keysOf(kind: Kind): string[] {
    return Object.keys(this.#document[`${kind}s`] ?? {});
  }

  has(kind: Kind, key: string): boolean {
    return Object.hasOwn(this.#document[`${kind}s`] ?? {}, key);
  }

  /** The entry as the API would take it to create the record, or to make `current` like a new one. */
  async entry<K extends Kind>(kind: K, key: string, current?: Records[K]): Promise<z.output<(typeof ENTRIES)[K]>> {
    const stored = current ? await this.settings(current) : {};
    const written = withoutMasks(this.#document[`${kind}s`]?.[key] ?? {}, stored);
    return withDefaults(await validateAsync(ENTRIES[kind] as z.ZodObject, written), stored) as never;
  }

  settings(record: AnyRecord, role?: "viewer"): Promise<Settings> {
    return settingsOf(this.project, record, this.keys, role);
  }

  /** What a new record's id is made from. If an earlier run died while creating it, that run's id is used again. */
  async position(kind: Kind, key: string): Promise<string> {
    const id = await this.project[`${kind}s`].keys.unfinished(key, this.manager);
    return id ? bare(id).slice(0, 16) : this.project.runtime.ids.position();
  }

  add<K extends Kind>(kind: K, key: string, record: Records[K]): void {
    this.planned[kind].set(key, record);
    this.keys.set(record.id, key);
  }

  /** Whether the call has run out of time for beginning changes. */
  isLate(): boolean {
    return !this.options.dry_run && this.project.now() > (this.options.deadline ?? Infinity);
  }

  isPruned({ id, manager }: AnyRecord): boolean {
    return this.options.prune === true && manager === this.manager && !this.spared.has(id);
  }

  pruned<K extends Kind>(kind: K): Records[K][] {
    return [...this.stored[kind].values()].filter((record) => this.isPruned(record));
  }

  /** Refuses to change what another file or stack would change back. */
  requireOwn({ manager = this.manager }: AnyRecord): void {
    if (manager === this.manager || this.options.take_over) return;
    throw invalid("", `is managed by "${manager}". Change it there, apply as that manager, or take it over`);
  }

  /** Runs `check` for each key. A refusal is noted as a problem of that entry, so that one reply can name them all. */
  async checkEach<T>(kind: Kind, keys: string[], check: (key: string) => Promise<T | T[] | undefined>): Promise<T[]> {
    const attempt = (key: string): Promise<T | T[] | undefined> =>
      check(key).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        for (const [field, problem] of problemsIn(kind, key, error)) this.#problems.set(field, problem);
        return undefined;
      });
    return (await pMap(keys, attempt, AT_ONCE)).flatMap((result) => result ?? []);
  }

  refuseProblems(): void {
    if (this.#problems.size > 0) throw refusalOf("validation_failed", [...this.#problems].slice(0, MAX_PROBLEMS));
  }

  async #load<K extends Kind>(kind: K): Promise<void> {
    const store = this.project[`${kind}s`];
    const stored = this.stored[kind] as Map<string, AnyRecord>;
    for (const [key, record] of await store.keys.holders()) stored.set(key, record);
    await this.checkEach(kind, this.keysOf(kind), async (key) => {
      const named = stored.has(key) ? undefined : await store.get(key);
      if (named && !named.key) stored.set(key, named);
      if (named?.key && withoutSuffix(named.key) !== key) {
        throw invalid("", `is the id of a ${kind} that now has the key ${named.key}; use that`);
      }
    });
    const checks = [...stored].map(async ([key, record]) => {
      this.keys.set(record.id, withoutSuffix(key));
      const isOutsider = await isOutside(this.project, record);
      if (isOutsider || this.has(kind, key)) this.spared.add(record.id);
      if (isOutsider && this.has(kind, key)) {
        this.#problems.set(`${kind}s.${key}`, "belongs to a tenant or a listener; remove it from the document");
      }
    });
    await Promise.all(checks);
  }
}

/** Tenants' endpoints and listeners are no part of a configuration. */
export async function isOutside(project: Project, record: AnyRecord): Promise<boolean> {
  if (record.kind === "source") return false;
  const destination = record.kind === "destination" ? record : await project.destinations.get(record.destinationId);
  return destination?.listener !== undefined || destination?.tenant !== undefined;
}

/** By their dot paths in the document, which has a key where the API has an id. */
export function problemsIn(kind: Kind, key: string, { fields, message }: Refusal): [string, string][] {
  return Object.entries(fields ?? { "": `cannot be applied: ${message}` }).map(([field, problem]) => [
    [`${kind}s`, key, field.replace(/^(source|destination|reply_source)_id$/, "$1")].filter(Boolean).join("."),
    problem,
  ]);
}

export function refusalOf(code: Refusal["code"], problems: [field: string, problem: string][]): Refusal {
  return new Refusal(code, problems.map((each) => each.join(" ")).join("; "), Object.fromEntries(problems));
}
