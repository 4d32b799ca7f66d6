import { isoTime } from "../../../core/platform/clock.ts";
import { nextPruningAfter } from "../../../core/team/pruning-time.ts";
import * as Schema from "../../retention/schema.ts";
import type { Topic } from "../topic.ts";

const TIME_OF_DAY = isoTime(nextPruningAfter(0)).slice(11, 16);

export const retention: Topic = {
  title: "Retention",
  about: `Each day at ${TIME_OF_DAY} UTC, events that are older than the organisation's window are deleted for good,
    with their bodies, deliveries and attempts. So are quarantined requests. An event with an unfinished delivery is
    kept until that ends. Metrics and settings stay.`,
  operations: {
    "GET /retention": "One window applies to all of the organisation's projects.",
    "PATCH /retention": `After you shorten it, the next pruning deletes all that is older. Until then, changing it back
      loses nothing. While a pruning runs, events that are past the window cannot be retried or replayed. Send
      \`If-Match\`, so that you never shorten a window that someone has just lengthened.`,
    "GET /retention/pruning": "This is how long you have to undo a shorter window.",
  },
  schemas: [
    {
      of: [Schema.Retention, Schema.RetentionInput],
      fields: {
        days: `For how many days an event is kept: \`7\`, \`30\` (the default) or \`90\`. They count from its arrival or
          its release from quarantine, even if it was replayed since.`,
      },
    },
    {
      of: [Schema.PruningReply],
      within: "pruning",
      fields: {
        next_at: "When the next daily pruning begins.",
        also_at_start: "True for a local gateway, which also prunes each time it starts.",
      },
    },
  ],
};
