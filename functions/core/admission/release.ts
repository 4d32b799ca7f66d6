/**
 * Makes an event of a quarantined request. The event's id has the time of the release, which gives it its place in
 * line, its recovery and its retention. It also names the request, whose id has the time of arrival.
 */
import { tokensOf } from "../config/ingest-tokens.ts";
import type { Source } from "../config/source.ts";
import { type Identity, identityOf } from "../events/identity-store.ts";
import { type Quarantined, type QuarantineItem, quarantinedOf } from "../events/quarantine-store.ts";
import type { EventItem } from "../events/store.ts";
import { ifMissing } from "../platform/bucket.ts";
import { DAY, MINUTE } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import type { Project } from "../project.ts";
import { ingestUrl, type SourceVerification, verificationOf } from "../providers/verification.ts";
import { MemoryNotes, type Notes } from "../work/note-store.ts";
import { type CopyKey, noteAccepted, noteRequests, Sightings } from "./copies.ts";
import type { Inlet } from "./inlets.ts";
import { accept, authenticate, inbound } from "./receive.ts";

/** Longer than any quarantined request is kept. */
const RELEASED_ONCE_WITHIN = 100 * DAY;

/** A rotation can take this long to reach ingest's cache, if the API died in it. */
const ROTATION_LAG = 2 * MINUTE;

export type Released = Pick<EventItem, "sk" | "duplicateOf" | "release">;

interface Loaded {
  /** The id that its event will have. */
  id: string;
  held: Quarantined;
  body?: Buffer;
  inlet?: Inlet;
}

/** Stores the event. If the request has become one already, it gives that, or nothing if that has been erased. */
type Admission = (how: { duplicateOf?: string; jobId?: string }) => Promise<Released | undefined>;

/** The event that a request became, if it has been released. */
export function releasedAs(project: Project, requestId: string): Promise<string | undefined> {
  return project.identities.holder(releaseIdentity(requestId), project.runtime.ids.log("evt"));
}

export function inletForRelease(project: Project, sourceId: string): Promise<Inlet | undefined> {
  return project.cache.read(`release ${sourceId}`, () => project.sources.forIngest(sourceId));
}

/** Reads what `recheck` needs. Calls that overlap get their events' ids in the order in which they were made. */
export async function loadForRelease(project: Project, item: QuarantineItem): Promise<Loaded> {
  // Made before the connections are read, as in ingest, so that a connection which retires meanwhile is waited for.
  const id = project.layout.newEventId();
  const [body, inlet] = await Promise.all([
    project.events.body(item).catch(ifMissing(undefined)),
    inletForRelease(project, item.sourceId),
  ]);
  return { id, held: quarantinedOf(item), body, inlet };
}

/**
 * Checks the request with today's settings, as of its arrival. Gives a sentence that says why it fails, or else the
 * way to admit it. A dry run passes its notes, and then this writes nothing.
 */
export async function recheck(project: Project, loaded: Loaded, dryRun?: Notes): Promise<string | Admission> {
  const { id, held, body, inlet } = loaded;
  if (held.damaged) return held.reason;
  if (!body) return "Its body is missing from storage.";
  if (!inlet || inlet.source.retiredAt) return "Its source has been deleted.";

  const { source } = inlet;
  const request = inbound(project, held, body, held.receivedAt, held.digests);
  const reasons: string[] = [];
  for (const verification of verificationsAt(project, source, held.receivedAt)) {
    const verdict = await authenticate(project, source, verification, request, dryRun);
    if (verdict.outcome === "accepted") {
      return async ({ duplicateOf, jobId }) => {
        const origin = { once: releaseIdentity(held.id), release: { requestId: held.id, jobId }, duplicateOf };
        const eventId = await accept(project, id, inlet, { verification, request, verdict }, origin);
        // A dedupe key may have made a duplicate of it.
        return eventId === id && !source.dedupe ? { ...origin, sk: id } : project.events.get(eventId);
      };
    }
    reasons.push(
      "reason" in verdict ? verdict.reason : "It is the provider's handshake. Have the provider send it again.",
    );
  }
  return String(reasons[0]);
}

/** Some providers sign the URL, so there is one for each URL that a request may have come to, oldest first. */
export function verificationsAt(project: Project, source: Source, receivedAt: number): SourceVerification[] {
  return tokensOf(project, source)
    .filter(({ until }) => receivedAt < until + ROTATION_LAG)
    .map(({ token }) => ({ ...verificationOf(project, source), url: ingestUrl(project, token) }))
    .reverse();
}

/** The event of which one request is a duplicate under its source's own dedupe, as far as one call has time to look. */
export async function originalOf(project: Project, item: QuarantineItem): Promise<string | undefined> {
  const notes = new MemoryNotes();
  const deadline = project.now() + project.runtime.pageSizes.searchTime;
  await noteRequests(project, notes, [item], { byPreset: false });
  let after: string | undefined;
  do after = (await noteAccepted({ project, notes, after, deadline })).cursor;
  while (after !== undefined && project.now() < deadline);
  const keys = (await notes.read<CopyKey[]>(item.sk)) ?? [];
  return (await Sightings.of(notes, keys)).originalOf(keys, timeOf(item.sk));
}

/** The event that a request became holds this key, so a request never becomes two. */
export function releaseIdentity(requestId: string): Identity {
  return identityOf(["release", requestId], RELEASED_ONCE_WITHIN);
}
