/**
 * Written from Auth0's "Event Types", and its guide to custom log streams.
 * Not confirmed by the provider: where the type is in a log stream.
 */
import { isoTime } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { tokenScheme } from "../schemes/credentials.ts";
import type { Preset } from "../types.ts";
import { compact, EMAIL, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Auth0",
  secret: [
    "Token",
    "Choose one, and give it to an event stream as its bearer token, or to a log stream as its authorization token.",
  ],
  schemes: [tokenScheme({})],
  // An event stream sends one event, and a log stream a list of entries.
  type: ({ view }) =>
    read
      .itemsOf(view.listAt(undefined) ?? view.json)
      .map((item) => (item.get("type") ?? item.get("data")?.get("type"))?.string),
  dedupeKey: "id",
  batchPath: "",
  notes: [NOTES.sendsOnlyCredential],
  sample: [
    "user.created",
    ({ type, id, now }) => ({
      body: {
        specversion: "1.0",
        id: `evt_${compact(id)}`,
        type,
        time: isoTime(now),
        data: { object: { email: EMAIL } },
      },
    }),
  ],
});
