import { TOKEN_LIFE } from "../../../core/team/session-store.ts";
import type { SignInError } from "../../auth/failure.ts";
import * as Schema from "../../auth/schema.ts";
import { duration, type Topic, values } from "../topic.ts";
import { ORGANISATION_ROLE } from "./team.ts";

const FAILURES = values<SignInError>("A sign-in through GitHub that fails ends at `/login?error=<code>`:", {
  not_invited: "The account belongs to no organisation.",
  email_mismatch: "The account has not verified the invited address.",
  no_verified_email: "The account has verified no address.",
  invitation_unknown: "The invitation's link is wrong.",
  invitation_expired: "The invitation is too old.",
  invitation_revoked: "The invitation was revoked.",
  invitation_accepted: "The invitation has been used.",
  access_denied: "The person declined at GitHub.",
  state_mismatch: "The sign-in began in another browser or tab, or too long ago.",
  not_signed_in: "Linking an account needs a session.",
  already_linked: "The person or the GitHub account is already linked to another.",
  github_not_configured: "The gateway has no credentials for GitHub, or cannot read them.",
  github_failed: "GitHub refused the credentials, or is down. The log says which.",
  unavailable: "A fault in the gateway. Try again.",
});

export const sessions: Topic = {
  title: "Sessions",
  about: `People sign in with a one-time link, or through GitHub at \`/auth/github?next=<path of the app>\`. A session
    is a cookie that lasts ${duration(TOKEN_LIFE.session)}. A change that is made with it needs an \`Origin\` header
    that is the app's own.

    ${FAILURES}`,
  operations: {
    "GET /sign_in": "A one-time link always works, so this says only whether GitHub does.",
    "POST /session": `\`hookrail login-link\` makes such a link. It works once, for ${duration(TOKEN_LIFE.loginLink)}.
      The reply sets the session's cookie, and ends any session that the browser had.`,
    "GET /session": "If the person has left the session's organisation, this moves the session to another of theirs.",
    "PATCH /session": "Later calls act in that organisation. `X-Hookrail-Organisation` does the same for one call.",
    "DELETE /session": "Ends the session and clears its cookie. It succeeds without one too.",
  },
  schemas: [
    { of: [Schema.SignInReply], fields: { "sign_in.github": "Whether GitHub sign-in is set up." } },
    { of: [Schema.Token], fields: { token: "The token from the link." } },
    { of: [Schema.SessionUpdate], fields: { organisation_id: "An organisation that you belong to." } },
    {
      of: [Schema.Session],
      fields: {
        organisation_id: "The organisation in use. Null for someone who belongs to none.",
        organisations: "All that the person belongs to.",
        "organisations.role": ORGANISATION_ROLE,
        "organisations.projects": "The projects that the person may see there.",
      },
    },
  ],
};
