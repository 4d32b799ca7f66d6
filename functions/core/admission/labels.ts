/** What a source's settings read from a request, or from one item of a batch: its types, and its identity for dedupe. */
import type { Source } from "../config/source.ts";
import type { EventHead } from "../events/event.ts";
import { type Identity, identityOf } from "../events/identity-store.ts";
import { keyValue, keyValues } from "../message/key-value.ts";
import { SECOND } from "../platform/clock.ts";
import { sha256 } from "../platform/vault.ts";
import { presetOf } from "../providers/catalogue.ts";
import { cleanType } from "../providers/event-types.ts";
import type { Content } from "../providers/types.ts";
import { dedupeFallback } from "../providers/verification.ts";

/** They are stored in the event, whose size is limited. No provider has so many. */
export const MAX_TYPES = 200;

/** Several, if the body is a list of events. An item that has none counts as a blank. */
export function typesOf({ typeKey, provider }: Source, request: Content): string[] {
  const read = typeKey
    ? keyValues(typeKey, request.headers, request.view, MAX_TYPES)
    : (presetOf(provider)?.type?.(request) ?? []);
  return distinct(Iterator.from(typeof read === "string" ? [read] : read).map((type) => cleanType(type) ?? ""));
}

/** A list of several kinds of event has the type `batch`. */
export function labelsOf(
  source: Source,
  request: Content,
  all: Iterable<string> = typesOf(source, request),
): Pick<EventHead, "type" | "types"> {
  const types = distinct(all);
  if (types.length <= 1) return { type: types[0] || undefined };
  return { type: cleanType(presetOf(source.provider)?.mixedType?.(request)) ?? "batch", types: types.filter(Boolean) };
}

/** Nothing, if dedupe is off or the key is absent. */
export function dedupeIdentity(source: Source, request: Content): Identity | undefined {
  if (!source.dedupe) return undefined;
  const { key, window } = source.dedupe;
  const { headers, body, view } = request;
  const identity = key === undefined ? sha256(body) : (keyValue(key, headers, view) ?? dedupeFallback(source, request));
  return identity === undefined ? undefined : identityOf(["dedupe", source.id, key ?? "", identity], window * SECOND);
}

function distinct(types: Iterable<string>): string[] {
  const seen = new Set<string>();
  for (const type of types) if (seen.add(type).size === MAX_TYPES) break;
  return [...seen];
}
