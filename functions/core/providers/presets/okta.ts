/** Written from "Event Hooks" in okta/okta-developer-docs. */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { EMPTY, jsonReply } from "../replies.ts";
import { credential } from "../schemes/credentials.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Okta",
  secret: ["Authentication secret", "Choose one, and enter it in the event hook, with Authorization as its field."],
  schemes: [credential("Authorization")],
  type: read.eachItem("eventType", "data.events"),
  batchPath: "data.events",
  dedupeKey: "uuid",
  // A batch that is not split is a repeat only if all of its events are.
  dedupeFallback: ({ view }) => [...view.all("data.events.*.uuid").map(({ text }) => text)].join(),
  probe({ method, headers }) {
    const verification = headers["x-okta-verification-challenge"];
    return method === "GET" && verification ? jsonReply(200, { verification }) : undefined;
  },
  reply: () => EMPTY,
  notes: [NOTES.sendsOnlyCredential],
  sample: [
    "user.session.start",
    ({ type, id, now }) => ({
      body: {
        eventType: "com.okta.event_hook",
        eventId: id,
        data: { events: [{ uuid: id, eventType: type, published: isoTime(now) }] },
      },
    }),
  ],
});
