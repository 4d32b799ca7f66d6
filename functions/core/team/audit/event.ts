/** One line of an organisation's audit log: who did what to which record. It holds names of fields, never values. */
import { DAY } from "../../platform/clock.ts";
import { timeOf } from "../../platform/ids.ts";
import { expiresAt, type Item } from "../../platform/item.ts";
import type { Runtime } from "../../platform/runtime.ts";
import type { Sealed } from "../../platform/vault.ts";
import type { Organisation } from "../organisation-store.ts";
import { displayName, User } from "../user-store.ts";

export const AUDIT_KEPT_FOR = 366 * DAY;

export const ACTOR_TYPES = ["user", "api_key", "tenant", "operator", "stack", "system"] as const;

/** The name is copied into each event, so that it outlives the actor. */
export interface AuditActor {
  type: (typeof ACTOR_TYPES)[number];
  id: string;
  name: string;
}

export const THE_OPERATOR: AuditActor = { type: "operator", id: "operator", name: "Operator" };

/** Who acts, and in whose log that is written. */
export interface Author {
  organisation: Organisation;
  actor: AuditActor;
}

export interface AuditAction {
  /** Such as `source.update`. */
  action: string;
  resourceId: string;
  projectId?: string;
  /** As the API calls them. */
  fields?: string[];
}

export interface AuditEvent extends AuditAction {
  id: string;
  actor: AuditActor;
}

export interface AuditItem extends Item {
  kind: "auditEvent";
  /** Sealed, because people's names and tenants' ids stay here after they have been removed or erased. */
  event: Sealed<"audit", Omit<AuditEvent, "id">>;
}

/** The same `position` gives the same item, so storing it twice logs it once. */
export function auditItem({ organisation, actor }: Author, what: AuditAction, position?: string): AuditItem {
  const id = organisation.runtime.ids.log("aud", position);
  return {
    ...organisation.key("audit", id),
    ...expiresAt(timeOf(id) + AUDIT_KEPT_FOR),
    kind: "auditEvent",
    event: organisation.seal("audit", { ...what, actor }),
  };
}

export async function userActor(runtime: Runtime, id: string): Promise<AuditActor> {
  return { type: "user", id, name: displayName(await new User(runtime, id).read()) };
}
