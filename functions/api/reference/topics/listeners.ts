import { FORGOTTEN_AFTER } from "../../../core/config/listener-store.ts";
import { DAY } from "../../../core/platform/clock.ts";
import * as Schema from "../../listeners/schema.ts";
import { type Topic, values } from "../topic.ts";

export const listeners: Topic = {
  title: "Listeners",
  about: `\`hookrail listen\` forwards events to a developer's machine through these calls. A listener claims its next
    delivery, sends the request itself, and reports the result. No call waits for an event, so it asks again and
    again.`,
  operations: {
    "POST /listeners": `A listener is a destination and a connection. From now on the source's events wait for it, in
      order. Its results affect no health, alert or metric. It is removed with its backlog once it has not called for
      ${Math.floor(FORGOTTEN_AFTER / DAY)} days.`,
    "POST /listeners/{id}/claims":
      "Only one delivery is claimed at a time, also if two programs use the same listener.",
    "POST /listeners/{id}/renewals": "The claim then lasts for another `lease_seconds`.",
    "POST /listeners/{id}/releases":
      "Use it when the local server is down. The delivery is offered again, with the same `webhook-id`.",
    "POST /listeners/{id}/results":
      "A status other than 2xx, or an `error_code`, makes the delivery dead at once, so that the next event can go.",
  },
  schemas: [
    {
      of: [Schema.ListenerCreate],
      fields: {
        source_id: "The source whose events it gets.",
        name: "Its name, in any letter case. The same source, name and tenant give the same listener.",
        tenant: "The tenant whose published events it gets.",
      },
    },
    {
      of: [Schema.ListenerReply],
      within: "listener",
      fields: { id: "Also the id of its connection.", signing_secret: "The secret that signs its requests." },
    },
    {
      of: [Schema.ClaimReply],
      fields: {
        state: values("What the listener is to do.", {
          claimed: "Send the request in `claim`.",
          idle: "No delivery is waiting.",
          busy: "The next delivery is already claimed, or waits for a rate limit.",
          paused: "The connection is paused.",
          disabled: "The connection is disabled.",
          failed: "The next delivery failed before there was a request to send, as when its transform throws.",
        }),
        "event.type": "The event's type, if it has one.",
        error: "With `failed`: why.",
      },
    },
    {
      of: [Schema.Claim, Schema.Ticket, Schema.Result],
      fields: { ticket: "Names the claim. Send it back as it is with a renewal, a release or the result." },
    },
    {
      of: [Schema.Claim],
      fields: {
        lease_seconds: "Unless the claim is renewed within this time, the delivery is offered again.",
        timeout_seconds: "How long the destination lets the local server take.",
        method: "The HTTP method to send.",
        headers: "The headers to send, signatures included.",
        body_base64: "The body to send.",
        transformed: "True if the body differs from the event's. The result must then carry it back.",
      },
    },
    {
      of: [Schema.Result],
      fields: {
        duration_ms: "How many milliseconds the request took.",
        response_status: "The local server's status. Give this or `error_code`.",
        response_body_base64: "The local server's reply.",
        response_truncated: "True if the reply went on past `response_body_base64`.",
        error_code: "Why there is no status: a `timeout`, or `connection_failed`.",
        error: "What went wrong, for a person to read.",
        sent_body_base64: "The claim's `body_base64`, if the claim was `transformed`.",
      },
    },
    {
      of: [Schema.HeldReply],
      fields: { accepted: "False if the claim had already ended, in which case nothing changed." },
    },
  ],
};
