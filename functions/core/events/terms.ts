/**
 * A term is what the index finds events by: a tenant, a value of one of the source's search keys or, on a duplicate,
 * its original's id. Only a keyed digest of it is stored, so the index gives away no value.
 */
import type { Source } from "../config/source.ts";
import type { BodyView } from "../message/body-view.ts";
import { keyValues } from "../message/key-value.ts";
import { nfc } from "../message/nfc.ts";
import type { Scope } from "../platform/scope.ts";
import type { EventHead } from "./event.ts";

export const MAX_SEARCH_KEYS = 3;

/** Through a `*`, one key can name many values of an event. Each costs a write before the sender is answered. */
export const MAX_VALUES_PER_KEY = 25;

/** 96 bits. Each event carries its terms, so they are kept short. This is part of the stored format. */
const TERM_LENGTH = 16;

/** Of every event that came out of quarantine. The log has those by their release, and time filters ask for arrivals. */
export const RELEASED_TERM = "released";

/** Of the duplicates of one event, so that erasing it finds them. */
export function copyTerm(scope: Scope, originalId: string): string {
  return digest(scope, "copy", originalId);
}

export function tenantTerm(scope: Scope, tenant: string): string {
  return digest(scope, "tenant", tenant);
}

/** Of the bots' replies among a tenant's events. The tenant never sees them, so its metrics must not count them. */
export function replyTerm(scope: Scope, tenant: string): string {
  return digest(scope, "reply", tenant);
}

/** It does not depend on the source or the key, so one look-up follows an order's number through all of them. */
export function keyTerm(scope: Scope, value: string): string {
  return digest(scope, "key", nfc(value.trim()));
}

export function termsOf(scope: Scope, head: EventHead, view: BodyView, source: Pick<Source, "searchKeys">): string[] {
  const values = (source.searchKeys ?? []).flatMap((key) => keyValues(key, head.headers, view, MAX_VALUES_PER_KEY));
  const terms = new Set(values.map((value) => keyTerm(scope, value)));
  if (head.tenant === undefined) return [...terms];
  if (head.reply) terms.add(replyTerm(scope, head.tenant));
  return [tenantTerm(scope, head.tenant), ...terms];
}

function digest({ id, runtime }: Scope, kind: "tenant" | "reply" | "key" | "copy", value: string): string {
  return runtime.vault.digest(`${id} ${kind} ${value}`).slice(0, TERM_LENGTH);
}
