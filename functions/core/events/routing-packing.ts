/**
 * Compresses an event's routing. Most events of a source have the same one, and zlib takes longer to set up than to
 * run, so the results for short ones are kept. Every list and every recount unpacks one for each event.
 */
import { BoundedMap } from "../platform/bounded-map.ts";
import { bare } from "../platform/ids.ts";
import { packJson, unpackJson } from "../platform/packing.ts";
import type { Routing } from "./event.ts";

const MAX_KEPT = 200;
const MAX_KEY_LENGTH = 500;

const packed = new BoundedMap<string, Buffer>(MAX_KEPT);
const unpacked = new BoundedMap<string, Routing>(MAX_KEPT);

export function packRouting(sourceId: string, routing: Routing): Buffer {
  return kept(packed, sourceId + JSON.stringify(routing), () => packJson(routing, contextOf(sourceId)));
}

/** Other events may share the result, so it must not be changed. */
export function unpackRouting(sourceId: string, bytes: Uint8Array): Routing {
  const key = sourceId + Buffer.from(bytes).toString("latin1");
  return kept(unpacked, key, () => unpackJson<Routing>(bytes, contextOf(sourceId)));
}

function kept<T>(results: Map<string, T>, key: string, make: () => T): T {
  const known = results.get(key);
  if (known) return known;
  const result = make();
  if (key.length <= MAX_KEY_LENGTH) results.set(key, result);
  return result;
}

/** Text that a routing repeats: a connection's id ends in its source's. This is part of the stored format. */
function contextOf(sourceId: string): string {
  return `"orderLane":"order:{"targets":[{"connectionId":"con_${bare(sourceId)}","epoch":0}],"skipped":[]}`;
}
