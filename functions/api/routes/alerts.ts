import { invalid, Refusal } from "../../core/domain/refusal.ts";
import { newAlert } from "../../core/flow/alert.ts";
import { start } from "../../core/flow/outbox.ts";
import { urlProblem } from "../../core/outbound/address-guard.ts";
import { isoTime } from "../../core/runtime/clock.ts";
import { AlertWebhookStore } from "../../core/store/alert-webhook.ts";
import { Members } from "../../core/store/members.ts";
import { route } from "../route.ts";
import * as Schema from "../schemas/alerts.ts";

export const alertRoutes = [
  route({
    methods: ["GET"],
    path: "/alert_webhook",
    permission: "admin",
    summary: "Read the alert webhook and its secret",
    reply: Schema.AlertWebhookReply,
    async handle({ organisation }) {
      return { alert_webhook: (await new AlertWebhookStore(organisation).get()) ?? { url: null, secret: null } };
    },
  }),
  route({
    methods: ["PUT", "PATCH"],
    path: "/alert_webhook",
    permission: "admin",
    summary: "Set the alert webhook's URL",
    body: { wrapper: "alert_webhook", resource: Schema.AlertWebhook, schema: Schema.AlertWebhookUpdate },
    reply: Schema.AlertWebhookReply,
    async handle({ runtime, organisation, body }) {
      const problem = await urlProblem(runtime, body.url);
      if (problem) throw invalid("url", problem);
      return { alert_webhook: await new AlertWebhookStore(organisation).set(body.url) };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/alert_webhook",
    permission: "admin",
    summary: "Remove the alert webhook and discard its secret",
    async handle({ organisation }) {
      await new AlertWebhookStore(organisation).remove();
    },
  }),
  route({
    methods: ["POST"],
    path: "/alert_webhook/test",
    permission: "admin",
    summary: "Send a test alert to the alert webhook",
    status: 202,
    reply: Schema.TestAlertReply,
    async handle({ organisation }) {
      if (!(await new AlertWebhookStore(organisation).get())) {
        throw new Refusal("validation_failed", "No alert webhook is set. PUT its url first.");
      }
      const alert = newAlert(organisation, "test", { message: "This is a test alert from Hookrail." });
      await start(organisation, alert);
      return { alert: { id: alert.id, type: "test" as const, occurred_at: isoTime(alert.occurredAt) } };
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
