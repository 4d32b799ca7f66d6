import { USED_WITHIN } from "../../../core/team/api-key-store.ts";
import { GOOD_FOR } from "../../../core/team/invitation-store.ts";
import * as Schema from "../../team/schema.ts";
import { duration, type Topic, values } from "../topic.ts";

const ROLES = {
  member: "Has only the projects that they are granted.",
  admin: "Edits every project, and manages projects, people, keys, alerts, retention and the erasure of events.",
};

export const ORGANISATION_ROLE = values("The role in the organisation.", {
  ...ROLES,
  owner: "An admin who can also transfer the ownership. There is always exactly one.",
});

const PROJECT_ROLES = {
  viewer: "Reads settings, events, quarantine and metrics, but sees no ingest URL, secret or transform code.",
  editor: `Also sees ingest URLs, signing secrets and code, and creates, changes, deletes, publishes, retries and
    replays.`,
};

const PROJECT_ROLE = values("The role in the project.", PROJECT_ROLES);

const INVITATION_STATUS = values("Whether the link can still be used.", {
  pending: "It can.",
  accepted: "The person has joined.",
  revoked: "An admin revoked it, or whoever made it is no longer an admin, or the key that made it has ended.",
  expired: `It was not used within ${duration(GOOD_FOR)}.`,
});

export const team: Topic = {
  title: "Team",
  about: `An organisation holds projects, people and API keys. A project holds sources, destinations, connections and
    their events. Rights are read for each request, so a change applies to the next one.`,
  operations: {
    "GET /organisation":
      "It is the key's or the session's. A person can name another of theirs in `X-Hookrail-Organisation`.",
    "PATCH /organisation": "Only its name can change. An organisation cannot be deleted.",
    "POST /organisations": "It starts with one project, and with the caller as its only member.",
    "POST /organisation/ownership_transfer": "Only the new owner can undo it.",
    "DELETE /organisation/membership":
      "The owner must transfer the ownership first. Your pending invitations are revoked.",
    "GET /projects": "They are oldest first, so the first is the one that a call without `X-Hookrail-Project` uses.",
    "POST /projects":
      "Its name must differ from the others' by more than letter case, spacing or invisible characters.",
    "GET /projects/{id}": "A project that you have not been granted is 404.",
    "PATCH /projects/{id}": "The name must be free, as for a new project.",
    "DELETE /projects/{id}": `It is refused while the project has sources, destinations, tenants, events or quarantined
      requests. Retention removes the last two.`,
    "GET /members": "Gives everyone in the organisation, the owner included, with their roles and grants.",
    "GET /members/{id}": "Its `ETag` covers the member's role and grants.",
    "PATCH /members/{id}": `Becoming an admin drops the grants, and ceasing to be one revokes the member's pending
      invitations. Send \`If-Match\` when you edit the list of grants, so that you undo no other admin's change. The
      owner cannot be changed.`,
    "DELETE /members/{id}": `Their pending invitations are revoked. API keys that they made keep working, so look for
      those in the audit log. The owner cannot be removed.`,
    "GET /invitations": "It does not show their links, which are not stored.",
    "POST /invitations": `The gateway does not mail the link, so send it however you like. For ${duration(GOOD_FOR)} it
      admits one GitHub account that has verified the address, which needs GitHub sign-in to be set up. It is refused
      for a member's address, and for one that already has a pending invitation.`,
    "POST /invitations/lookup": "The app calls it before sending the person to GitHub. An unknown token is 404.",
    "DELETE /invitations/{id}": "It is refused once the invitation has been accepted. Remove the member instead.",
    "GET /api_keys": "An expired key stays listed until you revoke it.",
    "POST /api_keys": `The key acts as an admin, unless it has both a \`project_id\` and a \`role\` of \`viewer\` or
      \`editor\`. It belongs to the organisation, and keeps working when whoever made it is gone. No key can transfer
      the ownership, create or leave an organisation, or act in another one.`,
    "DELETE /api_keys/{id}":
      "It is refused from the next call on. Its pending invitations end with it, but keys that it made do not.",
  },
  schemas: [
    { of: [Schema.Named, Schema.Renamed], fields: { name: "What it is called in the app." } },
    { of: [Schema.Organisation], fields: { role: ORGANISATION_ROLE } },
    { of: [Schema.OwnershipTransfer], fields: { member_id: "The member who is to be the owner." } },
    { of: [Schema.Project], fields: { role: values("Your role in it.", PROJECT_ROLES) } },
    {
      of: [Schema.ProjectQuery, Schema.MemberQuery, Schema.ApiKeyQuery],
      fields: { name: "Only those with exactly this name, in any letter case." },
    },
    {
      of: [Schema.Member, Schema.MemberUpdate, Schema.User, Schema.Invitation, Schema.InvitationCreate],
      about: "A person in the organisation.",
      fields: {
        email: "Their address. Null for a first owner who has given none.",
        github_login: "Their name on GitHub. Null for a first owner who has not linked an account.",
        role: ORGANISATION_ROLE,
        grants:
          "The projects of someone with the role `member`. A change replaces the whole list. An admin needs none.",
        "grants.project_id": "The project, which may be named only once.",
        "grants.role": PROJECT_ROLE,
      },
    },
    { of: [Schema.MemberUpdate], fields: { role: values("Their new role.", ROLES) } },
    {
      of: [Schema.Invitation, Schema.InvitationCreate, Schema.InvitationQuery],
      fields: {
        email: "The address that the GitHub account must have verified.",
        role: values("The role that they join with, `member` unless given.", ROLES),
        status: INVITATION_STATUS,
        url: "The link. Only the reply to the create has it, and a repeat under an `Idempotency-Key` does not.",
      },
    },
    {
      of: [Schema.InvitationLookupReply],
      within: "invitation",
      fields: { status: INVITATION_STATUS, organisation_name: "Null unless the invitation is pending." },
    },
    {
      of: [Schema.ApiKey, Schema.ApiKeyCreate],
      about: "A credential for a program. Only a digest of it is stored.",
      fields: {
        name: "What it is called in the app and in the audit log.",
        key: `The secret. Only the reply to the create has it, and a repeat under an \`Idempotency-Key\` does not. If
          you lose it, revoke the key and create another.`,
        project_id: "The one project that it may use. It goes together with a `role` of `viewer` or `editor`.",
        role: values("What it may do, `admin` unless given.", { admin: ROLES.admin, ...PROJECT_ROLES }),
        expires_at: `When it stops working. A date alone means the end of that day, and a time is UTC unless it has an
          offset. By default it never does.`,
        last_used_at: `When it was last used, up to ${duration(USED_WITHIN)} behind. Null if it never was.`,
      },
    },
    {
      of: [Schema.ApiKey, Schema.Invitation],
      fields: { "created_by.id": "A member's id, a key's id, or `operator` for the `hookrail` command." },
    },
  ],
};
