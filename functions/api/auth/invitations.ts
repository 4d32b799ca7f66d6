/**
 * Using an invitation takes three writes: it is claimed for one user, that user becomes a member, and it is marked
 * as accepted. The claim decides every race. After a crash, only the same user can open the link again and finish.
 */

import { getApiKey } from "../../core/team/api-key-store.ts";
import { type Invitation, Invitations } from "../../core/team/invitation-store.ts";
import { Members } from "../../core/team/member-store.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import { type InvitationStatus, isAtLeast } from "../../core/team/roles.ts";

/**
 * An invitation ends with its sender's right to invite, so nobody can leave themselves a way back in. If they get that
 * right again, it is in a new term, and the invitation stays revoked.
 */
export async function statusOf(organisation: Organisation, invitation: Invitation): Promise<InvitationStatus> {
  if (invitation.outcome) return invitation.outcome;
  if (organisation.now() >= invitation.endsAt) return "expired";
  const { createdBy, senderTerm = 0 } = invitation;
  const [member, key] = await Promise.all([
    new Members(organisation).get(createdBy),
    getApiKey(organisation, createdBy),
  ]);
  return key || (member?.term === senderTerm && isAtLeast(member.role, "admin")) ? "pending" : "revoked";
}

/** Gives why the user could not join, or undefined if they did. */
export async function accept(organisation: Organisation, id: string, userId: string): Promise<Invitation["outcome"]> {
  const invitations = new Invitations(organisation);
  const claimed = await invitations.changeOpen(id, (current) =>
    (current.claimedBy ?? userId) === userId ? { ...current, claimedBy: userId } : undefined,
  );
  if (!claimed) return (await invitations.get(id))?.outcome ?? "accepted";
  return (await finish(organisation, claimed, userId)) === "accepted" ? undefined : "revoked";
}

/**
 * False if the invitation has been accepted. If someone is halfway through accepting it, that is finished first, so
 * that the admin finds a member to remove.
 */
export async function revoke(organisation: Organisation, id: string): Promise<boolean> {
  const invitations = new Invitations(organisation);
  const changed = await invitations.changeOpen(id, (current) =>
    current.claimedBy ? undefined : { ...current, outcome: "revoked" },
  );
  const invitation = changed ?? (await invitations.get(id));
  if (!invitation?.claimedBy || invitation.outcome) return invitation?.outcome !== "accepted";
  if ((await statusOf(organisation, invitation)) === "pending") {
    return (await finish(organisation, invitation, invitation.claimedBy)) === "revoked";
  }
  await invitations.changeOpen(id, (current) => ({ ...current, outcome: "revoked" }));
  return true;
}

async function finish(organisation: Organisation, invitation: Invitation, userId: string): Promise<InvitationStatus> {
  const isMember = await new Members(organisation).admit(userId, invitation, invitation.createdAt);
  const outcome = isMember ? "accepted" : "revoked";
  await new Invitations(organisation).changeOpen(invitation.id, (current) => ({ ...current, outcome }));
  return outcome;
}
