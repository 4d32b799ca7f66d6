import { REDACTED } from "../../../core/message/headers.ts";
import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { MAX_ENDPOINTS } from "../../../core/tenants/slot-store.ts";
import { MOST_COUNTED } from "../../../core/tenants/tallies.ts";
import * as Schema from "../../tenants/schema.ts";
import { count, type Topic, values } from "../topic.ts";
import { HEALTH, STATUS } from "./connections.ts";
import { ATTEMPT, DELIVERY, NETWORK_ERRORS } from "./deliveries.ts";
import { BODY, PROGRESS, REQUEST } from "./events.ts";

const EVENT = {
  type: "The type that it was published with.",
  test: "True for a test event.",
  size: REQUEST.size,
  status: values("Follows from its deliveries.", PROGRESS),
  deliveries: "Its deliveries to the endpoints that the tenant has now.",
};

const IF_OWN =
  "Null if anything of the operator's was in the request, such as a header, a login, a transform or a refetch.";

export const endpoints: Topic = {
  title: "Endpoints",
  about: `An endpoint is a tenant's connection together with its destination, and has the connection's id. You can still
    edit both through their own calls, for example to add a rate limit or a retry policy. A rule or a transform hides
    nothing from the tenant, who can read every event that is published for it.`,
  operations: {
    "GET /tenants/{id}/endpoints": "It includes connections that you made for the tenant through `POST /connections`.",
    "POST /tenants/{id}/endpoints": `The reply holds its \`signing_secret\`. It is refused once the tenant has
      ${MAX_ENDPOINTS} endpoints, counting those that you made.`,
    "GET /tenants/{id}/endpoints/{endpoint_id}": "Gives its settings and its health.",
    "PATCH /tenants/{id}/endpoints/{endpoint_id}": `A new \`url\` makes a new destination, and the reply gives its
      \`signing_secret\`. The backlog, the endpoint's \`headers\` and your limits follow. Headers, \`auth\` and \`tls\`
      that you set on the destination do not.

      A portal token cannot change the \`url\` while the connection has a transform, a refetch or a reply source, nor
      the \`status\` once the operator has stopped it.`,
    "DELETE /tenants/{id}/endpoints/{endpoint_id}":
      "A portal token cannot delete an endpoint that the operator has stopped.",
    "POST /tenants/{id}/endpoints/{endpoint_id}/handover": `The tenant can then read its whole URL and its signing
      secret, so rotate the secret first if you use it elsewhere. Your headers and login stay, out of its sight. It is
      refused unless the source is an application's, and the destination serves this tenant alone and has a URL that a
      tenant may have.`,
    "GET /tenants/{id}/endpoints/{endpoint_id}/secret": "Each read is recorded in the audit log.",
    "POST /tenants/{id}/endpoints/{endpoint_id}/secret/rotation": `It works as \`POST
      /destinations/{id}/secret/rotation\` does. To keep the secret that a receiver already has from another service,
      give it with a \`grace_seconds\` of 0.`,
    "POST /tenants/{id}/endpoints/{endpoint_id}/test": `Its data is the type's \`example\` in the catalogue. No replay
      takes it to another endpoint. It is refused if the endpoint is disabled.`,
    "POST /tenants/{id}/endpoints/{endpoint_id}/replay": `It starts a job, as \`POST /events/bulk_replay\` does. To
      recover what failed, give the \`delivery_status\` \`dead\`. The endpoint must be active.`,
    "GET /tenants/{id}/jobs/{job_id}": "Only replays that were started under this tenant's path can be read here.",
    "GET /tenants/{id}/events":
      "An event must match all of the filters. A page can be short or empty and still have a `next_cursor`.",
    "GET /tenants/{id}/events/{event_id}": "The body is as it was published, before any transform.",
    "GET /tenants/{id}/events/{event_id}/attempts":
      "It shows nothing that could hold a credential or code of the operator's, whoever calls.",
    "POST /tenants/{id}/events/{event_id}/retries": "It works as `POST /events/{id}/retries` does.",
    "GET /tenants/{id}/event_types": "Gives the catalogues of all the project's application sources.",
    "GET /tenants/{id}/metrics": `Up to ${PAGE_SIZES.tenantRecount} events in the window are counted when you ask. Above
      that, deliveries come from the project's metrics, and lag as those do. Counting stops at ${count(MOST_COUNTED)}
      events.`,
  },
  schemas: [
    {
      of: [Schema.Endpoint, Schema.EndpointCreate, Schema.EndpointUpdate],
      about: "A URL at which a tenant gets its events.",
      fields: {
        ...HEALTH,
        id: "Also the id of its connection.",
        url: `Where events are sent. It must lead to a public address, or to a range that the operator allows for
          tenants.`,
        source_id: `The application's source whose events it gets. It is needed only if the project has several, and
          never changes.`,
        event_types: "The types that it gets. Each is exact, or ends in `*`. Null, the default, takes every type.",
        description: "The tenant's own note about it.",
        headers: `Headers that are added to every request. Only those set through these calls are shown. Values read as
          \`${REDACTED}\`, and sending that back keeps one.`,
        status: STATUS,
        stopped_by: values("Why it is paused or disabled. Null while it is active.", {
          tenant: "The tenant did that, with its portal token.",
          operator: `You did, with a key or a session. A portal token cannot undo it. To make a tenant's pause your own,
            call \`POST /connections/{id}/pause\`.`,
          failures: "The breaker paused it.",
          gone: "It answered 410.",
        }),
        managed_by: values("Who may change it through these calls.", {
          tenant: "It was made through them, or has been handed over.",
          operator: `It was made as a connection, or its destination also serves someone else. It is read-only here, and
            its secret, headers and replies are not shown.`,
        }),
        signing_secret: "Only in the reply to a create, or to a change of `url`.",
      },
    },
    {
      of: [Schema.Endpoint],
      fields: {
        url: `Where events are sent. It is only the origin unless the caller may edit the endpoint, and null if the
          destination also serves someone else.`,
      },
    },
    {
      of: [Schema.EndpointTest],
      fields: { type: "One of the types that the endpoint takes, by default the first." },
    },
    {
      of: [Schema.EventQuery, Schema.EndpointReplay, Schema.AttemptQuery],
      fields: {
        type: "Only events of this type. A trailing `*` stands for the rest.",
        endpoint_id: "Only what was meant for this endpoint.",
        status: `Only events that are \`delivered\`, \`pending\`, \`partial\`, \`failed\` or \`undelivered\`. With
          \`endpoint_id\`, only that endpoint's delivery counts.`,
        delivery_status: `Only events whose delivery to this endpoint is \`pending\`, \`held\`, \`delivering\`,
          \`succeeded\`, \`dead\`, \`cancelled\` or \`errored\`.`,
      },
    },
    { of: [Schema.RetryRequest], fields: { endpoint_id: "The endpoint of the delivery." } },
    { of: [Schema.Event], fields: EVENT },
    { of: [Schema.EventDetailReply], within: "event", fields: { ...EVENT, ...BODY } },
    {
      of: [Schema.Delivery],
      fields: {
        ...DELIVERY,
        retryable: "True if it is dead, or waiting after a failed attempt, and its endpoint is the tenant's to manage.",
      },
    },
    {
      of: [Schema.Attempt],
      fields: {
        ...ATTEMPT,
        request_headers: `The headers that were sent. ${IF_OWN}`,
        response_body: `The endpoint's reply. ${IF_OWN}`,
        error_code: values("Why it failed. Null if it succeeded.", {
          ...NETWORK_ERRORS,
          other: "Something on the application's side failed, such as a transform.",
        }),
      },
    },
    {
      of: [Schema.EventTypeList],
      fields: {
        sources: "The project's application sources.",
        "sources.event_types": "The names of all its types, whatever the filters.",
      },
    },
  ],
};
