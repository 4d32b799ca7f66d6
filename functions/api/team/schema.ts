import { z } from "zod";
import { DAY } from "../../core/platform/clock.ts";
import { normalEmail } from "../../core/team/names.ts";
import { INVITATION_STATUSES, ORGANISATION_ROLES, PROJECT_ROLES } from "../../core/team/roles.ts";
import { choice, Name, NextCursor, paging, Reference, Time, TimeSpan } from "../http/schema.ts";

const MAX_GRANTS = 200;

export const Email = z
  .string()
  .max(400)
  .overwrite(normalEmail)
  .regex(z.regexes.html5Email, "must be one address, such as name@example.com");

const GivenRole = choice(["admin", "member"]);

const GivenGrants = z
  .array(z.strictObject({ project_id: Reference, role: choice(PROJECT_ROLES) }))
  .max(MAX_GRANTS)
  .refine((all) => new Set(all.map(({ project_id }) => project_id)).size === all.length, "name one project twice")
  .nullable()
  .optional();

const Grants = z.array(z.object({ project_id: z.string(), role: z.enum(PROJECT_ROLES) }));

export const Named = z.strictObject({ name: Name });
export const Renamed = Named.partial();

export const Organisation = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ORGANISATION_ROLES),
  created_at: Time,
});

export const OrganisationReply = z.object({ organisation: Organisation });
export const OwnershipTransfer = z.strictObject({ member_id: Reference });

export const Project = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(PROJECT_ROLES),
  created_at: Time,
});

export const ProjectReply = z.object({ project: Project });
export const ProjectQuery = z.strictObject({ name: Name.optional(), ...paging("prj") });
export const ProjectList = z.object({ projects: z.array(Project), next_cursor: NextCursor });

export const User = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  github_login: z.string().nullable(),
});

export const Member = User.extend({ role: z.enum(ORGANISATION_ROLES), grants: Grants, joined_at: Time });

export const MemberUpdate = z.strictObject({ role: GivenRole.optional(), grants: GivenGrants });
export const MemberReply = z.object({ member: Member });
export const MemberQuery = z.strictObject({ name: Name.optional(), ...paging("usr") });
export const MemberList = z.object({ members: z.array(Member), next_cursor: NextCursor });

const Creator = z.object({
  id: z.string(),
  name: z.string(),
});

export const InvitationCreate = z.strictObject({
  email: Email,
  role: GivenRole.optional(),
  grants: GivenGrants,
});

export const Invitation = z.object({
  id: z.string(),
  email: z.string(),
  role: z.enum(["admin", "member"]),
  grants: Grants,
  status: z.enum(INVITATION_STATUSES),
  url: z.string().optional(),
  created_by: Creator,
  created_at: Time,
  expires_at: Time,
});

export const InvitationReply = z.object({ invitation: Invitation });
export const InvitationQuery = z.strictObject({ status: choice(INVITATION_STATUSES).optional(), ...paging("inv") });
export const InvitationList = z.object({ invitations: z.array(Invitation), next_cursor: NextCursor });

export const InvitationLookupReply = z.object({
  invitation: z.object({
    status: z.enum(INVITATION_STATUSES),
    organisation_name: z.string().nullable(),
  }),
});

/** A date alone means the end of that day. */
const Expiry = TimeSpan.transform(({ start, end }) => (end - start === DAY - 1 ? end : start));

export const ApiKeyCreate = z.strictObject({
  name: Name,
  project_id: Reference.nullable().optional(),
  role: choice(["admin", ...PROJECT_ROLES])
    .nullable()
    .optional(),
  expires_at: Expiry.nullable().optional(),
});

export const ApiKey = z.object({
  id: z.string(),
  name: z.string(),
  key: z.string().optional(),
  project_id: z.string().nullable(),
  role: z.enum(["admin", ...PROJECT_ROLES]),
  created_by: Creator,
  created_at: Time,
  expires_at: Time.nullable(),
  last_used_at: Time.nullable(),
});

export const ApiKeyReply = z.object({ api_key: ApiKey });
export const ApiKeyQuery = z.strictObject({ name: Name.optional(), ...paging("key") });
export const ApiKeyList = z.object({ api_keys: z.array(ApiKey), next_cursor: NextCursor });
