/**
 * Finds out which quarantined requests are copies of another, or of an accepted event. Dedupe keys in the table cannot
 * say: they expire, and a source without dedupe has none. So the requests' keys are noted, the log is read around the
 * time of their arrival, and each event with one of those keys is noted under it.
 */
import pMap from "p-map";
import type { Source } from "../config/source.ts";
import { type QuarantineItem, quarantinedOf } from "../events/quarantine-store.ts";
import type { StoredBody } from "../events/store.ts";
import type { Step } from "../history/bulk-phases.ts";
import { searchEvents } from "../history/search.ts";
import { viewOf } from "../message/body-view.ts";
import { headerValue } from "../message/headers.ts";
import type { RequestHead } from "../message/request.ts";
import { DAY, SECOND } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import { oncePerId } from "../platform/once.ts";
import type { Project } from "../project.ts";
import { presetOf, splitPath } from "../providers/catalogue.ts";
import type { Progress, Task } from "../work/job.ts";
import type { Notes } from "../work/note-store.ts";
import { dedupeIdentity } from "./labels.ts";
import { itemsOf } from "./split.ts";

export interface CopyKey {
  identity: string;
  window: number;
  /** The preset's key names one of the provider's events, however far apart its retries are. */
  isPresets: boolean;
}

/** The original behind a request with some key, when that request arrived, and whether this release made it. */
type Sighting = [originalId: string, receivedAt: number, isReleased: boolean];

interface Span {
  from: number;
  to: number;
  sourceIds: string[];
}

/** Keeps a note within the size of an item. */
const MOST_SIGHTINGS = 1000;

const AT_ONCE = { concurrency: 8 };

/** Notes each request under its id, with its keys. Without `byPreset`, only the source's own dedupe counts. */
export async function noteRequests(
  project: Project,
  notes: Notes,
  items: QuarantineItem[],
  { byPreset }: { byPreset: boolean },
): Promise<void> {
  const sourceOf = oncePerId((id) => project.sources.get(id));
  const noted = new Map<string, unknown>();
  let span = await notes.read<Span>("span");
  async function note(item: QuarantineItem): Promise<void> {
    const keys = await keysOf(project, await sourceOf(item.sourceId), item, quarantinedOf(item), byPreset);
    noted.set(item.sk, keys);
    const time = timeOf(item.sk);
    for (const { identity, window } of keys) {
      const { from = time, to = time, sourceIds = [] } = span ?? {};
      const sources = [...new Set([...sourceIds, item.sourceId])];
      span = { from: Math.min(from, time - window), to: Math.max(to, time + window), sourceIds: sources };
      noted.set(`wanted_${identity}`, true).set("span", span);
    }
  }
  await pMap(items, note, AT_ONCE);
  await notes.write(noted);
}

/** Goes through one page of the events that arrived near the noted requests. */
export async function noteAccepted({
  project,
  notes,
  after,
  deadline,
}: Pick<Step<Task>, "project" | "notes" | "after" | "deadline">): Promise<Progress> {
  const span = await notes.read<Span>("span");
  if (!span) return {};
  const { from, to, sourceIds } = span;
  const filter = { from, to, sourceId: sourceIds.length === 1 ? sourceIds[0] : undefined };
  const page = { after, limit: project.runtime.pageSizes.backfill, timeBudget: deadline - project.now() };
  const { items, next } = await searchEvents(project, filter, page);

  const sourceOf = oncePerId((id) => project.sources.get(id));
  const requests = items.filter(({ event }) => sourceIds.includes(event.sourceId) && !event.test && !event.batchId);
  const keyed = await pMap(
    requests,
    async ({ item, event }) => ({
      event,
      keys: await keysOf(project, await sourceOf(event.sourceId), item, event, true),
    }),
    AT_ONCE,
  );
  const wanted = await pMap(keyed, async ({ event, keys }) => {
    const isWanted = await Promise.all(keys.map(({ identity }) => notes.read(`wanted_${identity}`)));
    return { event, keys: keys.filter((_, index) => isWanted[index]) };
  });
  const sightings = await Sightings.of(
    notes,
    wanted.flatMap(({ keys }) => keys),
  );
  for (const { event, keys } of wanted) sightings.add(keys, event, false);
  await sightings.save();
  return { cursor: next };
}

/** What has been seen under some keys. */
export class Sightings {
  readonly #notes: Notes;
  readonly #known: Map<string, Sighting[]>;
  readonly #changed = new Map<string, Sighting[]>();

  private constructor(notes: Notes, known: Map<string, Sighting[]>) {
    this.#notes = notes;
    this.#known = known;
  }

  static async of(notes: Notes, keys: CopyKey[]): Promise<Sightings> {
    const read = keys.map(
      async ({ identity }) => [identity, (await notes.read<Sighting[]>(`seen_${identity}`)) ?? []] as const,
    );
    return new Sightings(notes, new Map(await Promise.all(read)));
  }

  /** The event of which a request with these keys is a duplicate, if any. */
  originalOf(keys: CopyKey[], receivedAt: number): string | undefined {
    const near = keys.flatMap(({ identity, window, isPresets }) =>
      (this.#known.get(identity) ?? []).filter(
        ([, time, isReleased]) => Math.abs(time - receivedAt) < window || (isPresets && isReleased),
      ),
    );
    return near[0]?.[0];
  }

  add(keys: CopyKey[], event: { id: string; receivedAt: number; duplicateOf?: string }, isReleased: boolean): void {
    // A copy does not extend the window of a source's own dedupe.
    for (const { identity } of keys.filter(({ isPresets }) => isPresets || !event.duplicateOf)) {
      const sighting: Sighting = [event.duplicateOf ?? event.id, event.receivedAt, isReleased];
      const all = [...(this.#known.get(identity) ?? []), sighting].slice(-MOST_SIGHTINGS);
      this.#known.set(identity, all);
      this.#changed.set(`seen_${identity}`, all);
    }
  }

  save(): Promise<void> {
    return this.#notes.write(this.#changed);
  }
}

async function keysOf(
  project: Project,
  source: Source | undefined,
  stored: StoredBody,
  head: RequestHead,
  byPreset: boolean,
): Promise<CopyKey[]> {
  const suggested = byPreset ? presetOf(source?.provider)?.dedupeKey : undefined;
  const presets = suggested === undefined ? undefined : { key: suggested, window: DAY / SECOND };
  const rules = [presets ?? [], source?.dedupe ?? []].flat();
  if (!source || rules.length === 0) return [];
  const isInHeaders = !source.split && rules.every(({ key }) => key && headerValue(head.headers, key) !== undefined);
  const body = isInHeaders ? Buffer.alloc(0) : await project.events.bodyOrEmpty(stored);
  const view = viewOf(source, { headers: head.headers, body });

  // The source's own key is read from each item of a batch, when that is split.
  const isBatch = source.split && itemsOf(view, splitPath(source));
  const [ofPreset, own] = [presets, isBatch ? undefined : source.dedupe].map(
    (dedupe) => dedupe && dedupeIdentity({ ...source, dedupe }, { ...head, body, view }),
  );
  return [
    ofPreset ? { ...ofPreset, isPresets: true } : [],
    own && own.identity !== ofPreset?.identity ? { ...own, isPresets: false } : [],
  ].flat();
}
