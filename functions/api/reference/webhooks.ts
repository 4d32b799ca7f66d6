/** The requests that the gateway itself sends: deliveries, and each type of alert. */
import { z } from "zod";
import type { AlertType } from "../../core/alerts/alert.ts";
import { PAUSE_REASONS } from "../../core/config/connection.ts";
import { ALERT_INTERVAL, GATHERING } from "../../core/deliveries/death-store.ts";
import { UNHEALTHY_AFTER } from "../../core/deliveries/health-store.ts";
import { MAX_HOPS } from "../../core/events/routing.ts";
import { Time } from "../http/schema.ts";
import { duration, unwrapped } from "./topic.ts";
import { alerts } from "./topics/alerts.ts";
import { deliveries } from "./topics/deliveries.ts";

const SIGNATURES = {
  "webhook-timestamp": "The Unix time of this attempt.",
  "webhook-signature": "The Standard Webhooks signature, which any of its libraries can verify.",
  "X-Hookrail-Timestamp": "The same time as `webhook-timestamp`.",
  "X-Hookrail-Signature":
    "`sha256=` and the hex HMAC-SHA256 of `<timestamp>.<body>`, keyed by the secret's whole text.",
};

const DELIVERY = {
  summary: "The request that an HTTP destination gets",
  tags: [deliveries.title],
  description: unwrapped(`It has the event's method and body. The sender's headers are kept, except credentials,
    hop-by-hop headers, those that proxies and AWS add, and any that override the path or imitate the gateway's. If the
    body was changed, the sender's signature is dropped. Otherwise a provider's HMAC that covers a timestamp is made
    again with the present time, so that a retry still passes the provider's library.

    \`User-Agent\` is \`Hookrail\` unless the sender or the destination gives one. If the source has \`svix_headers\`,
    the three \`webhook-*\` headers are also sent as \`svix-*\`.

    Any 2xx is a success, whatever its body, even if it comes before the request's body has been read. If a kept-alive
    connection closes without a status, the request is sent once more within the same attempt. A 429 or a 503 with
    \`Retry-After\` holds all of the destination's deliveries until then.`),
  parameters: headers({
    "webhook-id":
      "The same on every retry, and new on a replay. Keep the ids that you have handled, and ignore repeats.",
    ...SIGNATURES,
    "X-Hookrail-Event-Id": "The event's id.",
    "X-Hookrail-Attempt": "The attempt's number, from 1.",
    "X-Hookrail-Replay": "`true` on a replay, and otherwise absent.",
    "X-Hookrail-Test": "`true` on a test event, and otherwise absent.",
    "X-Hookrail-Hops": `Only if the event came from a Hookrail gateway: how many it has passed. One that has passed
      ${MAX_HOPS} is stored and not sent on, which ends loops.`,
  }),
};

const source = z.string().describe("The source's name.");

const CONNECTION = {
  source,
  destination: z.string().describe("The destination's name."),
  connection_id: z.string(),
  tenant: z.string().nullable().describe("The connection's tenant, if it has one."),
};

const FAILING = {
  ...CONNECTION,
  consecutive_failures: z.number().describe("How many attempts in a row have failed."),
  unhealthy_since: Time.describe("When it became unhealthy."),
};

const reason = z.enum(PAUSE_REASONS);

export const ALERTS: Record<AlertType, { summary: string; about?: string; data: z.ZodRawShape }> = {
  "connection.unhealthy": {
    summary: `${UNHEALTHY_AFTER} attempts in a row have failed`,
    data: FAILING,
  },
  "connection.suspended": {
    summary: "The gateway has paused a connection",
    data: {
      ...FAILING,
      paused_reason: reason.exclude(["manual"]).describe("The `breaker`, or `gone` after a subscriber's 410."),
    },
  },
  "connection.recovered": {
    summary: "An unhealthy or suspended connection has had a success",
    data: CONNECTION,
  },
  "connection.holding": {
    summary: "A paused connection holds an event that is past retention",
    about: "It is checked at each pruning, and sent once a week.",
    data: {
      ...CONNECTION,
      count: z.number().describe("How many unfinished deliveries it has."),
      oldest_at: Time.describe("When the oldest of their events arrived."),
      paused_reason: reason.nullable().describe("As on the connection: `manual`, `breaker` or `gone`."),
    },
  },
  "delivery.dead": {
    summary: "Deliveries have used up their attempts",
    about: `The first comes ${duration(GATHERING)} after a death. A connection then gets at most one in
      ${duration(ALERT_INTERVAL)}, and their counts add up to every death. A listener's deliveries are left out.`,
    data: { ...CONNECTION, count: z.number().describe("How many have died since the last such alert.") },
  },
  "webhook.quarantined": {
    summary: "A request was refused",
    about: "A source gets at most one in 15 minutes.",
    data: { source, reason: z.string().describe("Why it was refused."), received_at: Time },
  },
  test: {
    summary: "Someone asked for a test",
    about: "It is not mailed.",
    data: { message: z.string().describe("A sentence that says that it is a test.") },
  },
};

export function webhooks(): Record<string, { post: object }> {
  const parameters = headers({
    "webhook-id": "The alert's id, which is the same on every attempt.",
    ...SIGNATURES,
    "X-Hookrail-Project": "The id of the project that it is about. Absent on a test.",
  });
  const outcome =
    "Any 2xx within 10 seconds is a success. Otherwise there are two more attempts, after 5 and then 25 seconds.";
  const ofAlerts = Object.entries(ALERTS).map(([type, { summary, about = "", data }]) => {
    const body = z.object({ type: z.literal(type), occurred_at: Time, data: z.object(data) });
    const { $schema, ...schema } = z.toJSONSchema(body, { io: "input" });
    const requestBody = { required: true, content: { "application/json": { schema } } };
    const description = unwrapped(`${about} ${outcome}`);
    return [type, { post: { summary, tags: [alerts.title], description, parameters, requestBody } }];
  });
  return { delivery: { post: DELIVERY }, ...Object.fromEntries(ofAlerts) };
}

function headers(described: Record<string, string>): object[] {
  return Object.entries(described).map(([name, text]) => ({
    name,
    in: "header",
    description: unwrapped(text),
    schema: { type: "string" },
  }));
}
