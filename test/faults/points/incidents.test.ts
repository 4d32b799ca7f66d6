/** Journeys of the tools that release and erase. */
import { expect } from "vitest";
import { retries, SECRET, signed } from "../../support/samples.ts";
import type { Journey } from "../stepped/journey.ts";
import { testJourneys } from "../stepped/points.ts";

async function expectErased(api, deployment, id: string) {
  expect((await api.call("GET", `/events/${id}`)).status).toBe(404);
  expect((await deployment.stored.all()).filter(({ pk, sk }) => `${pk}${sk}`.includes(id))).toEqual([]);
}

/** The event is erased at the mishap, so the erasure meets each call of the request and of its worker in turn. */
function erasureDuring(resend: (eventId: string, connectionId: string) => [path: string, body: object]): Journey {
  return async (api, deployment) => {
    const { source, connection, receiver } = await api.wire({ connection: retries(1), respond: () => 500 });
    const id = await api.send(source);
    let sentBefore: number | undefined;
    async function erase() {
      sentBefore = receiver.requests.length;
      await api.delete(`/events/${id}`);
    }
    return {
      receivers: [receiver],
      steps: [() => api.call("POST", ...resend(id, connection.id))],
      reaches: ["api PutItem (delivery", "deliver PutItem (delivery"],
      prunes: true,
      checkMidway: erase,
      async check() {
        if (sentBefore === undefined) await erase().then(() => deployment.drain());
        expect(receiver.requests, "nothing is sent after the erasure").toHaveLength(sentBefore);
        await expectErased(api, deployment, id);
      },
    };
  };
}

testJourneys({
  "an erasure during a retry": erasureDuring((id, connection_id) => [`/events/${id}/retries`, { connection_id }]),

  "an erasure during a replay": erasureDuring((id, connection_id) => [
    "/events/bulk_replay",
    { connection_id, ids: [id] },
  ]),

  async "erasure of a held event"(api, deployment) {
    const { source, connection, receiver } = await api.wire({
      source: { dedupe: { window: 60 } },
      connection: { status: "paused" },
    });
    const id = await api.send(source, crypto.getRandomValues(Buffer.alloc(10_000)));
    return {
      receivers: [receiver],
      steps: [() => api.call("DELETE", `/events/${id}`)],
      reaches: ["jobs DeleteObjects"],
      async check() {
        await api.setStatus(connection, "active");
        await deployment.drain();
        expect([receiver.requests, await deployment.stored.identities()]).toEqual([[], []]);
        await expectErased(api, deployment, id);
      },
    };
  },

  async "bulk release of a request and its retry"(api) {
    const { source, receiver } = await api.wire({ source: { provider: "github" } });
    for (const _ of [1, 2]) await api.ingest(source, "a", { headers: { ...signed("a"), "x-github-delivery": "1" } });
    await api.patch(`/sources/${source.id}`, { verification_secret: SECRET });
    const newestJob = async () => (await api.get("/jobs?limit=1")).jobs[0];
    const earlier = await newestJob();
    async function release() {
      const answer = await api.call("POST", "/quarantined_webhooks/bulk_release", { source_id: source.id });
      // A job that was stored must finish by itself.
      return answer.status >= 500 && (await newestJob())?.id !== earlier?.id ? { status: 202 } : answer;
    }
    return {
      receivers: [receiver],
      steps: [release],
      async check() {
        expect(await newestJob()).toMatchObject({ state: "done", enqueued: 1, duplicates: 1, refused: 0 });
        expect(await api.all(`/events?source_id=${source.id}`)).toMatchObject([
          { status: "duplicate" },
          { status: "delivered" },
        ]);
        expect(await api.all(`/quarantined_webhooks?source_id=${source.id}`)).toEqual([]);
      },
    };
  },
});
