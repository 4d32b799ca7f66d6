/** Journeys of the work in the background: indexing, adoption and pruning. */
import { expect } from "vitest";
import { DAY, MINUTE } from "../../../functions/core/platform/clock.ts";
import { entersLane, writesIdentity } from "../../support/inspector.ts";
import { retries } from "../../support/samples.ts";
import type { Deployment } from "../stepped/deployment.ts";
import { messagesAt, resuming, statusesOf, withoutRuns } from "../stepped/journey.ts";
import { testJourneys } from "../stepped/points.ts";

/** The metrics of the source's one connection, after a last recount. */
async function countedOn(api, deployment: Deployment, source) {
  await deployment.runTasks("rollup");
  const [{ id }] = await api.all(`/connections?source_id=${source.id}`);
  const { metrics } = await api.get("/metrics?window=30d&limit=1000");
  return metrics.connections.find(({ connection_id }) => connection_id === id);
}

/** An event that its sender got no answer for is delivered all the same, so it must be found in the end too. */
async function foundByTerms(api, deployment: Deployment, source, filters: string[], acknowledged: string[]) {
  const idsBy = async (filter: string) => (await api.all(`/events?${filter}`)).map(({ id }) => id);
  for (const filter of filters) expect(await idsBy(filter)).toEqual(expect.arrayContaining(acknowledged));
  deployment.clock.advance(2 * MINUTE);
  await deployment.runTasks("sweep", "rollup");
  for (const filter of filters) expect(await idsBy(filter)).toEqual(await idsBy(`source_id=${source.id}`));
}

/** Cuts an admission short at the calls that match, and waits until its event is the only one to adopt. */
async function leftBehind<T>(deployment: Deployment, matches, admit: () => Promise<T>) {
  await deployment.runTasks("rollup");
  const answer = await deployment.failing(matches, admit);
  deployment.clock.advance(MINUTE);
  return answer;
}

testJourneys({
  async "publishing an event with a tenant and a search key, which nobody is owed"(api, deployment) {
    const tenant = crypto.randomUUID();
    const source = await api.source({ event_types: ["a"], search_keys: ["data"] });
    const publish = (headers) => () =>
      api.call("POST", `/sources/${source.id}/events`, { type: "a", data: tenant, tenant }, headers);
    return {
      receivers: [],
      steps: [publish({}), publish({ "idempotency-key": "k" })],
      reaches: ["api PutItem (term"],
      async check(answers) {
        const acknowledged = answers.map(({ body }) => body.event.id);
        await foundByTerms(api, deployment, source, [`tenant=${tenant}`, `key=${tenant}`], acknowledged);
      },
    };
  },

  async "a search key that is added to a source with history"(api, deployment) {
    const order = crypto.randomUUID();
    const { source, receiver } = await api.wire();
    const stored = await api.send(source, { order });
    return {
      receivers: [receiver],
      steps: [
        () => api.call("PATCH", `/sources/${source.id}`, { search_keys: ["order"] }),
        () => api.ingest(source, { order }),
      ],
      longestWait: 2 * MINUTE,
      reaches: ["ingest PutItem (term", "jobs PutItem (term"],
      check: ([, { id }]) => foundByTerms(api, deployment, source, [`key=${order}`], [stored, id]),
    };
  },

  async "adoption of an event whose wake-up was lost"(api, deployment) {
    const { source, receiver } = await api.wire();
    const id = await leftBehind(
      deployment,
      ({ service }) => service === "sqs",
      () => api.send(source),
    );
    return {
      receivers: [receiver],
      steps: [() => deployment.runTasks("sweep", "rollup")],
      reaches: ["jobs SendMessageBatch"],
      async check() {
        expect(await api.event(id)).toMatchObject({ status: "delivered" });
        expect(await countedOn(api, deployment, source)).toMatchObject({ delivered: 1, pending: 0 });
      },
    };
  },

  async "adoption of an ordered event that never took its dedupe key"(api, deployment) {
    const { source, receiver } = await api.wire({
      source: { dedupe: { window: 86_400 } },
      connection: { ordering: {} },
    });
    await leftBehind(deployment, writesIdentity, () => api.ingest(source, "first"));
    return {
      receivers: [receiver],
      steps: [
        () => deployment.runTasks("sweep", "rollup"),
        ...["first", "second"].map((body) => () => api.ingest(source, body)),
      ],
      reaches: ["jobs PutItem (claim", "jobs PutItem (entry"],
      check() {
        expect(withoutRuns(receiver.texts())).toEqual(["first", "second"]);
        expect(messagesAt(receiver)).toBe(2);
      },
    };
  },

  async "adoption of a held event that never took its place"(api, deployment) {
    const { source, connection, receiver } = await api.wire({ connection: { status: "paused" } });
    await leftBehind(deployment, entersLane, () => api.ingest(source));
    return {
      receivers: [receiver],
      steps: [() => deployment.runTasks("sweep", "rollup"), ...resuming(api, connection)],
      reaches: ["jobs PutItem (entry"],
      check: () => expect(messagesAt(receiver)).toBe(1),
    };
  },

  async pruning(api, deployment) {
    await api.patch("/retention", { days: 7 });
    const { source, receiver } = await api.wire({
      source: { search_keys: ["Content-Length"] },
      connection: retries(2),
      respond: ({ headers }) => (headers["x-hookrail-attempt"] === "1" ? 500 : 200),
    });
    // The first look at the watchlist fills it, which would give the first run more calls than the rest.
    await api.get("/overview");
    // Its body is in the bucket, and its first attempt is an item of its own.
    const id = await api.send(source, crypto.getRandomValues(Buffer.alloc(10_000)));
    await deployment.drain();
    deployment.clock.advance(8 * DAY);
    await deployment.runTasks("rollup");
    return {
      receivers: [receiver],
      steps: [() => deployment.runTasks("prune")],
      reaches: ["jobs BatchWriteItem #3", "jobs DeleteObjects"],
      prunes: true,
      async checkMidway() {
        const statuses = await statusesOf(api, source);
        expect([[], ["delivered"]], "an event that looks pending would be adopted").toContainEqual(statuses);
      },
      async check() {
        expect((await api.call("GET", `/events/${id}`)).status).toBe(404);
        expect(await deployment.stored.keyedBy(id), "no index entry is left").toEqual([]);
        expect(receiver.requests, "nothing is sent again").toHaveLength(2);
        expect(await countedOn(api, deployment, source)).toMatchObject({ delivered: 1, pending: 0 });
      },
    };
  },
});
