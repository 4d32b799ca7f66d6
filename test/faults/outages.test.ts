import { expect, test } from "vitest";
import { outages } from "../support/bad-habits.ts";
import { startGateway } from "../support/gateway.ts";
import { IS_FULL_SIZE, range } from "../support/samples.ts";

test.each(IS_FULL_SIZE ? [1, 2] : [1])(
  "throttled and timed-out AWS calls lose nothing and break no order (seed %i)",
  { timeout: 300_000 },
  async (seed) => {
    const gateway = await startGateway({ expectFaults: true, sweeper: true, badHabitsSeed: seed });
    const dedupe = { dedupe: { window: 86_400 } };
    const kinds = {
      plain: await gateway.wire(),
      deduped: await gateway.wire({ source: dedupe }),
      ordered: await gateway.wire({ source: dedupe, connection: { ordering: {} } }),
      limited: await gateway.wire({ destination: { rate_limit: 20 } }),
      held: await gateway.wire({ source: dedupe, connection: { status: "paused" } }),
    };
    gateway.interceptors.push(outages(seed, 0.04));

    /** As a provider would: again after each 503. */
    async function untilAnswered(request: () => Promise<{ status: number }>) {
      for (const _ of range(20)) {
        const { status } = await request();
        if (status !== 503) return expect(status).toBe(200);
      }
      throw new Error("Never answered");
    }
    await Promise.all(
      Object.values(kinds).map(async ({ source }) => {
        for (const n of range(25)) await untilAnswered(() => gateway.ingest(source, String(n)));
      }),
    );
    await untilAnswered(() => gateway.call("PATCH", `/connections/${kinds.held.connection.id}`, { status: "active" }));

    // Whatever stands still is waiting for a retry, or for the lease of a worker that failed.
    let lastSeen = "";
    const work = async () => {
      const left = (await gateway.stored.work()).map(({ pk, sk, rev }) => `${pk} ${sk} ${rev}`);
      gateway.clock.advance(left.join() === lastSeen ? 5000 : 500);
      lastSeen = left.join();
      return left;
    };
    await expect.poll(work, { timeout: 240_000, interval: 200 }).toEqual([]);

    for (const [name, { receiver }] of Object.entries(kinds)) {
      const firstSeen = [...new Set(receiver.texts().map(Number))];
      const keepsOrder = name === "ordered" || name === "held";
      expect(keepsOrder ? firstSeen : firstSeen.toSorted((a, b) => a - b), name).toEqual(range(25));
      const ids = new Set(receiver.requests.map(({ headers }) => headers["webhook-id"]));
      if (keepsOrder || name === "deduped") expect(ids.size, name).toBe(25);
    }
    expect(gateway.metrics.filter(({ name }) => name === "Faults").length).toBeGreaterThan(20);
    expect(await gateway.stored.health()).toEqual([]);
  },
);
