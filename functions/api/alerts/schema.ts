import { z } from "zod";
import { Time, Url } from "../http/schema.ts";

export const AlertWebhookUpdate = z.strictObject({ url: Url });

const AlertAttempt = z.object({
  alert_id: z.string(),
  type: z.string(),
  attempted_at: Time,
  status: z.enum(["succeeded", "failed"]),
  response_status: z.int().nullable(),
  error_code: z.string().nullable(),
  error: z.string().nullable(),
});

export const AlertWebhook = z.object({
  url: z.string().nullable(),
  secret: z.string().nullable(),
  last_attempt: AlertAttempt.nullable(),
});

export const AlertWebhookReply = z.object({ alert_webhook: AlertWebhook });

export const TestAlertReply = z.object({
  alert: z.object({ id: z.string(), type: z.literal("test"), occurred_at: Time }),
});

export const AlertMailReply = z.object({
  alert_mail: z.object({
    enabled: z.boolean(),
    from: z.string().nullable(),
    recipients: z.array(z.string()),
  }),
});
