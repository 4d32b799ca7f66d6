/**
 * `ETag` and `If-Match`, so that a write based on an old read cannot undo someone else's change. A record's version
 * covers what a write can change, and not what traffic changes, such as a connection's failure count.
 */
import type { Context } from "hono";
import type { Connection } from "../../core/config/connection.ts";
import type { Destination } from "../../core/config/destination.ts";
import type { Source } from "../../core/config/source.ts";
import { Refusal } from "../../core/platform/refusal.ts";
import { sha256 } from "../../core/platform/vault.ts";
import { canonicalJson } from "./canonical-json.ts";

/** Any JSON that changes when, and only when, the record does. */
export type Version = object;

/** The breaker changes a connection's status, and leaves its `updatedAt` alone. */
export function versionOf(record: Source | Destination | Connection): Version {
  return [record.id, record.updatedAt, ...(record.kind === "connection" ? [record.status, record.paused?.reason] : [])];
}

export function setEtag(c: Context, version: Version): void {
  c.set("etag", `"${tagOf(version)}"`);
}

/** Call it on the very record that is about to be replaced. */
export function checkIfMatch(c: Context, version: Version): void {
  // A proxy that compresses a reply makes its ETag weak, and people often leave out the quotes.
  const tags = c.req
    .header("if-match")
    ?.split(",")
    .map((tag) => tag.trim().replace(/^(?:W\/)?"(.*)"$/i, "$1"));
  if (!tags || tags.includes("*") || tags.includes(tagOf(version))) return;
  throw new Refusal("stale", "This has been changed since it was read. Read it again, and redo the change.");
}

function tagOf(version: Version): string {
  return sha256(canonicalJson(version)).slice(0, 22);
}
