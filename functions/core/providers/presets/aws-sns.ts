/** Written from the Amazon SNS developer guide. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Amazon SNS",
  aliases: ["SNS"],
  secret: ["Topic ARNs", "On each topic's page. Subscribe the URL over HTTPS, with raw message delivery off."],
  schemes: [],
  fetchedKey: {
    required: ["topicArns"],
    // A retry carries the time of publishing, and a delivery policy can go on for an hour.
    toleranceSeconds: 2 * 3600,
    credentialHeader: "x-amz-sns-subscription-arn",
    load: () => import("../fetched/aws-sns.ts"),
  },
  // With the subscription's id anyone can unsubscribe, and with a confirmation's token subscribe again.
  credentialsInBody: /(?:"Token"\s*:\s*"|Unsubscribe&SubscriptionArn=[\w:-]{1,400}:)([\w-]{8,1000})/g,
  type: read.field("Type"),
  dedupeKey: "MessageId",
  notes: [
    "A subscription to a listed topic is confirmed on arrival. Raw message delivery is unsigned, so leave it off. " +
      "MessageAttributes are never signed.",
    "If the message is JSON, the paths of rules and keys go on into it, as in Message.order.id. Destinations get " +
      "the whole body.",
    "Anyone can use an event's UnsubscribeURL, so viewers see it masked.",
    NOTES.keepsOldTimestamp,
  ],
  sample: [
    "Notification",
    ({ type, id, now }) => ({ body: { Type: type, MessageId: id, Message: "{}", Timestamp: isoTime(now) } }),
  ],
});
