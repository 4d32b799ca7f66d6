/**
 * Logs an action that has no record to carry its audit event, such as starting a job or removing an item.
 *
 * An intent is stored first. It holds the event, and the evidence that the action will leave in the table. Afterwards
 * the event is logged if that evidence is there, and the intent is removed. Should the call die in between, the
 * intent becomes overdue, and a worker does the same.
 */
import { LONGEST_REQUEST } from "../../platform/clock.ts";
import { bare } from "../../platform/ids.ts";
import { type Item, type Key, keyOf } from "../../platform/item.ts";
import { Refusal } from "../../platform/refusal.ts";
import { bestEffort } from "../../platform/runtime.ts";
import type { Scope } from "../../platform/scope.ts";
import { sha256 } from "../../platform/vault.ts";
import { wokenAt } from "../../work/due.ts";
import { type AuditAction, type AuditItem, type Author, auditItem } from "./event.ts";

/** An item that exists, with these attributes if any are given. With `isGone`, an item that no longer does. */
export interface Evidence {
  key: Key;
  has?: Record<string, string | boolean>;
  isGone?: true;
}

export interface Intent extends Item {
  kind: "auditIntent";
  logs: AuditItem;
  /** Any one of these is enough. */
  evidence: Evidence[];
  /** Its call is over by then. */
  endsAt: number;
}

export async function logAction<T>(
  author: Author,
  what: AuditAction,
  signs: Evidence[],
  act: () => Promise<T>,
): Promise<T> {
  const { organisation } = author;
  const { runtime, table } = organisation;
  const evidence = signs.map((each) => ({ ...each, key: keyOf(each.key) }));
  // Calls for the same result share a key. So a second try replaces an intent that came to nothing, which would
  // otherwise take the second try's evidence for its own.
  const key = organisation.key("audit-intents", sha256(JSON.stringify([what.action, evidence])));
  if (await isEvident(organisation, evidence)) {
    const left = await table.get<Intent>(key);
    if (left) await settle(organisation, left);
    return act();
  }

  let earlier: Intent | undefined;
  const intent = (await table.mutate<Intent>(key, (current) => {
    earlier = current;
    const now = organisation.now();
    // Calls that overlap, as after a double click, log under one id.
    const logs = auditItem(author, what, current && now < current.endsAt ? bare(current.logs.sk) : undefined);
    const endsAt = now + LONGEST_REQUEST;
    return { ...key, ...wokenAt("jobs", key, endsAt), kind: "auditIntent", logs, evidence, endsAt };
  })) as Intent;
  // The earlier call may be the one that does it, and may still need its intent.
  const withdraw = (): Promise<unknown> =>
    earlier ? table.replace({ ...earlier, rev: intent.rev }) : table.removeUnchanged(intent);
  // Another call has done it since the first look.
  if (await isEvident(organisation, evidence)) return withdraw().then(act);

  const result = await act().catch(async (error: unknown) => {
    // After any other error a write may yet land, so the intent stays for the worker.
    if (error instanceof Refusal) await bestEffort(runtime, withdraw());
    throw error;
  });
  await bestEffort(runtime, settle(organisation, intent));
  return result;
}

/** For a worker. One that is woken too early leaves the intent due. */
export async function settleOverdue(scope: Scope, intent: Intent): Promise<void> {
  if (scope.now() >= intent.endsAt) await settle(scope, intent);
}

async function settle(scope: Scope, intent: Intent): Promise<void> {
  if (await isEvident(scope, intent.evidence)) await scope.table.create(intent.logs);
  await scope.table.removeUnchanged(intent);
}

async function isEvident({ table }: Scope, evidence: Evidence[]): Promise<boolean> {
  const found = evidence.map(async ({ key, has = {}, isGone }) => {
    const item = await table.get<Item & Record<string, unknown>>(key);
    return isGone ? !item : item !== undefined && Object.entries(has).every(([name, value]) => item[name] === value);
  });
  return (await Promise.all(found)).includes(true);
}
