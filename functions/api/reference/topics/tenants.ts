import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { LEASE } from "../../../core/work/lease.ts";
import type { Quota } from "../../../core/work/rate-window-store.ts";
import { PortalSettings, PortalSettingsInput } from "../../portal/schema.ts";
import { QUOTAS } from "../../tenants/quotas.ts";
import * as Schema from "../../tenants/schema.ts";
import { count, duration, size, type Topic, values } from "../topic.ts";

const per = (quota: Quota): string => `${quota.count} per ${quota.period}`;

export const tenants: Topic = {
  title: "Tenants",
  about: `A tenant is one customer of an application that publishes. Its id is the \`tenant\` on its events and
    connections, and it exists once it is saved or a connection names it. The first call under \`/tenants\` in a project
    sorts the existing connections by tenant. If that takes long, it answers 409, and the next call goes on from
    there.

    Most of these calls also take the tenant's own portal token, as \`Authorization: Bearer <token>\` and with no
    project header. To a token, other tenants are 404. A read-only one sees what a viewer sees. All of a tenant's tokens
    share these limits, and your own calls are not counted:

    - Calls: ${per(QUOTAS.calls)}. Of those, changes: ${per(QUOTAS.changes)}. Reads of metrics or of filtered events:
      ${per(QUOTAS.searches)}.
    - Tests: ${per(QUOTAS.tests)}. Resumes: ${per(QUOTAS.resumes)}. New URLs: ${per(QUOTAS.URLs)}. Retries:
      ${per(QUOTAS.retries)}.
    - Replays: ${per(QUOTAS.replays)}, each of up to ${count(PAGE_SIZES.tenantReplay)} events.`,
  operations: {
    "GET /tenants": "Each comes with the number of its endpoints, and the health of the worst.",
    "GET /tenants/{id}": "A portal token gets no `metadata`, and gets its own `portal_session`.",
    "PATCH /tenants/{id}": "You choose the id, which is usually the customer's id in your own application.",
    "DELETE /tenants/{id}": `At once, the tenant is 404 and its tokens end. Its connections are deleted, and so are
      their destinations unless another connection uses them. After ${duration(LEASE)}, its events go with their bodies
      and attempts. The job cannot be stopped, and it also works for an id that only events carry.

      Stop publishing for the tenant first, because later events are stored as usual. Counts in the project's metrics
      stay, and so does its id in the audit log.`,
    "POST /tenants/{id}/portal_sessions": `Make one on your server each time the customer opens your webhooks page, and
      show it in a frame or redirect to it. Whoever has the link has the tenant's access until it expires. Add
      \`&theme=light\` or \`&theme=dark\` to choose the theme.

      When the link stops working, the frame posts the message \`{type: "hookrail.portal.ended", reason}\` to your page,
      where \`reason\` is \`expired\`, \`invalid\` or \`incomplete\`.`,
    "DELETE /tenants/{id}/portal_sessions":
      "Its tokens get 401 from the next call on. Links that you make afterwards work.",
    "GET /portal_settings":
      "Each project has one set. Anyone who knows the project's id can read these values from the portal's page.",
    "PATCH /portal_settings": "A change shows when the portal is next loaded.",
  },
  schemas: [
    {
      of: [Schema.Tenant, Schema.TenantUpdate],
      about: "One customer of your application.",
      fields: {
        path_id: "What stands for it in a path: its id, or `~` and the base64url of that.",
        name: "What the customer is called in the app and in its portal.",
        email: `An address that is told when one of its endpoints becomes unhealthy, is paused by the breaker or a 410,
          or recovers. That needs mail to be set up. The mail gives the endpoint's host and description, and nothing of
          yours.`,
        metadata: `Your own notes, as text values by name, up to ${size(Schema.MAX_METADATA_BYTES)}. A portal token
          never sees them.`,
        endpoints: "How many endpoints it has.",
        health: values("The health of its worst endpoint.", {
          failing: "One is unhealthy, or paused by the breaker or a 410.",
          paused: "One has been paused by a person.",
          healthy: "At least one is active, and none is failing or paused.",
          idle: "It has none, or only disabled ones.",
        }),
      },
    },
    {
      of: [Schema.TenantQuery],
      fields: {
        q: "Only tenants with this text in their id, name or email, in any letter case.",
        health: "Only tenants whose `health` is `failing`, or is `paused`.",
      },
    },
    {
      of: [Schema.PortalSessionCreate],
      fields: {
        expires_in: "For how many seconds the link works.",
        read_only: "True lets the tenant only look, and hides its secrets and all but the origin of its URLs.",
      },
    },
    {
      of: [Schema.PortalSessionReply, Schema.TenantReply],
      within: "portal_session",
      fields: {
        url: `The link. Its token is in the fragment, so it reaches no log. A repeat under an \`Idempotency-Key\` does
          not get it.`,
        token: "The token alone, for calling the API as the tenant. A repeat does not get it either.",
        read_only: "Whether the token may only read.",
      },
    },
    { of: [Schema.TenantReply], fields: { portal_session: "The caller's own session, if it is a portal token." } },
    {
      of: [PortalSettings, PortalSettingsInput],
      fields: {
        name: "Your application's name, as the portal and mail to tenants show it.",
        logo_url: "An `https://` image, which is shown small on both a light and a dark background.",
        colour: `Any opaque CSS colour, which is kept as \`#rrggbb\`. Buttons and links are shaded from it so that they
          stay readable.`,
        frame_origins: `The sites that may show the portal in a frame, such as \`app.example.com\` or
          \`https://*.example.com\`. By default none may. If your own page is in a frame, list that outer site too.`,
      },
    },
  ],
};
