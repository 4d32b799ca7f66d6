import { ATTEMPT_KEPT_FOR } from "../../../core/alerts/webhook-store.ts";
import * as Schema from "../../alerts/schema.ts";
import { duration, type Topic } from "../topic.ts";

export const alerts: Topic = {
  title: "Alerts",
  about: `An organisation is told about incidents by mail, and through one webhook. The alerts about one connection's
    health arrive in order. Others may not, so sort them by \`occurred_at\`.`,
  operations: {
    "GET /alert_webhook": "Its fields are null while no webhook is set.",
    "PUT /alert_webhook": "The first URL comes with a new secret, which later URLs keep.",
    "DELETE /alert_webhook": "Alerts still go out by mail. A later URL gets a new secret.",
    "POST /alert_webhook/test": `It is sent in the background, like any other alert. To learn how it went, read \`GET
      /alert_webhook\` until \`last_attempt\` has its id. It is refused while no URL is set.`,
    "GET /alert_mail": "The sender is a setting of the deployment, so no call changes it.",
  },
  schemas: [
    {
      of: [Schema.AlertWebhook, Schema.AlertWebhookUpdate],
      fields: {
        url: `Where alerts are posted. It must be an allowed address, like a destination's. The URL of a chat room, such
          as Slack's or Discord's, gets a message in words in place of the JSON.`,
        secret: "The secret that signs alerts, in the same two ways as a delivery.",
        last_attempt: `The latest request to this URL. It is kept for ${duration(ATTEMPT_KEPT_FOR)}.`,
        "last_attempt.type": "The type of the alert that it carried.",
        "last_attempt.status": "`succeeded` after a 2xx, and otherwise `failed`.",
        "last_attempt.response_status": "The receiver's HTTP status. Null if none came.",
        "last_attempt.error_code": "Why it failed, with the same codes as a delivery's attempt.",
        "last_attempt.error": "The same for a person to read.",
      },
    },
    { of: [Schema.TestAlertReply], fields: { "alert.type": "Always `test`." } },
    {
      of: [Schema.AlertMailReply],
      within: "alert_mail",
      fields: {
        enabled: "False if the deployment has no mail sender. The webhook works regardless.",
        from: "The sender's address.",
        recipients: "The addresses of the owner and the admins, where they are known.",
      },
    },
  ],
};
