/**
 * Describes a write for the audit log, by comparing the item before and after. Every attribute counts as a setting,
 * named in snake case, unless its kind says otherwise. So a new setting is logged without a change here.
 */
import { isDeepStrictEqual } from "node:util";
import { type Item, ownerOf } from "../../platform/item.ts";
import type { Purpose, Vault } from "../../platform/vault.ts";
import type { AuditAction } from "./event.ts";

type Attributes = Record<string, unknown>;

interface Kind {
  /** The first half of its actions. */
  resource: string;
  /** By default, its `id`. */
  id?(item: Item): string | undefined;
  /** It counts as deleted once it has this attribute. */
  endedBy?: string;
  /** In place of `delete`. */
  ending?: string;
  /** It has its defaults before it is first stored, so it is never created. */
  alwaysExists?: true;
  /** Compared by their content, since sealing the same value twice gives other bytes. */
  sealed?: Record<string, Purpose>;
  /** Attributes whose members are settings of their own, with the prefix of their names. */
  groups?: Record<string, string>;
  /** The API's names, where they differ. Null for an attribute that is no setting. */
  names?: Record<string, string | null>;
  /** A more telling action than `update`, for a change to this field alone. */
  actions?: Record<string, (after: Attributes) => string>;
}

const STATUS_VERBS: Attributes = { active: "resume", paused: "pause", disabled: "disable" };

const KINDS: Record<string, Kind> = {
  source: {
    resource: "source",
    endedBy: "deleted",
    sealed: { secrets: "source" },
    groups: { secrets: "verification_", hmac: "verification_" },
    names: { token: "token", previousTokens: null },
  },
  destination: {
    resource: "destination",
    endedBy: "deleted",
    sealed: { secrets: "destination" },
    groups: { secrets: "", ofTenant: "" },
    names: { retired: null, rotatedBy: null, checkHoldUntil: null, listener: null },
  },
  connection: {
    resource: "connection",
    endedBy: "deleted",
    sealed: { transformation: "transform", transformationEnv: "transform", refetch: "refetch" },
    names: {
      rule: "routing_rule",
      paused: "status",
      stoppedByTenant: "status",
      drain: "status",
      epoch: null,
      tenantChanges: null,
      enabledAt: null,
      pulled: null,
      reopenedAt: null,
    },
    actions: { status: ({ status }) => `connection.${STATUS_VERBS[String(status)]}` },
  },
  "event-type": { resource: "event_type", id: ({ pk }) => pk.split("#").at(-1), alwaysExists: true },
  "portal-settings": { resource: "portal_settings", id: ownerOf, alwaysExists: true },
  layout: { resource: "event_log", id: ownerOf, alwaysExists: true, names: { since: null, before: null } },
  tenant: {
    resource: "tenant",
    endedBy: "erasure",
    ending: "erase",
    names: { sessionEpoch: "portal_sessions", followsErasure: null },
    actions: { portal_sessions: () => "portal_session.revoke" },
  },
  organisation: {
    resource: "organisation",
    sealed: { alertWebhook: "alert-webhook" },
    names: { alertWebhook: "url", retentionDays: "days", leaving: null },
    actions: {
      url: ({ alertWebhook }) => `alert_webhook.${alertWebhook ? "update" : "delete"}`,
      days: () => "retention.update",
      owner_id: () => "organisation.transfer",
    },
  },
  project: { resource: "project", names: { tenantsAreIndexed: null } },
  member: { resource: "member", id: ({ sk }) => sk, endedBy: "removedAt", names: { joinedAt: null, term: null } },
  invitation: {
    resource: "invitation",
    names: { outcome: "status", createdBy: null, senderTerm: null, claimedBy: null, endsAt: null },
    actions: { status: ({ outcome }) => `invitation.${outcome === "accepted" ? "accept" : "revoke"}` },
  },
  apiKey: {
    resource: "api_key",
    endedBy: "revokedAt",
    ending: "revoke",
    groups: { limit: "" },
    names: { createdBy: null, lastUsedAt: null },
  },
  user: { resource: "user", alwaysExists: true },
};

/** The API's names that hold for every kind. */
const NAMES: Record<string, string> = { retiredAt: "retiring" };

const BOOKKEEPING = new Set("pk sk kind v rev due dueAt ttl outbox outboxId id adopted createdAt updatedAt".split(" "));

export function isAudited({ kind }: Item): boolean {
  return Object.hasOwn(KINDS, kind);
}

/** Undefined if the write changes no setting. */
export function describeChange(vault: Vault, before: Item | undefined, after: Item): AuditAction | undefined {
  const kind = KINDS[after.kind];
  if (!kind) return undefined;
  const { resource, endedBy = "", ending = "delete" } = kind;
  const hasEnded = (item: Item | undefined): boolean => (item as Attributes | undefined)?.[endedBy] !== undefined;
  const resourceId = kind.id?.(after) ?? (after as Item & { id: string }).id;
  const about = { resourceId, projectId: [ownerOf(after), resourceId].find((id) => id.startsWith("prj_")) };
  if (hasEnded(after)) return hasEnded(before) ? undefined : { ...about, action: `${resource}.${ending}` };

  const existing = hasEnded(before) ? undefined : before;
  const [old, next] = [settingsOf(vault, kind, existing), settingsOf(vault, kind, after)];
  const fields = Object.keys({ ...old, ...next })
    .filter((name) => !isDeepStrictEqual(old[name], next[name]))
    .sort();
  if (!existing && !kind.alwaysExists) return { ...about, action: `${resource}.create`, fields };
  const [first, second] = fields;
  if (first === undefined) return undefined;
  const telling = second === undefined ? kind.actions?.[first]?.({ ...after }) : undefined;
  return { ...about, action: telling ?? `${resource}.update`, fields };
}

/** For each of the API's names, the attributes that stand for it. */
function settingsOf(vault: Vault, kind: Kind, item: Item | undefined): Record<string, Attributes> {
  const settings: Record<string, Attributes> = {};
  function add(attributes: object, owner: string, path: string, prefix: string): void {
    for (const [attribute, stored] of Object.entries(attributes)) {
      const purpose = kind.sealed?.[attribute];
      const isUnset = stored === undefined || isDeepStrictEqual(stored, []);
      if (isUnset || BOOKKEEPING.has(attribute) || kind.names?.[attribute] === null) continue;
      const value = purpose ? vault.open<Purpose, object>(owner, purpose, stored) : stored;
      const group = kind.groups?.[attribute];
      const inSnakeCase = prefix + attribute.replace(/[A-Z]/g, (each) => `_${each.toLowerCase()}`);
      const name = kind.names?.[attribute] ?? NAMES[attribute] ?? inSnakeCase;
      if (group === undefined) settings[name] = { ...settings[name], [path + attribute]: value };
      else add(value, owner, `${attribute}.`, group);
    }
  }
  if (item) add(item, ownerOf(item), "", "");
  // As the table would give it back: without the members that are undefined.
  return JSON.parse(JSON.stringify(settings));
}
