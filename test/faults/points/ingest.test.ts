/** Journeys in which an event is accepted: from a sender, a publisher, quarantine or a bot. */
import { expect } from "vitest";
import { startReceiver } from "../../support/receiver.ts";
import { range, retries } from "../../support/samples.ts";
import { messagesAt, statusesOf } from "../stepped/journey.ts";
import { testJourneys } from "../stepped/points.ts";

testJourneys({
  async "ingest with a cold cache, delivery and a retry"(api) {
    const { source, receiver } = await api.wire({
      // Too long for a queue delay, so the retry is a schedule.
      connection: retries(2, 2000),
      respond: ({ headers }) => (headers["x-hookrail-attempt"] === "1" ? 500 : 200),
    });
    const body = crypto.getRandomValues(Buffer.alloc(10_000));
    return {
      receivers: [receiver],
      steps: [() => api.ingest(source, body)],
      longestWait: 2_200_000,
      async check([{ id }]) {
        expect((await api.attempts(id)).map(({ status }) => status)).toEqual(["failed", "succeeded"]);
        expect(receiver.requests.every((request) => request.body.equals(body))).toBe(true);
      },
    };
  },

  async "ingest with a warm cache, before and after a change"(api, deployment) {
    const { source, connection, receiver } = await api.wire();
    // The first request learns the version, and the second is cached under it.
    for (const _ of range(2)) await api.send(source, "warm");
    await deployment.drain();
    // Into a slice that has no mark yet.
    deployment.clock.advance(20_000);
    return {
      receivers: [receiver],
      steps: [
        () => api.ingest(source, "before"),
        () => api.call("PATCH", `/connections/${connection.id}`, { routing_rule: { http_method: "PUT" } }),
        () => api.ingest(source, "after"),
      ],
      reaches: ["ingest UpdateItem", "api PutItem (version"],
      async check([before, , after]) {
        expect(await api.event(before.id)).toMatchObject({ status: "delivered" });
        expect(await api.event(after.id)).toMatchObject({ status: "undelivered" });
        expect([...new Set(receiver.texts())]).toEqual(["warm", "before"]);
      },
    };
  },

  async dedupe(api) {
    const { source, receiver } = await api.wire({ source: { dedupe: { window: 86_400 } } });
    return {
      receivers: [receiver],
      steps: range(2).map(() => () => api.ingest(source, "same")),
      reaches: ["ingest PutItem (claim"],
      async check(answers) {
        expect(answers).toMatchObject([{ status: 200 }, { status: 200 }]);
        expect((await statusesOf(api, source)).filter((status) => status !== "duplicate")).toEqual(["delivered"]);
        expect(messagesAt(receiver)).toBe(1);
      },
    };
  },

  async "release from quarantine"(api) {
    const { source, receiver } = await api.wire({ source: { verification_secret: "s", verification_header: "X" } });
    await api.ingest(source);
    await api.patch(`/sources/${source.id}`, { verification_secret: null });
    const [{ id }] = await api.all(`/quarantined_webhooks?source_id=${source.id}`);
    return {
      receivers: [receiver],
      steps: [() => api.call("POST", `/quarantined_webhooks/${id}/release`)],
      async check([{ status }]) {
        expect([201, 404]).toContain(status);
        expect(await statusesOf(api, source)).toEqual(["delivered"]);
        expect(messagesAt(receiver)).toBe(1);
      },
    };
  },

  async "publishing with a key, twice, to two subscribers"(api) {
    const source = await api.source({ event_types: ["a"] });
    const receivers = [await startReceiver(), await startReceiver()];
    for (const { url } of receivers) await api.connect(source, await api.destination(url));
    const event = { type: "a", data: 1 };
    return {
      receivers,
      steps: range(2).map(
        () => () => api.call("POST", `/sources/${source.id}/events`, event, { "idempotency-key": "k" }),
      ),
      reaches: ["api PutItem (claim"],
      async check([first, second]) {
        expect(Math.max(first.status, second.status)).toBeLessThan(300);
        expect(second.body.event.id).toBe(first.body.event.id);
        expect(await statusesOf(api, source)).toEqual(["delivered"]);
        expect(receivers.map(messagesAt)).toEqual([1, 1]);
      },
    };
  },

  async "a bot's reply"(api) {
    const chat = await api.wire();
    const { source, receiver: bot } = await api.wire({
      source: { dedupe: { window: 86_400 } },
      connection: { reply_source_id: chat.source.id },
      respond: (_request, response) => response.writeHead(200, { "content-type": "text/plain" }).end("Hello"),
    });
    return {
      receivers: [bot, chat.receiver],
      steps: [() => api.ingest(source)],
      check: () => expect([bot, chat.receiver].map(messagesAt)).toEqual([1, 1]),
    };
  },
});
