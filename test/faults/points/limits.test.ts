/** Journeys in which a destination's limits, or its replies, hold deliveries back. */
import { expect } from "vitest";
import { HOUR, MINUTE } from "../../../functions/core/platform/clock.ts";
import { range, retries } from "../../support/samples.ts";
import { testJourneys } from "../stepped/points.ts";

const isFirst = ({ headers }) => headers["x-hookrail-attempt"] === "1";

const TAKES_PERMIT = "deliver UpdateItem (SET #rev = :rev, #kind = :kind, #v = if_not_exists(#v, :v), #ttl = :ttl ADD";

async function expectDelivered(api, source) {
  const statuses = (await api.all(`/events?source_id=${source.id}`)).map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set(["delivered"]));
}

testJourneys({
  async "a parallel drain and a new event under max_concurrency"(api) {
    const { source, connection, receiver } = await api.wire({
      connection: { status: "paused" },
      destination: { max_concurrency: 1 },
    });
    for (const n of range(2)) await api.send(source, String(n));
    return {
      receivers: [receiver],
      steps: [
        () => api.call("POST", `/connections/${connection.id}/activation`, { in_order: false }),
        () => api.ingest(source, "new"),
      ],
      reaches: [TAKES_PERMIT],
      check: () => expectDelivered(api, source),
    };
  },

  async "a destination that sends Retry-After"(api) {
    const { source, receiver } = await api.wire({
      connection: retries(2),
      respond: (request, response) =>
        request.text === "refused" && isFirst(request) ? response.writeHead(429, { "retry-after": 40 }).end() : 200,
    });
    return {
      receivers: [receiver],
      steps: ["refused", "held"].map((body) => () => api.ingest(source, body)),
      reaches: ["deliver PutItem (version", "deliver PutItem (entry"],
      async check([, held]) {
        await expectDelivered(api, source);
        expect(await api.attempts(held.id)).toHaveLength(1);
      },
    };
  },

  async "a dead delivery and its alert"(api, deployment) {
    const { source, receiver } = await api.wire({ connection: retries(1), respond: () => 500 });
    return {
      receivers: [receiver],
      steps: [() => api.ingest(source)],
      reaches: ["deliver PutItem (death", "jobs PutItem (death"],
      async check() {
        // A webhook whose answer was lost is sent again, and then two die.
        const { length } = await api.all(`/events?source_id=${source.id}&status=failed`);
        const counts = (await deployment.stored.alerts()).flatMap(({ count }) => count ?? []);
        expect(counts.reduce((sum, count) => sum + count, 0)).toBe(length);
      },
    };
  },

  async "a subscriber that is gone, and is resumed"(api, deployment) {
    const { source, connection, receiver } = await api.wire({
      source: { event_types: ["a"] },
      connection: retries(1),
      respond: () => 410,
    });
    const path = `/connections/${connection.id}`;
    const event = { type: "a", data: 1 };
    return {
      receivers: [receiver],
      steps: [
        () => api.call("POST", `/sources/${source.id}/events`, event, { "idempotency-key": "k" }),
        () => deployment.drain().then(() => api.call("GET", path)),
        () => {
          receiver.respond = () => 200;
          return api.call("POST", `${path}/activation`);
        },
      ],
      reaches: ["deliver PutItem (connection"],
      async check([, { body }]) {
        expect(body.connection.paused_reason).toBe("gone");
        await expectDelivered(api, source);
      },
    };
  },

  async "the breaker's pause, probe and drain"(api, deployment) {
    const { source, connection, receiver } = await api.wire({
      connection: retries(1),
      respond: (request) => (request.text === "dies" || (request.text === "trips" && isFirst(request)) ? 500 : 200),
    });
    for (const _ of range(9)) await api.send(source, "dies");
    await deployment.drain();
    await api.patch(`/connections/${connection.id}`, retries(2));
    deployment.clock.advance(HOUR);
    return {
      receivers: [receiver],
      steps: ["trips", "held"].map((body) => () => api.ingest(source, body)),
      longestWait: 5 * MINUTE,
      reaches: ["deliver UpdateItem (SET #rev = :rev, #slowStart"],
      async check(answers) {
        for (const { id } of answers) expect((await api.event(id)).status).toBe("delivered");
        expect((await api.get(`/connections/${connection.id}`)).connection.status).toBe("active");
      },
    };
  },
});
