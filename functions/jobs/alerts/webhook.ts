/** Posts an alert to the organisation's alert webhook, signed as a delivery is. */
import type { Alert } from "../../core/alerts/alert.ts";
import { AlertWebhookStore } from "../../core/alerts/webhook-store.ts";
import { send } from "../../core/http/send.ts";
import type { Message } from "../../core/message/message.ts";
import { chatMessage, confirmingUrl, detectFormat } from "../../core/payload/chat.ts";
import { signatureHeaders } from "../../core/payload/signing.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { deadlineIn } from "../../core/platform/running-time.ts";
import { bestEffort } from "../../core/platform/runtime.ts";
import { type Audience, NOTICE_TIMEOUT, type NoticeFailure } from "./notice.ts";
import { wordAlert } from "./wording.ts";

/** Each attempt reads the webhook afresh, so a corrected URL gets the attempts that remain. */
export async function postAlert(alert: Alert, audience: Audience): Promise<NoticeFailure | undefined> {
  const { organisation, project } = audience;
  const store = new AlertWebhookStore(organisation);
  const webhook = await store.get();
  if (!webhook) return { reason: "webhook_removed", isFinal: true };

  const { id, type } = alert;
  const { headers, body } = messageFor(webhook.url, alert, audience);
  const attemptedAt = organisation.now();
  const { reply, failure } = await send(organisation.runtime, {
    url: confirmingUrl(detectFormat(webhook.url), webhook.url),
    method: "POST",
    headers: {
      ...headers,
      ...(project && { "x-hookrail-project": project.id }),
      ...signatureHeaders({ signingSecret: webhook.secret }, id, body, attemptedAt),
    },
    body,
    deadline: deadlineIn(NOTICE_TIMEOUT),
    maxReplyBytes: 0,
  });
  const attempt = { alertId: id, type, attemptedAt, responseStatus: reply?.status, failure };
  await bestEffort(organisation.runtime, store.recordAttempt(webhook, attempt));
  return failure && { reason: reply ? `HTTP ${reply.status}` : failure.code, isFinal: false };
}

/** A chat service would refuse our JSON, so it gets the words of the mail. */
function messageFor(url: string, alert: Alert, { organisation, project }: Audience): Message {
  const format = detectFormat(url);
  if (format === "raw") {
    const json = JSON.stringify({ type: alert.type, occurred_at: isoTime(alert.occurredAt), data: alert.data });
    return { headers: { "content-type": "application/json" }, body: Buffer.from(json) };
  }
  const { headline, explanation, facts, link } = wordAlert(alert, project, organisation.runtime.settings.appUrl);
  return chatMessage(format, { title: headline, lines: [explanation, ...facts] }, link, url);
}
