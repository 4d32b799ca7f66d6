/** Journeys through lanes, which keep deliveries in order or hold them back. */
import { expect } from "vitest";
import { range } from "../../support/samples.ts";
import { headerOf, type Journey, resuming, withoutRuns } from "../stepped/journey.ts";
import { testJourneys } from "../stepped/points.ts";

/** One request for each window, so that the backlog waits in the destination's lane and leaves singly. */
const ONE_A_MINUTE = { rate_limit: 1, rate_limit_period: "minute" };

/** Ingest does not read destinations, so it is the small worker that learns of the chat format. */
function heavy(connection: object): Journey {
  return async (api) => {
    const { source, receiver } = await api.wire({ connection, destination: { format: "slack" } });
    return {
      receivers: [receiver],
      steps: [() => api.ingest(source)],
      reaches: ["deliver SendMessageBatch", "jobs PutItem (delivery"],
      check: async ([{ id }]) => expect(await api.attempts(id)).toMatchObject([{ status: "succeeded" }]),
    };
  };
}

testJourneys({
  async "release of a held backlog"(api) {
    const { source, connection, receiver } = await api.wire({ connection: { status: "paused" } });
    for (const n of range(2)) await api.send(source, String(n));
    return {
      receivers: [receiver],
      steps: resuming(api, connection),
      check: () => expect(withoutRuns(receiver.texts())).toEqual(["0", "1"]),
    };
  },

  async "an ordered, rate-limited connection"(api) {
    const { source, receiver } = await api.wire({ connection: { ordering: {} }, destination: ONE_A_MINUTE });
    return {
      receivers: [receiver],
      steps: range(2).map(() => () => api.ingest(source)),
      check(answers) {
        const acknowledged = answers.map(({ id }) => id);
        const arrived = withoutRuns(headerOf(receiver, "x-hookrail-event-id"));
        expect(arrived.filter((id) => acknowledged.includes(id))).toEqual(acknowledged);
      },
    };
  },

  async "a batch that is split over two pages, in order"(api) {
    const { source, receiver } = await api.wire({
      source: { split: {}, dedupe: { window: 86_400 } },
      connection: { ordering: {} },
    });
    return {
      receivers: [receiver],
      steps: [() => api.ingest(source, [0, 1])],
      reaches: ["ingest PutItem (split", "jobs PutItem (event"],
      async check([{ id }]) {
        expect(await api.all(`/events?batch_id=${id}`)).toHaveLength(2);
        expect(withoutRuns(receiver.texts())).toEqual(["0", "1"]);
      },
    };
  },

  async "resuming an ordered connection"(api) {
    const { source, connection, receiver } = await api.wire({ connection: { ordering: {}, status: "paused" } });
    for (const n of range(2)) await api.send(source, String(n));
    return {
      receivers: [receiver],
      steps: resuming(api, connection),
      check: () => expect(withoutRuns(receiver.texts())).toEqual(["0", "1"]),
    };
  },

  "a heavy delivery that moves to the jobs queue": heavy({}),

  "a heavy delivery whose lane moves to the jobs queue": heavy({ ordering: {} }),
});
