/**
 * Which user a GitHub account is. Having one is never enough: the operator names the first owner, who invites the rest.
 */

import type { Runtime } from "../../core/platform/runtime.ts";
import { audited } from "../../core/team/audit/audited-store.ts";
import { userActor } from "../../core/team/audit/event.ts";
import { Invitations } from "../../core/team/invitation-store.ts";
import { Members, membershipsOf } from "../../core/team/member-store.ts";
import { Organisation } from "../../core/team/organisation-store.ts";
import { covers } from "../../core/team/roles.ts";
import type { Holder } from "../../core/team/session-store.ts";
import { User } from "../../core/team/user-store.ts";
import { SignInFailure } from "./failure.ts";
import type { Account } from "./github.ts";
import { accept, statusOf } from "./invitations.ts";

export async function signIn(runtime: Runtime, account: Account): Promise<Holder> {
  const user = await knownUser(runtime, account);
  const [membership] = user ? await membershipsOf(user) : [];
  if (!user || !membership) throw new SignInFailure(account.emails.length > 0 ? "not_invited" : "no_verified_email");
  await user.saveGitHub(account.identity, account.emails);
  return { userId: user.id, organisationId: membership.organisation.id };
}

/**
 * `isUnused` means that they belong already, with less than the invitation offers. It stays pending for admins to see.
 */
export async function join(runtime: Runtime, account: Account, token: string): Promise<Holder & { isUnused?: true }> {
  const { organisation, invitation } = (await Invitations.find(runtime, token)) ?? {};
  if (!organisation || !invitation) throw new SignInFailure("invitation_unknown");
  const status = await statusOf(organisation, invitation);
  if (status !== "pending") throw new SignInFailure(`invitation_${status}`);
  if (!account.emails.includes(invitation.email)) {
    throw new SignInFailure(account.emails.length > 0 ? "email_mismatch" : "no_verified_email");
  }

  const user = (await knownUser(runtime, account)) ?? (await User.forGitHub(runtime, account.identity.id));
  await user.saveGitHub(account.identity, [invitation.email, ...account.emails]);
  const holder = { userId: user.id, organisationId: organisation.id };
  const member = await new Members(organisation).get(user.id);
  if (member && !invitation.claimedBy && !covers(member, invitation)) return { ...holder, isUnused: true };
  const joining = audited(organisation, async () => ({ organisation, actor: await userActor(runtime, user.id) }));
  const obstacle = await accept(joining, invitation.id, user.id);
  if (obstacle) throw new SignInFailure(`invitation_${obstacle}`);
  return holder;
}

/**
 * Links a GitHub account to the first owner, who came in by a sign-in link. Neither the user nor the account can be
 * linked a second time.
 */
export async function link(runtime: Runtime, account: Account, holder: Holder): Promise<Holder> {
  const known = await User.ofGitHub(runtime, account.identity.id);
  const user = known ?? (await linked(new User(runtime, holder.userId), account));
  if (user?.id !== holder.userId) throw new SignInFailure("already_linked");
  return holder;
}

async function knownUser(runtime: Runtime, account: Account): Promise<User | undefined> {
  const known = await User.ofGitHub(runtime, account.identity.id);
  if (known) return known;
  const firstOwner = new User(runtime, (await Organisation.first(runtime)).firstOwnerId);
  const { github, email = "" } = await firstOwner.read();
  // With `github` set, this finishes a link that was cut off between its two writes.
  const isFirstOwner = github ? github.id === account.identity.id : account.emails.includes(email);
  return isFirstOwner ? linked(firstOwner, account) : undefined;
}

async function linked(user: User, { identity, emails }: Account): Promise<User | undefined> {
  const { runtime, id } = user;
  // Only the first owner has a user before they have a GitHub account.
  const linking = audited(user, async () => ({
    organisation: await Organisation.first(runtime),
    actor: await userActor(runtime, id),
  }));
  return (await linking.saveGitHub(identity, emails)) ? User.forGitHub(runtime, identity.id, id) : undefined;
}
