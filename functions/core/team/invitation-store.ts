/** Invitations to an organisation. A pointer under the digest of a link's token leads to its invitation. */
import { DAY } from "../platform/clock.ts";
import { isId, randomToken } from "../platform/ids.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import type { Runtime } from "../platform/runtime.ts";
import type { Page } from "../platform/table.ts";
import { installation, Organisation } from "./organisation-store.ts";
import type { GivenRights } from "./roles.ts";

export const GOOD_FOR = 7 * DAY;

/** So that a late click is told what became of the link. */
const REMEMBERED_FOR = 30 * DAY;

export interface Invitation extends Item, GivenRights {
  kind: "invitation";
  id: string;
  email: string;
  /** A user's id or a key's. */
  createdBy: string;
  /** The sender's term as a member when they made it. Absent for a key, and means the first term for a person. */
  senderTerm?: number;
  createdAt: number;
  endsAt: number;
  /** The one user who can still use it. It is set before they become a member. */
  claimedBy?: string;
  outcome?: "accepted" | "revoked";
}

interface InvitationPointer extends Item {
  organisationId: string;
  invitationId: string;
}

export class Invitations {
  readonly organisation: Organisation;

  constructor(organisation: Organisation) {
    this.organisation = organisation;
  }

  static async find(
    runtime: Runtime,
    token: string,
  ): Promise<{ organisation: Organisation; invitation: Invitation } | undefined> {
    const pointer = await runtime.table.get<InvitationPointer>(pointerKey(runtime, token));
    if (!pointer) return undefined;
    const organisation = new Organisation(runtime, pointer.organisationId);
    const invitation = await new Invitations(organisation).get(pointer.invitationId);
    return invitation && { organisation, invitation };
  }

  /** Only a digest of the token is stored. */
  async create(
    id: string,
    offer: GivenRights & Pick<Invitation, "email" | "createdBy" | "senderTerm">,
  ): Promise<{ token: string; invitation: Invitation }> {
    const { runtime, table, id: organisationId } = this.organisation;
    const [token, createdAt] = [randomToken(32), this.organisation.now()];
    const endsAt = createdAt + GOOD_FOR;
    const ttl = expiresAt(endsAt + REMEMBERED_FOR);
    await table.put({ ...pointerKey(runtime, token), ...ttl, kind: "pointer", organisationId, invitationId: id });
    const item: Invitation = { ...this.#key(id), ...ttl, ...offer, kind: "invitation", id, createdAt, endsAt };
    return { token, invitation: await table.ensure(item) };
  }

  async get(id: string): Promise<Invitation | undefined> {
    return isId("inv", id) ? this.organisation.table.get<Invitation>(this.#key(id)) : undefined;
  }

  /** Oldest first. */
  page(after: string | undefined, limit: number): Promise<Page<Invitation>> {
    return this.organisation.table.page<Invitation>(this.#key("").pk, { after, limit });
  }

  /** Whatever has become of them. Invitations expire, so there are few enough to read whole. */
  async addressedTo(email: string): Promise<Invitation[]> {
    const all = await Array.fromAsync(this.organisation.table.walk<Invitation>(this.#key("").pk));
    return all.filter((invitation) => invitation.email === email);
  }

  /** Undefined if it has an outcome already, or if `change` returned undefined. */
  changeOpen(id: string, change: (current: Invitation) => Invitation | undefined): Promise<Invitation | undefined> {
    return this.organisation.table.mutate<Invitation>(this.#key(id), (current) =>
      current && !current.outcome ? change(current) : undefined,
    );
  }

  #key(id: string): Key {
    return this.organisation.key("invitations", id);
  }
}

function pointerKey(runtime: Runtime, token: string): Key {
  return installation(runtime).key(`invitation#${runtime.vault.digest(token)}`);
}
