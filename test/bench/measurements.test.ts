import { expect, test } from "vitest";
import { idleBill, requestCharges } from "./cost/bill.ts";
import { measureLifecycle } from "./cost/lifecycle.ts";
import { longestChain, measureRoundTrips } from "./speed/round-trips.ts";

test("calls that overlap count as one round trip", () => {
  const chain = (...spans: number[][]) => longestChain(spans.map(([start, end]) => ({ start, end })));
  expect(chain([0, 1], [2, 5], [2, 4], [3, 6], [7, 8])).toBe(3);
  expect(chain([0, 10], [1, 2], [3, 4])).toBe(2);
  expect(chain()).toBe(0);
});

test("a sender waits for three AWS round trips", async () => {
  expect((await measureRoundTrips({ events: 2 })).round_trips_before_ack).toBe(3);
});

test("an event's life is metered from its request to its pruning, and stays within $13 a million", async () => {
  const life = await measureLifecycle({ minutes: 1, eventsPerMinute: 32, batchSize: 1 });
  const { usd_per_million, units_by_stage: stages } = requestCharges(life);
  expect(stages.ingest).toMatchObject({ apiRequests: 1, invocations: 1, reads: 1, sqsRequests: 1 });
  expect(stages.deliver).toMatchObject({ invocations: 1, sqsRequests: 2 });
  expect(stages.rollup.reads).toBeGreaterThan(0);
  expect(stages.prune.tableWrites).toBeGreaterThanOrEqual(2);
  expect(usd_per_million).toBeLessThan(13);
  expect(idleBill(life).chores).toBeGreaterThan(0);
});
