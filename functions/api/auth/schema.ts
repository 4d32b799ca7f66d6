import { z } from "zod";
import { line, Reference, Time } from "../http/schema.ts";
import { Organisation, Project, User } from "../team/schema.ts";

export const SignInReply = z.object({
  sign_in: z.object({ github: z.boolean() }),
});

/** Of a sign-in link or an invitation. It travels in a body, which access logs do not keep. */
export const Token = z.strictObject({ token: line() });

export const SessionUpdate = z.strictObject({ organisation_id: Reference });

export const Session = z.object({
  user: User,
  organisation_id: z.string().nullable(),
  organisations: z.array(Organisation.extend({ projects: z.array(Project) })),
  expires_at: Time,
});

export const SessionReply = z.object({ session: Session });
