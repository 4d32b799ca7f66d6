/**
 * Written from Google's "Authentication for push subscriptions". A message's id is unique only within its topic.
 * Not confirmed by the provider: the attribute that holds the type, which only some of Google's services set.
 */
import * as read from "../event-types.ts";
import type { Preset } from "../types.ts";

export const preset = (): Preset => ({
  name: "Google Pub/Sub",
  aliases: ["Pub/Sub", "PubSub"],
  secret: ["Service account", "The one that you choose under Enable authentication in the push subscription."],
  schemes: [],
  fetchedKey: {
    required: ["serviceAccount"],
    optional: ["audience"],
    load: () => import("../fetched/google-pubsub.ts"),
  },
  type: read.field("message.attributes.eventType"),
  notes: [
    "Its token does not cover the body, and Google reuses it for up to an hour. It is therefore never stored, and " +
      "a quarantined request cannot be released: Pub/Sub retries it instead.",
    "If the message is JSON, the paths of rules and keys go on into it, as in message.data.order.id. Destinations " +
      "get the whole body.",
  ],
  sample: [
    "OBJECT_FINALIZE",
    ({ type, now }) => ({ body: { message: { messageId: String(now), attributes: { eventType: type } } } }),
  ],
});
