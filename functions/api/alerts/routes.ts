import type { Context } from "hono";
import type { z } from "zod";
import { newAlert } from "../../core/alerts/alert.ts";
import { type AlertAttempt, type AlertWebhook, AlertWebhookStore } from "../../core/alerts/webhook-store.ts";
import { urlProblem } from "../../core/http/address-guard.ts";
import { HOUR, isoTime } from "../../core/platform/clock.ts";
import { invalid, Refusal } from "../../core/platform/refusal.ts";
import { Members } from "../../core/team/member-store.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import { Jobs } from "../../core/work/job-store.ts";
import { route } from "../http/route.ts";
import { checkIfMatch, setEtag } from "../http/versions.ts";
import * as Schema from "./schema.ts";

export const alertRoutes = [
  route({
    methods: ["GET"],
    path: "/alert_webhook",
    permission: "admin",
    audit: {
      reveals: "alert_webhook.read_secret",
      oncePer: HOUR,
      resource: ({ organisation }, shown) => (shown?.alert_webhook.secret ? organisation.id : undefined),
    },
    summary: "Read the alert webhook, its secret and its last attempt",
    reply: Schema.AlertWebhookReply,
    handle: async ({ organisation, c }) => reply(c, organisation, await new AlertWebhookStore(organisation).get()),
  }),
  route({
    methods: ["PUT", "PATCH"],
    path: "/alert_webhook",
    permission: "admin",
    versioned: true,
    summary: "Set the alert webhook's URL",
    body: { wrapper: "alert_webhook", resource: Schema.AlertWebhook, schema: Schema.AlertWebhookUpdate },
    reply: Schema.AlertWebhookReply,
    async handle({ runtime, organisation, body, c }) {
      const problem = await urlProblem(runtime, body.url);
      if (problem) throw invalid("url", problem);
      const webhook = await new AlertWebhookStore(organisation).set(body.url, (current) => checkIfMatch(c, [current]));
      return reply(c, organisation, webhook);
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/alert_webhook",
    permission: "admin",
    versioned: true,
    summary: "Remove the alert webhook and discard its secret",
    async handle({ organisation, c }) {
      await new AlertWebhookStore(organisation).remove((current) => checkIfMatch(c, [current]));
    },
  }),
  route({
    methods: ["POST"],
    path: "/alert_webhook/test",
    permission: "admin",
    audit: {
      action: "alert_webhook.test",
      resource: ({ organisation }) => organisation.id,
      evidence: ({ runtime, organisation, callId }) => [{ key: organisation.key(runtime.ids.log("alr", callId)) }],
    },
    summary: "Send a test alert to the alert webhook",
    status: 202,
    reply: Schema.TestAlertReply,
    async handle({ organisation, callId }) {
      if (!(await new AlertWebhookStore(organisation).get())) {
        throw new Refusal("validation_failed", "No alert webhook is set. Save its URL first.");
      }
      const alert = newAlert(organisation, "test", { message: "This is a test alert from Hookrail." }, callId);
      await new Jobs(organisation).start(alert);
      return { alert: { id: alert.id, type: "test" as const, occurred_at: isoTime(alert.task.alert.occurredAt) } };
    },
  }),
  route({
    methods: ["GET"],
    path: "/alert_mail",
    permission: "admin",
    summary: "Learn whether alerts go out by mail, and to whom",
    reply: Schema.AlertMailReply,
    async handle({ runtime, organisation }) {
      const from = runtime.settings.mailFrom ?? null;
      const recipients = (await new Members(organisation).alertRecipients()).map(({ email }) => email);
      return { alert_mail: { enabled: from !== null, from, recipients } };
    },
  }),
];

type Shown = z.output<typeof Schema.AlertWebhook>;

async function reply(
  c: Context,
  organisation: Organisation,
  webhook: AlertWebhook | undefined,
): Promise<{ alert_webhook: Shown }> {
  setEtag(c, [webhook]);
  const attempt = webhook && (await new AlertWebhookStore(organisation).lastAttempt(webhook));
  const last_attempt = attempt ? presentAttempt(attempt) : null;
  return { alert_webhook: { url: null, secret: null, ...webhook, last_attempt } };
}

function presentAttempt({ alertId, type, attemptedAt, responseStatus, failure }: AlertAttempt): Shown["last_attempt"] {
  return {
    alert_id: alertId,
    type,
    attempted_at: isoTime(attemptedAt),
    status: failure ? "failed" : "succeeded",
    response_status: responseStatus ?? null,
    error_code: failure?.code ?? null,
    error: failure?.message ?? null,
  };
}
