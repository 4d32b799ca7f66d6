/** Roles, and the rules for joining an organisation. */

/** Both from the least to the most powerful. */
export const ORGANISATION_ROLES = ["member", "admin", "owner"] as const;
export const PROJECT_ROLES = ["viewer", "editor"] as const;

export type OrganisationRole = (typeof ORGANISATION_ROLES)[number];
export type ProjectRole = (typeof PROJECT_ROLES)[number];

export interface Grant {
  projectId: string;
  role: ProjectRole;
}

export interface Rights {
  role: OrganisationRole;
  /** A member's projects. Admins and the owner edit them all. */
  grants: Grant[];
}

/** What can be given to someone. Ownership cannot: it only moves by a transfer. */
export interface GivenRights extends Rights {
  role: "member" | "admin";
}

export const ADMIN: GivenRights = { role: "admin", grants: [] };

export function isAtLeast(role: OrganisationRole, needed: OrganisationRole): boolean {
  return ORGANISATION_ROLES.indexOf(role) >= ORGANISATION_ROLES.indexOf(needed);
}

export function roleInProject({ role, grants }: Rights, projectId: string): ProjectRole | undefined {
  return role === "member" ? grants.find((grant) => grant.projectId === projectId)?.role : "editor";
}

/** Whether `held` allows everything that `offered` does. */
export function covers(held: Rights, offered: Rights): boolean {
  return (
    isAtLeast(held.role, offered.role) &&
    offered.grants.every(({ projectId, role }) => ["editor", role].includes(roleInProject(held, projectId) ?? ""))
  );
}

export const INVITATION_STATUSES = ["pending", "accepted", "revoked", "expired"] as const;
export type InvitationStatus = (typeof INVITATION_STATUSES)[number];
