/**
 * Reads the audit log, and logs the handing out of a secret, which changes nothing in the table. `audited-store.ts`
 * logs changes to records, and `intent-store.ts` all other actions.
 */
import { idFloor } from "../../platform/ids.ts";
import { expiresAt, type Item } from "../../platform/item.ts";
import type { Page } from "../../platform/table.ts";
import type { Organisation } from "../organisation-store.ts";
import { AUDIT_KEPT_FOR, type AuditAction, type AuditEvent, type AuditItem, type Author, auditItem } from "./event.ts";

/** Newest first. `from` and `to` are times, and both are included. */
export async function auditEvents(
  organisation: Organisation,
  { from = 0, to, after, limit }: { from?: number; to?: number; after?: string; limit: number },
): Promise<Page<AuditEvent>> {
  const page = await organisation.table.page<AuditItem>(organisation.partition("audit"), {
    // The table removes expired items days late.
    from: idFloor("aud", Math.max(from, organisation.now() - AUDIT_KEPT_FOR)),
    to: to === undefined ? undefined : idFloor("aud", to + 1),
    after,
    limit,
    descending: true,
  });
  return { ...page, items: page.items.map(({ sk, event }) => ({ ...organisation.open("audit", event), id: sk })) };
}

/**
 * For handing out a secret or a credential. Call it before the reply: if it fails, the caller gets nothing, so there is
 * nothing to log.
 */
export async function logDisclosure(author: Author, what: AuditAction, position?: string): Promise<void> {
  await author.organisation.table.create(auditItem(author, what, position));
}

/** For a secret in a reply that clients poll. One actor's reads within `interval` are logged as one. */
export async function logDisclosureOnce(author: Author, what: AuditAction, interval: number): Promise<void> {
  const { organisation, actor } = author;
  const key = organisation.key("audit-reads", `${actor.id} ${what.action} ${what.resourceId}`);
  const last = await organisation.table.get<Item & { until: number }>(key);
  if (last && organisation.now() < last.until) return;
  await logDisclosure(author, what);
  const until = organisation.now() + interval;
  await organisation.table.put({ ...key, ...expiresAt(until), kind: "lastRead", until });
}
